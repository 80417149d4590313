"""A commit that is refused on its own may be approved by a marker in another one.

It is if `verify` accepts the expectation, with that marker, in a range that holds both commits.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from golden_hooks.common.errors import ConfigError, MissingHistoryError
from golden_hooks.git.change import Change
from golden_hooks.git.history import Commit
from golden_hooks.guard.log.model import Edit, Witness
from golden_hooks.guard.log.past import Past
from golden_hooks.guard.marker import Marker
from golden_hooks.guard.model import Address, Rewrite

_NEAREST_MARKERS = 8
EARLIER_STARTS = 8
"""A range may start before this many earlier commits to the file, if a rebase moved its base."""


class Afterwards:
    def __init__(self, past: Past) -> None:
        self._past, self._graph = past, past.graph
        self._covered = lru_cache(maxsize=32)(self._covered_between)
        self._loose = cache(self._loose_markers)

    def settled(self, commit: Commit, edit: Edit, earlier: Sequence[Change]) -> Edit:
        """The edit with its approvals, if it has any. `earlier` commits changed the same file."""
        if edit.verdict not in ("refused", "draft") or commit.parent is None:
            return edit
        for adder, marker, start, end in self._ranges(commit, edit, earlier):
            for rewrite in self._covered(start, end):
                sources = {step.approval.source for step in rewrite.covering}
                if marker.approval.source in sources and _is_about(rewrite, edit):
                    witness = Witness(marker.approval, self._past.commit(adder), (start, end))
                    return edit._replace(verdict="approved", witnesses=(witness,))
        return edit

    def _ranges(
        self, commit: Commit, edit: Edit, earlier: Sequence[Change]
    ) -> Iterator[tuple[str, Marker, str, str]]:
        graph, own = self._graph, commit.oid
        target = graph.target_of(own)
        found = {it[1].seal: it for path in edit.rewrite.paths for it in self._loose(path)}
        near = sorted(found.values(), key=lambda it: self._distance(own, it[0]))
        for adder, marker in near[:_NEAREST_MARKERS]:
            after = marker.approval.fork if marker.approval.fork in graph.position else None
            if after and graph.descends(after, own):
                continue
            if graph.descends(adder, own):
                end, first = adder, own
            elif target and target == graph.target_of(adder) and graph.descends(own, adder):
                end, first = own, adder  # The same branch committed the marker first.
            else:
                continue
            parents = (it.before.commit for it in earlier[:EARLIER_STARTS])
            for start in dict.fromkeys([after, *graph.parents[first][:1], *parents]):
                is_before = start and start != first and graph.descends(first, start)
                if start and is_before and (not after or graph.descends(start, after)):
                    yield adder, marker, start, end

    def _distance(self, commit: str, adder: str) -> tuple[bool, int]:
        """Later commits come first, and then the branch's earlier ones."""
        gap = self._graph.position[commit] - self._graph.position[adder]
        target = self._graph.target_of(commit)
        return gap < 0 and not (target and target == self._graph.target_of(adder)), abs(gap)

    def _loose_markers(self, path: str) -> list[tuple[str, Marker]]:
        """Those that name the file, and are about more than their own commit's change to it."""
        found = []
        for adder, marker in self._past.archive.mentioning(path):
            steps = [it for it in marker.steps if any(name.path == path for name in it.addresses)]
            if steps and (
                any(it.kind == "cumulative" for it in steps) or self._is_idle(adder, path)
            ):
                found.append((adder, marker))
        return found

    def _is_idle(self, commit: str, path: str) -> bool:
        if commit in self._past.changed:
            return path not in self._past.changed[commit]
        entry = self._past.trees.entry
        return any(entry(commit, path) == entry(it, path) for it in self._graph.parents[commit][:1])

    def _covered_between(self, start: str, end: str) -> list[Rewrite]:
        change = self._past.change(start, end)
        try:
            result = self._past.judge(change).net(change)
        except (ConfigError, MissingHistoryError):
            return []
        return [rewrite for rewrite in result.rewrites if rewrite.covering]


def _is_about(rewrite: Rewrite, edit: Edit) -> bool:
    names = [side.address for side in (rewrite.old, rewrite.new) if side]
    return any(name in (own, Address(own.path)) for name in names for own in edit.addresses)

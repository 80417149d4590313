"""What one commit did to each expectation, and what its own hook said of that."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, lru_cache

from golden_hooks.common import layout
from golden_hooks.common.errors import ConfigError, MissingHistoryError
from golden_hooks.expectations.inline.table import has_language
from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.git.history import Commit
from golden_hooks.git.repository import UNSHALLOW
from golden_hooks.guard.journals import ledger_findings, ledger_steps
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.log.model import Edit, Subject, Verdict, Witness, main_file
from golden_hooks.guard.log.past import Past
from golden_hooks.guard.marker import Marker
from golden_hooks.guard.model import Address, Result, Rewrite, Steps, Value
from golden_hooks.guard.scope import Guard, is_foreign
from golden_hooks.guard.sources import Checkout
from golden_hooks.guard.values import FileVersion
from golden_hooks.options import Options
from golden_hooks.rules import APPROVABLE, TOLERATED


class EditReader:
    def __init__(self, past: Past, subject: Subject) -> None:
        self._past, self._subject = past, subject
        self._everything = _Everything(past, subject)

    def edits(self, commit: Commit, change: Change) -> list[Edit]:
        """Those of the subject's files, and perhaps of others."""
        views = change.from_each_parent if self._subject.place else [change]
        touched = {path for view in views for path in view.paths if self._subject.holds(path)}
        try:
            judge = self._past.judge(change, commit)
            if layout.in_ledger(main_file(self._subject.place)):
                return list(self._ledger_edits(commit, judge, touched))
            guarded = set(filter(judge.guard.reaches, touched))
            found = self._judged(commit, judge, guarded) if guarded or change.other_parents else []
            found += self._unjudged(views, touched - guarded, "unguarded")
        except (ConfigError, MissingHistoryError):
            return self._unjudged(views, touched, "unknown")
        if change.other_parents or self._subject.is_folder:
            return found
        return self._joined_across_the_guard(judge, found)

    def bare(self, change: Change, paths: Collection[str]) -> list[Edit]:
        """The edits of these files, guarded or not, and of those that they may have come from."""
        judge = self._judge_under(self._everything, change)
        result = judge.bare(change, paths)
        if result.added or any(not it.new for it in result.rewrites):
            kinds = set(map(_suffix, paths))
            alike = {path for path in change.paths if _suffix(path) in kinds and is_foreign(path)}
            result = judge.bare(change, {*paths, *alike})
        return list(self._edits_of(change, result, lambda it: Edit(it.old, it.new)))

    def file(self, change: Change, path: str, side: int) -> FileVersion | None:
        entry = change.paths[path][side]
        return entry and FileVersion(path, entry, not self._everything.covers(path))

    def _judge_under(self, guard: Guard, change: Change) -> Judge:
        """A judge for files that no config named. It knows no branches."""
        checkout = Checkout(lambda: None, lambda: (), lambda: None, lambda: False)
        return Judge(change, guard, Options(), store=self._past.store, checkout=checkout)

    def _results(self, commit: Commit, judge: Judge, paths: set[str]) -> tuple[Result, Result]:
        """What became of the expectations, at least of these files, and what the hook said."""
        change = judge.change
        if change.other_parents:
            if self._past.edges and not history.find_merge_base(change.repo, *commit.parents):
                raise MissingHistoryError("this shallow clone lacks the merge base", UNSHALLOW)
            merged = judge.merge()
            return merged, merged
        if commit.parent is None:
            first = judge.bare(change, paths)
            return first, first
        # A commit may update thousands of other files. They cannot matter to one edited in place.
        if all(None not in change.paths[path] for path in paths):
            own = judge.with_steps(change, judge.markers(change).valid, (), paths)
            is_in_place = all(
                rewrite.addresses[1:] == [rewrite.address] for rewrite in own.rewrites
            )
            if is_in_place and not (own.added or own.renamed or own.refused):
                return own, own
        return judge.net(change), judge.commit()

    def _judged(self, commit: Commit, judge: Judge, paths: set[str]) -> list[Edit]:
        change = judge.change
        facts, hook = self._results(commit, judge, paths)
        said = {_names(it): it for it in hook.rewrites}

        def judged(rewrite: Rewrite) -> Edit:
            if (own := said.pop(_names(rewrite), None)) is None:
                return Edit(rewrite.old, rewrite.new, "draft")
            if own.covering:
                return Edit(own.old, own.new, "approved", _witnesses(own.covering, commit))
            return Edit(own.old, own.new, "free" if own.cause == "dropped elsewhere" else "refused")

        edits = list(self._edits_of(change, facts, judged))
        if change.other_parents:
            new = {path for path in paths if path in change.paths}
            new = {
                p
                for p in new
                if all(it.entry(p) != change.paths[p].new for it in change.other_sides)
            }
            own = self._unjudged(change.from_each_parent, new, "free") if new else []
            shown = {it.new.address for it in edits if it.new}
            return edits + [it for it in own if not it.old and it.addresses[0] not in shown]
        # What only the merge base shows: a name that the branch vacated has another value now.
        retaken = {
            it.new.address: judged(it) for it in [*said.values()] if it.new and it.keeps_name
        }
        return [_with_verdict_of(it, it.new and retaken.get(it.new.address)) for it in edits]

    def _ledger_edits(self, commit: Commit, judge: Judge, paths: set[str]) -> Iterator[Edit]:
        """A ledger has rules of its own, and a marker lifts some of them."""
        change = judge.change
        findings = ledger_findings(change, judge.options)
        steps = list(ledger_steps(judge, paths))
        for path in sorted(paths & change.paths.keys()):
            edit = Edit(self._whole(change, path, 0), self._whole(change, path, 1))
            rules = {finding.rule for finding in findings if finding.path == path}
            if rules.intersection(APPROVABLE):
                yield edit._replace(verdict="refused")
            elif rules.intersection(("marked-update", *TOLERATED)):
                own = tuple(step for step in steps if step.address.path == path)
                yield edit._replace(verdict="approved", witnesses=_witnesses(own, commit))
            elif not change.other_parents:
                yield edit

    def _unjudged(self, views: Sequence[Change], paths: set[str], verdict: Verdict) -> list[Edit]:
        """Of a merge, only its own edits."""
        if self._subject.is_folder:
            paths = set(filter(self._past.guard.reaches, paths))
        change = views[0]
        if not (paths := paths & change.paths.keys()):
            return []
        edits = [it for it in self.bare(change, paths) if paths.intersection(it.rewrite.paths)]
        for view in change.from_each_parent[1:]:
            others = {(it.addresses[-1], it.action) for it in self.bare(view, paths)}
            edits = [it for it in edits if (it.addresses[-1], it.action) in others]
        if change.other_parents and any(map(_needs_marker, edits)):
            only = _Everything(self._past, self._subject, paths)
            own = self._judge_under(only, change).merge().rewrites
            names = {rewrite.address for rewrite in own}
            edits = [it for it in edits if not it.old or it.old.address in names]
        return [it._replace(verdict=verdict) if _needs_marker(it) else it for it in edits]

    def _edits_of(
        self, change: Change, result: Result, judged: Callable[[Rewrite], Edit]
    ) -> Iterator[Edit]:
        yield from map(judged, result.rewrites)
        yield from (Edit(old, new) for old, new in result.renamed)
        for old, new in result.moved_files.items():
            yield Edit(self._whole(change, old, 0), self._whole(change, new, 1))
        yield from (Edit(None, value) for value in result.added)

    def _joined_across_the_guard(self, judge: Judge, edits: list[Edit]) -> list[Edit]:
        """To the rules, a file that moves into the guard is new, and one that leaves it is gone."""
        change, reaches = judge.change, judge.guard.reaches
        added = {new: path for path, (old, new) in change.paths.items() if not old}
        for path, (old, new) in change.paths.items():
            if not new and (target := added.get(old)) and reaches(path) != reaches(target):
                own = [it for it in edits if {path, target}.issuperset(it.rewrite.paths)]
                moved = Edit(self._whole(change, path, 0), self._whole(change, target, 1))
                judged = (it for it in own if it.verdict in ("refused", "approved"))
                worst = min(judged, key=lambda it: it.verdict != "refused", default=None)
                kept = [it for it in edits if not {path, target}.issuperset(it.rewrite.paths)]
                edits = [*kept, _with_verdict_of(moved, worst)] if own else edits
        return edits

    def _whole(self, change: Change, path: str, side: int) -> Value | None:
        file = self.file(change, path, side)
        return file and self._past.store.whole(file)


class _Everything(Guard):
    """Reads files that were not guarded, as they are read today."""

    def __init__(self, past: Past, subject: Subject, only: Collection[str] = ()) -> None:
        super().__init__(past.now, past.guard.extra)
        self._only = only
        self._today, self._by_entry = past.guard, subject.entry is not None

    def for_change(self, change: Change) -> Guard:
        return self

    def covers(self, path: str) -> bool:
        is_inline = has_language(path) and (self._by_entry or self._today.reaches(path))
        return not is_inline or self._today.covers(path)

    def reaches(self, path: str) -> bool:
        return not self._only or path in self._only

    def reaches_afterwards(self, path: str) -> bool:
        return True


def _witnesses(steps: Steps, commit: Commit) -> tuple[Witness, ...]:
    return tuple(Witness(it.approval, commit) for it in steps if it.approval.kind != "history")


def _with_verdict_of(edit: Edit, other: Edit | None) -> Edit:
    return edit._replace(verdict=other.verdict, witnesses=other.witnesses) if other else edit


def _needs_marker(edit: Edit) -> bool:
    return edit.action in ("rewritten", "deleted")


def _names(rewrite: Rewrite) -> tuple[object, ...]:
    return tuple(side and (side.address, side.id) for side in (rewrite.old, rewrite.new))


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]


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

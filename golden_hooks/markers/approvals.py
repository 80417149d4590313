"""Everything that approves something in one change, gathered no sooner than it is needed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from golden_hooks.diff.delta import Delta
from golden_hooks.errors import MissingHistoryError
from golden_hooks.findings import Finding
from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.git.rawdiff import PathChange
from golden_hooks.git.repository import UNSHALLOW
from golden_hooks.markers import coverage
from golden_hooks.markers.added import added_steps
from golden_hooks.markers.coverage import Route
from golden_hooks.markers.entries import parse_entries
from golden_hooks.markers.marker import Step
from golden_hooks.markers.reverts import revert_steps
from golden_hooks.markers.steps import delta_of, edit_digests
from golden_hooks.markers.trailers import has_trailer, trailer_steps

_RENAME_LIMIT = 10


class Approvals:
    def __init__(self, change: Change, *, trailers: bool, message: str | None = None) -> None:
        self.change = change
        self._trailers = trailers
        self._message = message
        self._steps: defaultdict[str, list[Step]] = defaultdict(list)
        steps, warnings = added_steps(change)
        self.warnings: list[Finding] = warnings
        self._add(steps)

    def steps(self, path: str) -> list[Step]:
        return self._steps.get(path, [])

    def stray_steps(self) -> list[Step]:
        """Steps for paths that neither side has: a file can have passed through them."""
        return [step for path in self._stray_paths() for step in self._steps[path]]

    def consult_history(self, paths: Sequence[str]) -> None:
        """Add what only history can tell about these paths: trailers, reverts and renames."""
        if self._trailers:
            self._add(self._trailer_steps)
        self._add(revert_steps(self.change, paths, trailers=self._trailers))
        for path in self._stray_paths():
            if (now := self._renamed(path)) in paths:
                self._steps[now] += self._steps.pop(path)

    def covering(self, path: str, change: PathChange, steps: Sequence[Step]) -> Route | None:
        """Those of the steps that account for a file's net change."""
        route = self._route(path, change, steps) if steps else None
        if route and any(step.cumulative for step in route):
            # It sums up steps that each had a reason, and reviewers must see them all.
            return (*(step for step in steps if not step.cumulative), *route)
        return route

    def _route(self, path: str, change: PathChange, steps: Sequence[Step]) -> Route | None:
        old, new = change
        # Across commits, deleting with a marker and then adding is two allowed changes.
        readd = self.change.kind == "range"
        route = coverage.by_blobs(old, new, steps)
        route = route or (coverage.by_blobs(old, None, steps) if readd and old else None)
        if route or not (old and new and old.is_file and old.mode == new.mode):
            return route
        delta = delta_of(self.change.after, change)
        before, after = parse_entries(path, delta.old), parse_entries(path, delta.new)
        if before and after:
            route = coverage.by_entries(before, after, steps, readd=readd)
        if route:
            return route
        edits = edit_digests(delta)
        return coverage.by_edits(old.oid, edits, steps) or coverage.by_edits(
            old.oid, edits, [self._still_to_do(step, delta.old, edits) for step in steps]
        )

    def _still_to_do(self, step: Step, old: bytes | None, edits: Sequence[str]) -> Step:
        """The step without those of its edits that the base has made too since it was approved."""
        if not step.old or set(step.edits) <= set(edits) or set(step.edits).isdisjoint(edits):
            return step
        start = self.change.repo.objects.find(step.old)
        if start is None and self.change.repo.is_shallow:
            raise MissingHistoryError(
                f"this shallow clone lacks the version of {step.path} that a marker starts from",
                UNSHALLOW,
            )
        done = Counter(edit_digests(Delta(start, old)) if start else ())
        return step._replace(edits=tuple((Counter(step.edits) - done).elements()))

    def _add(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if step not in self._steps[step.path]:
                self._steps[step.path].append(step)

    def _stray_paths(self) -> list[str]:
        before, after = self.change.before, self.change.after
        return [path for path in self._steps if not (before.entry(path) or after.entry(path))]

    @cached_property
    def _trailer_steps(self) -> list[Step]:
        after = self.change.after
        if self._message is not None:
            return list(trailer_steps(after, "this commit", self._message, self.change.paths))
        commits = [commit for commit in self.change.commits if has_trailer(commit.message)]
        steps: list[Step] = []
        # A merge's trailer speaks for its difference from each parent.
        for number in range(max((len(commit.parents) for commit in commits), default=0)):
            sides = [c._replace(parents=c.parents[number:]) for c in commits if c.parents[number:]]
            for commit, paths in history.with_changes(self.change.repo, sides):
                steps += trailer_steps(after, commit.oid, commit.message, paths)
        return steps

    def _renamed(self, path: str) -> str:
        """Where history has moved a file to since a marker named it."""
        repo, tip = self.change.repo, self.change.before.commit
        for _ in range(_RENAME_LIMIT):
            if tip is None or not _is_plain_path(path) or self.change.before.entry(path):
                break
            last = history.with_changes(repo, history.log(repo, "-1", tip, "--", path))
            diff = last[0][1] if last else {}
            moved = PathChange(None, diff[path].old) if path in diff else None
            path = next((name for name, change in diff.items() if change == moved), "")
        return path


def _is_plain_path(path: str) -> bool:
    """A marker may hold any text; only a path inside the repository can be asked about."""
    return path.isprintable() and {"", ".", ".."}.isdisjoint(path.split("/"))

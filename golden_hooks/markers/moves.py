"""Follow a guarded file that vanished to the guarded path where it went."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from functools import cache, cached_property, partial
from itertools import accumulate

from golden_hooks import layout
from golden_hooks.git import history
from golden_hooks.git.rawdiff import PathChange
from golden_hooks.git.snapshot import Entry, Snapshot
from golden_hooks.markers.approvals import Approvals
from golden_hooks.markers.coverage import Route
from golden_hooks.markers.entries import may_have_entries, only_gains_entries, same_format
from golden_hooks.markers.guard import Guard
from golden_hooks.markers.marker import Step
from golden_hooks.markers.steps import delta_of


class Moves:
    """Each new path can be the destination of one file only."""

    def __init__(self, approvals: Approvals, guard: Guard) -> None:
        self._approvals = approvals
        self._change = change = approvals.change
        self._arrivals = {
            path: new
            for path, (old, new) in change.paths.items()
            if new and (old is None or self._was_cleared(path)) and guard.covers_afterwards(path)
        }
        self._redirected = cache(partial(redirected, change.after))
        self._by_entry: defaultdict[Entry, list[str]] = defaultdict(list)
        for path, entry in self._arrivals.items():
            self._by_entry[entry].append(path)

    def claim_unchanged(self, path: str, change: PathChange) -> str | None:
        """The other guarded path at which the file lives on, byte for byte."""
        for target in self._by_entry.get(change.old, []) if change.old else []:
            if target in self._arrivals and self._may_go(path, target):
                if change.new is not None and path not in self._vacated:
                    return None  # A copy does not excuse rewriting the original.
                del self._arrivals[target]
                return target
        return None

    def claim_edited(self, path: str, old: Entry) -> tuple[str, Route] | None:
        """Where the file went and which steps changed it on the way; none, if it only grew."""
        approvals = self._approvals
        own = approvals.steps(path) + self._stray_steps
        if route := approvals.covering(path, PathChange(old, None), own):
            return path, route
        for target, new in self._arrivals.items():
            if not self._may_go(path, target):
                continue
            moved = PathChange(old, new)
            route = approvals.covering(path, moved, own + approvals.steps(target))
            # A route through a deletion belongs to the file that stood at the target before.
            if (route and all(step.new for step in route)) or self._only_grew(path, target, moved):
                del self._arrivals[target]
                return target, route or ()
        return None

    def _may_go(self, path: str, target: str) -> bool:
        return _may_move(path, target) and self._redirected(path) in (None, target)

    def _only_grew(self, path: str, target: str, moved: PathChange) -> bool:
        return same_format(path, target) and gains_entries(self._approvals, path, moved)

    def _was_cleared(self, path: str) -> bool:
        deleted = any(step.new is None for step in self._approvals.steps(path))
        return deleted and self._change.kind == "range"

    @cached_property
    def _stray_steps(self) -> list[Step]:
        """Read on first use, which is after history has been consulted."""
        return self._approvals.stray_steps()

    @cached_property
    def _vacated(self) -> set[str]:
        """Paths that some commit of the range left empty, so what stands there now is new."""
        commits = history.with_changes(self._change.repo, self._change.commits)
        return {path for _, diff in commits for path, (_, new) in diff.items() if new is None}


def redirected(snapshot: Snapshot, path: str) -> str | None:
    """What a test now reads at `path`, if a link or a submodule has taken a folder's place."""
    for folder in accumulate(path.split("/")[:-1], posixpath.join):
        if (entry := snapshot.entry(folder)) and not entry.is_file:
            target = snapshot.link_target(folder)
            return posixpath.normpath(target + path[len(folder) :]) if target else path
    return None


def gains_entries(approvals: Approvals, path: str, change: PathChange) -> bool:
    """Whether a Jest or syrupy file has only gained entries, each of them a new baseline."""
    old, new = change
    if not (old and new and old.mode == new.mode and may_have_entries(path)):
        return False
    delta = delta_of(approvals.change.after, change)
    return only_gains_entries(path, delta.old, delta.new)


def _may_move(path: str, target: str) -> bool:
    """A baseline's file counts as moved only if it does the same job where it arrives."""
    if path == target or layout.CONFIG in (path, target):
        return False
    source, destination = layout.baseline_file(path), layout.baseline_file(target)
    if source is None:
        return True
    return source.inner == destination.inner if destination else source.inner != layout.META

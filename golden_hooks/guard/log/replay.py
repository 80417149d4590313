"""Run the marker rules on past changes, in the surroundings that they had then."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from golden_hooks.common.errors import MissingHistoryError
from golden_hooks.git import history
from golden_hooks.git.branches.base import BranchBase
from golden_hooks.git.change import Change
from golden_hooks.git.history import Commit
from golden_hooks.git.repository import UNSHALLOW
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.coverage import rule_on
from golden_hooks.guard.hook import rule_on_commit
from golden_hooks.guard.log.past import Past
from golden_hooks.guard.marker import Marker, is_marker_path
from golden_hooks.guard.model import Claim, Rewrite, Ruling, Step
from golden_hooks.guard.net import NetJudge
from golden_hooks.guard.scope import Guard
from golden_hooks.options import Options


class PastJudge(NetJudge):
    """Shares what has been read of the history, and so starts git far less often."""

    def __init__(
        self, past: Past, change: Change, message: str | None = None, guard: Guard | None = None
    ) -> None:
        options = Options(guard=past.guard.extra, message=message)
        super().__init__(change, guard or Guard(change, options.guard), options)
        self.past, self.store = past, past.store

    def used_seals(self, tip: Snapshot, markers: list[Marker]) -> set[str]:
        # No commit can have held a marker that names it.
        others = (it for it in markers if it.after != tip.commit)
        repeated = [it for it in others if not self.past.archive.was_added_once(it.seal)]
        return super().used_seals(tip, repeated)


class Replay(PastJudge):
    """The hook of one commit. `may_undo` spares it the search for a reverted commit."""

    def __init__(
        self,
        past: Past,
        commit: Commit,
        change: Change,
        may_undo: Callable[[], bool] = lambda: True,
    ) -> None:
        super().__init__(past, change, commit.message)
        self._commit, self._may_undo = commit, may_undo
        self._own: Ruling | None = None

    def rulings(self, paths: Collection[str]) -> tuple[Ruling, Ruling]:
        """What became of the expectations, at least of these files, and what the hook said."""
        if self.change.other_parents:
            if self.past.edges and not history.find_merge_base(
                self.past.repo, *self._commit.parents
            ):
                raise MissingHistoryError("this shallow clone lacks the merge base", UNSHALLOW)
            merged = rule_on_commit(self)
            return merged, merged
        if self._commit.parent is None:
            first = self.bare(self.change, paths)
            return first, first
        # A commit may update thousands of others, which cannot matter to a plainly covered file.
        if all(None not in self.change.paths[path] for path in paths):
            own = rule_on(self.change, self.guard, self.store, self.markers(self.change)[0], paths)
            if not (own.arrivals or own.renamed) and all(map(_is_plainly_covered, own.rewrites)):
                return own, own
        return self.rule(self.change), rule_on_commit(self)

    def rule(self, change: Change, more: Sequence[Step] = ()) -> Ruling:
        if change is not self.change or more:
            return super().rule(change, more)
        self._own = self._own or super().rule(change)
        return self._own

    def reverts(self, change: Change, paths: Collection[str], *, trailers: bool) -> list[Claim]:
        withdraws = any(is_marker_path(path) and not new for path, (_, new) in change.paths.items())
        is_named = "revert" in self._commit.message.lower()
        if change is not self.change or withdraws or is_named or self._may_undo():
            return super().reverts(change, paths, trailers=trailers)
        return []

    def is_resolving(self) -> bool:
        """Elsewhere such a step only let an unapproved commit be picked."""
        return bool(self.change.other_parents)

    @cached_property
    def base(self) -> BranchBase | None:
        parent = self._commit.parent
        if parent is None:
            return None
        if (target := self.past.graph.target_of(self._commit.oid)) is None:
            return BranchBase(parent, parent, on_main_line=True)
        fork = history.find_merge_base(self.past.repo, target, parent)
        return BranchBase(target, fork, on_main_line=False) if fork else None

    @cached_property
    def main_line_tips(self) -> list[str]:
        return [self.base.ref] if self.base else []


class AsIfGuarded(PastJudge):
    """Tells a merge's own edits from those that it brings, in files that no config named."""

    base = None

    def guard_of(self, change: Change) -> Guard:
        return self.guard

    def _has_landed(self, commit: str) -> bool:
        return False


def _is_plainly_covered(rewrite: Rewrite) -> bool:
    names = {name for step in rewrite.route for name in (step.address, step.end)}
    return rewrite.keeps_name and names == {rewrite.address}

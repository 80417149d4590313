"""Gather what approves something in a change, and apply the rules to its net effect."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property

from golden_hooks.common import layout
from golden_hooks.findings import Finding
from golden_hooks.git import history
from golden_hooks.git.branches.base import BranchBase, find_base
from golden_hooks.git.branches.main_lines import main_lines
from golden_hooks.git.change import Change
from golden_hooks.git.merges import incoming_commit
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.added import added_steps, used_seals
from golden_hooks.guard.coverage import rule_on
from golden_hooks.guard.marker import Marker
from golden_hooks.guard.model import ApprovalSource, Claim, Rewrite, Ruling, Step
from golden_hooks.guard.reverts import revert_claims
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.steps import ledger_step, step_for
from golden_hooks.guard.trailers import trailer_claims
from golden_hooks.guard.values import VersionStore
from golden_hooks.options import Options

PARENT = ApprovalSource("parent", "", "")


class NetJudge:
    """Judges one change, and the other changes that its verdict depends on."""

    def __init__(self, change: Change, guard: Guard, options: Options) -> None:
        self.change, self.guard, self.options = change, guard, options
        self.store = VersionStore(change.after)
        self.markers = cache(self._markers)
        """The steps of the markers that a change adds, and warnings about them."""
        self.has_landed = cache(self._has_landed)

    def rule(self, change: Change, more: Sequence[Step] = ()) -> Ruling:
        """With the change's markers; for what they leave refused, with trailers and reverts too."""
        guard, steps = self.guard_of(change), [*self.markers(change)[0], *more]
        ruling = rule_on(change, guard, self.store, steps)
        paths = {path for rewrite in ruling.refused for path in rewrite.paths}
        message = self.options.message if change is self.change else None
        if paths and (claimed := self.claimed_steps(change, paths, message)):
            return rule_on(change, guard, self.store, [*steps, *claimed])
        return ruling

    def bare(self, change: Change, paths: Collection[str] | None = None) -> Ruling:
        """As if nothing approved anything."""
        return rule_on(change, self.guard_of(change), self.store, (), paths)

    def invalid_markers(self, change: Change) -> set[str]:
        return {it.path for it in self.markers(change)[1] if it.rule == "marker-invalid"}

    def guard_of(self, change: Change) -> Guard:
        config = self.change.after.entry(layout.CONFIG)
        unchanged = layout.CONFIG not in self.change.paths and layout.CONFIG not in change.paths
        if change is self.change or (unchanged and change.after.entry(layout.CONFIG) == config):
            return self.guard
        return Guard(change, self.guard.extra)

    def claimed_steps(
        self, change: Change, paths: Collection[str], message: str | None
    ) -> list[Step]:
        """The steps of the trailers and true reverts that touch these paths."""
        trailers = self.guard_of(change).trailers
        merging = bool(self.change.other_parents) and change.kind != "range"
        claims = [] if merging else self.reverts(change, paths, trailers=trailers)
        claims = [claim for claim in claims if self._undoes_earlier_work(change, claim)]
        if trailers:
            claims += trailer_claims(change, message)
        return [step for claim in claims if claim[1] for step in self._steps_of(claim)]

    def _undoes_earlier_work(self, change: Change, revert: Claim) -> bool:
        """Undoing the branch's own commit brings back a value that must be approved itself."""
        undone = next(iter(revert[1].values())).source
        base = (self.change if self.change.kind == "range" else change).before.commit
        return history.is_reachable(change.repo, undone, [str(base)]) or self.has_landed(undone)

    def _steps_of(self, claim: Claim) -> Iterator[Step]:
        change, sources = claim
        for path in filter(layout.in_ledger, sources):
            yield ledger_step(change.repo, path, change.paths[path], sources[path])
        for rewrite in self.bare(change).rewrites:
            if named := [path for path in rewrite.paths if path in sources]:
                yield step_for(rewrite, sources[named[0]])

    def _markers(self, change: Change) -> tuple[list[Step], list[Finding]]:
        if not change.other_parents:
            return added_steps(change, used_among=self.used_seals)
        # In a merge, a marker that a parent brings is about that parent's own commits.
        own = {p for p in change.paths if not any(side.entry(p) for side in change.other_sides)}
        return added_steps(change, own, used_among=self.used_seals)

    def _has_landed(self, commit: str) -> bool:
        return history.is_reachable(self.change.repo, commit, self.main_line_tips)

    # What the rules ask about a change's surroundings. `log` answers these for a past commit.

    def used_seals(self, tip: Snapshot, markers: list[Marker]) -> set[str]:
        return used_seals(tip, markers)

    def reverts(self, change: Change, paths: Collection[str], *, trailers: bool) -> list[Claim]:
        return revert_claims(change, self.store, paths, trailers=trailers)

    def is_resolving(self) -> bool:
        """Whether git waits for the resolution of a conflict."""
        return incoming_commit(self.change.repo) is not None

    @cached_property
    def base(self) -> BranchBase | None:
        return find_base(self.change.repo, self.guard.earlier_config)

    @cached_property
    def main_line_tips(self) -> list[str]:
        lines = main_lines(self.change.repo, self.guard.earlier_config)
        return [*self.options.landed, *(line.commit for line in lines)]


def steps_of_parent(ruling: Ruling, *, approved_only: bool) -> list[Step]:
    """What one side of a merge brings, as steps that lead the other side to the result."""
    steps = [step_for(Rewrite(old, new), PARENT) for old, new in ruling.renamed]
    for rewrite in ruling.rewrites:
        if rewrite.route or not approved_only:
            steps.append(step_for(rewrite, _summary(rewrite)))
    return steps


def _summary(rewrite: Rewrite) -> ApprovalSource:
    approvals = [step.approval for step in rewrite.route if step.approval.kind != "parent"]
    if not approvals:
        return PARENT
    reason = "; ".join(dict.fromkeys(filter(None, (it.reason for it in approvals))))
    weakest = next((it for it in approvals if it.kind == "revert"), approvals[-1])
    return weakest._replace(reason=reason, kind="landed" if rewrite.is_replaced else weakest.kind)

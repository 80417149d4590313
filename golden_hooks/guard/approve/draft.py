"""Draft the markers for an approval. Nothing is written, so no work tree is needed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.environment import coding_agent
from golden_hooks.findings import Finding
from golden_hooks.git.change import Change
from golden_hooks.guard.approve import bound, proposal, storing
from golden_hooks.guard.approve.again import earlier_approvals
from golden_hooks.guard.approve.proposal import Proposal
from golden_hooks.guard.approve.steps import StepWriter, ledger_steps
from golden_hooks.guard.hook import result_of
from golden_hooks.guard.journals import ledger_findings
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.model import Address, Approval, Result, Rewrite, Step
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.wording import result_findings
from golden_hooks.options import Options
from golden_hooks.rules import APPROVABLE, TOLERATED


class ApprovalRequest(NamedTuple):
    reason: str | None
    """None approves again, with the reasons that the branch's markers give."""
    base: str | None = None
    guard: tuple[str, ...] = ()
    evidence: Callable[[Change, Collection[str]], Mapping[str, object]] | None = None
    """Returns the comparison that the marker records for these paths, or refuses."""
    exact_base: bool = False
    """Compare with `base` itself, not with the merge base."""
    bound: tuple[tuple[str, str], ...] = ()
    """Approve only the expectations whose whole change is these replacements."""
    if_any: bool = False
    """It is no mistake if nothing matches."""
    requester: str | None = None


class Draft:
    """The markers of an approval, with steps for each change that it has to hold for."""

    def __init__(self, proposed: Proposal, request: ApprovalRequest) -> None:
        self._proposed, self._request = proposed, request
        approval = _new_approval(request.reason or "", request.bound)
        self._approval = approval._replace(requester=request.requester)
        self._steps: list[Step] = []
        self._covered: list[Rewrite] = []
        self._taken: dict[Address, Rewrite] = {}
        self.approved: list[Rewrite] = []
        self.beyond: list[Address] = []
        """Expectations that stay refused, because the request does not reach them."""
        change, options = proposed.change, Options(guard=request.guard, message=proposed.message)
        guard = Guard(change, request.guard)
        guard.require_matches()
        self._judge = judge = Judge(change, guard, options)
        self._add(judge, result_of(judge, allow_drafts=request.reason is None))
        if merged := proposed.merged:
            in_ci = Judge(merged, Guard(merged, request.guard), options)
            self._add(in_ci, in_ci.with_promotion(merged, self._steps))
        is_plain = request.reason is not None and not request.bound
        ledgers, marked = _ledger_verdicts(change, proposed.chosen if is_plain else set())
        self.marked = marked | paths_of(self._covered)
        """The chosen files that had a marker already."""
        self.paths = {*ledgers, *(one.live_address.path for one in self.approved)}
        """The files that the new markers name."""
        self.markers = self._markers(ledgers, may_retell=is_plain)
        """The bytes of each file by its path. None removes a marker that another supersedes."""

    def findings(self) -> list[Finding]:
        """What the markers approve, as a report will give it."""
        return list(result_findings(self._proposed.change, Result(list(self._taken.values()))))

    def _markers(
        self, ledgers: Mapping[str, list[Finding]], *, may_retell: bool
    ) -> dict[str, bytes | None]:
        judge, change, steps = self._judge, self._judge.change, self._steps
        head, find_evidence = judge.repo.head, self._request.evidence
        approval = self._approval._replace(fork=(steps and steps[0].approval.fork) or head)
        steps += [step for own in ledgers.values() for step in ledger_steps(judge, own, approval)]
        subjects = {*ledgers, *paths_of(self.approved)} or paths_of(self._covered)
        evidence = find_evidence(change, subjects) if find_evidence else None
        retold = []
        if may_retell and not steps:
            retold = _steps_to_retell(judge, self._covered, approval.reason, evidence)
        steps += [
            one._replace(approval=approval._replace(fork=one.approval.fork)) for one in retold
        ]
        self.paths |= {step.address.path for step in retold}
        return storing.without_steps(change, retold) | _marker_files(change, steps, evidence, head)

    def _add(self, judge: Judge, result: Result) -> None:
        chosen = list(filter(self._proposed.takes, result.rewrites))
        rewrites = [one for one in chosen if not one.covering or one.is_tolerated]
        self._covered += [one for one in chosen if one.covering and not one.is_tolerated]
        proposal.require_resolved(judge.change, paths_of(rewrites), self._proposed.conflicts)
        earlier = {}
        if self._request.reason is None:
            earlier = earlier_approvals(judge, result)
            self.beyond += [
                one.address for one in rewrites if not one.covering and one.address not in earlier
            ]
            rewrites = [one for one in rewrites if one.address in earlier]
        elif self._request.bound:
            rewrites = self._within_bound(rewrites)
        self.approved += rewrites

        def approvals(rewrite: Rewrite) -> list[Approval]:
            found = earlier.get(rewrite.address)
            return [_new_approval(one.reason, one.bound) for one in found or ()] or [self._approval]

        steps = (
            StepWriter(judge, lambda one: approvals(one)[0]).steps(rewrites, result)
            if rewrites
            else []
        )
        self._steps += steps
        for rewrite, step in zip(rewrites, steps, strict=False):
            # One step holds the edit. The others only repeat the further reasons.
            fork = step.approval.fork
            others = (one._replace(fork=fork) for one in approvals(rewrite)[1:])
            own = (step, *(step._replace(edit=None, approval=one) for one in others))
            self._steps += own[1:]
            if judge is self._judge or rewrite.address not in self._taken:
                self._taken[rewrite.address] = rewrite._replace(covering=own)

    def _within_bound(self, rewrites: list[Rewrite]) -> list[Rewrite]:
        edits, is_bot = self._request.bound, self._request.if_any
        if not is_bot:
            bound.require_matches([*rewrites, *self._covered, *self.approved], edits)
        within, beyond = bound.split_by_bound(rewrites, edits, unattended=is_bot)
        self.beyond += [one.address for one in beyond if not one.covering]
        return within


def _new_approval(reason: str, limit: tuple[tuple[str, str], ...]) -> Approval:
    return Approval("marker", "", reason, agent=coding_agent(), bound=limit)


def _marker_files(
    change: Change, steps: Sequence[Step], evidence: Mapping[str, object] | None, head: str | None
) -> dict[str, bytes | None]:
    """One marker for each reason."""
    by_reason: defaultdict[object, list[Step]] = defaultdict(list)
    for step in steps:
        by_reason[step.approval.reason, step.approval.bound].append(step)
    files: dict[str, bytes | None] = {}
    for own in by_reason.values():
        approval = own[0].approval._replace(evidence=evidence, fork=own[0].approval.fork or head)
        files.update([storing.unused_marker(change, approval, own)])
    return files


def _steps_to_retell(
    judge: Judge, covered: Sequence[Rewrite], reason: str, evidence: Mapping[str, object] | None
) -> list[Step]:
    """Until a marker is committed, approving again gives its steps the new reason."""
    if judge.change.kind == "range":
        return []
    markers = (one for one in judge.markers(judge.change).valid if one.can_be_rewritten)
    outdated = [
        marker
        for marker in markers
        if marker.approval.reason != reason or evidence not in (None, marker.approval.evidence)
    ]
    steps = (step for rewrite in covered for step in (*rewrite.covering, *rewrite.steps))
    names = {(step.approval.source, step.address) for step in steps}
    return [
        step
        for one in outdated
        for step in one.steps
        if (one.approval.source, step.address) in names
    ]


def paths_of(rewrites: Sequence[Rewrite]) -> set[str]:
    return {path for rewrite in rewrites for path in rewrite.paths}


def _ledger_verdicts(change: Change, chosen: set[str]) -> tuple[dict[str, list[Finding]], set[str]]:
    """The ledger files that need a marker, with their refusals, and those that have one."""
    refused: dict[str, list[Finding]] = {}
    if not any(map(layout.in_ledger, chosen)):
        return refused, set()
    findings = [found for found in ledger_findings(change, Options()) if found.path in chosen]
    for finding in findings:
        if finding.rule in APPROVABLE + TOLERATED:
            refused.setdefault(finding.path, []).append(finding)
    return refused, {finding.path for finding in findings if finding.rule == "marked-update"}

"""Approve rewrites: write a marker, and stage it with the files that it names."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from golden_hooks.baselines import targets
from golden_hooks.common import layout
from golden_hooks.common.environment import coding_agent, is_placeholder
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import is_blank
from golden_hooks.config import disk_config
from golden_hooks.config.widening import only_guards_more
from golden_hooks.findings import Finding
from golden_hooks.git import merges, staging
from golden_hooks.git.branches.base import find_base
from golden_hooks.git.change import Change, commit_change, range_change
from golden_hooks.git.repository import Repository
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
from golden_hooks.secrets.redaction import Redactor


class NothingToApprove(UsageError):
    """The request matches no change."""


class ApprovalRequest(NamedTuple):
    reason: str | None
    """None approves again, with the reasons that the branch's markers give."""
    base: str | None = None
    guard: tuple[str, ...] = ()
    evidence: Callable[[Change, Collection[str]], Mapping[str, object]] | None = None
    """Returns the comparison that the marker records for these paths, or refuses."""
    exact_base: bool = False
    """Compare with `base` itself, not with the merge base."""
    only: frozenset[Address] | None = None
    """Of the named files' expectations, approve no others."""
    bound: tuple[tuple[str, str], ...] = ()
    """Approve only the expectations whose whole change is these replacements."""
    if_any: bool = False
    """It is no mistake if nothing matches."""


class Receipt(NamedTuple):
    """What an approval did."""

    markers: tuple[str, ...]
    """The paths of the markers written; none if nothing needed one."""
    paths: tuple[str, ...]
    superseded: tuple[str, ...] = ()
    """Files whose work tree version took the place of another staged one."""
    beyond: tuple[Address, ...] = ()
    """Expectations that stay refused, because the request does not reach them."""
    shown: tuple[Finding, ...] = ()
    """What was approved again. Nobody has seen these very changes yet."""
    free: tuple[str, ...] = ()
    """The config, if it was asked for and only guards more. It is staged, and needs no marker."""


def require_reason(text: str) -> str:
    if is_blank(text):
        raise UsageError("the reason is empty", "say with --reason why this changed")
    if is_placeholder(text):
        raise UsageError(
            f"'{text.strip()}' is a placeholder, not a reason",
            "say in your own words why this changed",
        )
    # A reason is committed, and also names the marker's file.
    return Redactor().known_only(text.strip())


def approve(repo: Repository, folders: Sequence[str], reason: str) -> Receipt:
    """Approve baselines that were just written. Those that need no marker are only staged."""

    def choose(paths: Collection[str]) -> set[str]:
        units = set(map(repo.relative, folders))
        return {path for path in paths if targets.unit_of(path) in units}

    proposed = proposal.uncommitted(repo, choose, staged_counts=False)
    return _record(repo, proposed, ApprovalRequest(require_reason(reason)), stage_all=True)


def approve_typed(
    repo: Repository, names: Sequence[str] | None, request: ApprovalRequest
) -> Receipt:
    """Approve what the user named, or every rewrite. A name that has not changed is a mistake."""

    def choose(paths: Collection[str]) -> set[str]:
        if names is None:
            return set(paths)
        selected = {name: targets.select(repo, name, paths) for name in names}
        for name in (name for name, found in selected.items() if not found):
            if request.if_any and targets.select(repo, name, repo.paths("ls-files", "-z")):
                continue
            raise nothing_to_approve(f"no changed baseline or file is called '{name}'", request)
        return set().union(*selected.values())

    if request.reason is not None:
        request = request._replace(reason=require_reason(request.reason))
    bound.require_edits(request.bound)
    if request.base is None:
        proposed = proposal.uncommitted(repo, choose, staged_counts=True, guard=request.guard)
        return _record(repo, proposed, request)
    tip, head = repo.commit(request.base), repo.commit("HEAD")
    if request.exact_base:
        return _record(repo, proposal.committed(commit_change(repo, tip, head), choose), request)
    change = range_change(repo, request.base)
    # CI may judge the branch merged into its base, where an edit can be harder to recognise.
    merge = merges.trial_merge(repo, tip, head) if tip != change.before.commit else None
    merged = commit_change(repo, tip, merge) if merge else None
    return _record(repo, proposal.committed(change, choose, merged), request)


def approve_again(
    repo: Repository, names: Sequence[str] | None, request: ApprovalRequest
) -> Receipt:
    """Without a base, take what is not committed yet; if there is none, what the branch has."""
    receipt = Receipt((), ())
    if request.base is None:
        with contextlib.suppress(NothingToApprove):
            receipt = approve_typed(repo, names, request)
        base = None if receipt.markers else find_base(repo, disk_config(repo))
        if base is None or base.fork == repo.head:
            return receipt
        request = request._replace(base=base.ref)
    committed = approve_typed(repo, names, request)
    return committed._replace(beyond=tuple(dict.fromkeys(receipt.beyond + committed.beyond)))


def nothing_to_approve(cause: str, request: ApprovalRequest) -> UsageError:
    if request.base:
        return NothingToApprove(
            cause, "check the name; without --base, uncommitted changes are approved"
        )
    return NothingToApprove(
        cause, "check the name, or add --base BRANCH if the change is committed"
    )


class _Draft:
    """The steps of an approval, gathered from each change that it has to hold for."""

    def __init__(self, proposed: Proposal, request: ApprovalRequest) -> None:
        self._proposed, self._request = proposed, request
        self.steps: list[Step] = []
        self.approved: list[Rewrite] = []
        self.covered: list[Rewrite] = []
        """Those that had a marker already."""
        self.beyond: list[Address] = []
        self.shown: list[Finding] = []

    def add(self, judge: Judge, result: Result) -> None:
        chosen = list(filter(self._is_chosen, result.rewrites))
        rewrites = [one for one in chosen if not one.covering or one.is_tolerated]
        self.covered += [one for one in chosen if one.covering and not one.is_tolerated]
        earlier = {}
        if self._request.reason is None:
            earlier = earlier_approvals(judge, result)
            self.beyond += [
                one.address for one in rewrites if not one.covering and one.address not in earlier
            ]
            rewrites = [one for one in rewrites if one.address in earlier]
        elif self._request.bound:
            rewrites = self._within_bound(rewrites)
        proposal.require_resolved(judge.change, _paths(rewrites))
        self.approved += rewrites

        def approvals(rewrite: Rewrite) -> list[Approval]:
            found = earlier.get(rewrite.address)
            return [_new_approval(one.reason, one.bound) for one in found or ()] or [self.approval]

        steps = (
            StepWriter(judge, lambda one: approvals(one)[0]).steps(rewrites, result)
            if rewrites
            else []
        )
        self.steps += steps
        for rewrite, step in zip(rewrites, steps, strict=False) if earlier else ():
            # One step holds the edit. The others only repeat the further reasons.
            fork = step.approval.fork
            others = (one._replace(fork=fork) for one in approvals(rewrite)[1:])
            own = (step, *(step._replace(edit=None, approval=one) for one in others))
            self.steps += own[1:]
            self.shown += result_findings(judge.change, Result([rewrite._replace(covering=own)]))

    @property
    def approval(self) -> Approval:
        return _new_approval(self._request.reason or "", self._request.bound)

    def _is_chosen(self, rewrite: Rewrite) -> bool:
        wanted = self._request.only is None or rewrite.address in self._request.only
        return wanted and not self._proposed.chosen.isdisjoint(rewrite.paths)

    def _within_bound(self, rewrites: list[Rewrite]) -> list[Rewrite]:
        if not self._request.if_any:
            bound.require_matches([*rewrites, *self.covered, *self.approved], self._request.bound)
        within, beyond = bound.split_by_bound(rewrites, self._request.bound)
        self.beyond += [one.address for one in beyond if not one.covering]
        return within


def _record(
    repo: Repository, proposed: Proposal, request: ApprovalRequest, *, stage_all: bool = False
) -> Receipt:
    change, draft = proposed.change, _Draft(proposed, request)
    options = Options(guard=request.guard)
    guard = Guard(change, request.guard)
    guard.require_matches()
    judge = Judge(change, guard, options)
    draft.add(judge, result_of(judge, allow_drafts=request.reason is None))
    if merged := proposed.merged:
        in_ci = Judge(merged, Guard(merged, request.guard), options)
        draft.add(in_ci, in_ci.with_promotion(merged, draft.steps))
    is_plain = request.reason is not None and not request.bound
    ledgers, marked = _ledger_verdicts(change, proposed.chosen if is_plain else set())
    steps, approval = draft.steps, draft.approval._replace(fork=repo.head)
    if steps:
        approval = approval._replace(fork=steps[0].approval.fork or repo.head)
    steps += [step for own in ledgers.values() for step in ledger_steps(judge, own, approval)]
    subjects = {*ledgers, *_paths(draft.approved)} or _paths(draft.covered)
    evidence = request.evidence(change, subjects) if request.evidence else None
    retold = _steps_to_retell(judge, draft.covered, approval.reason, evidence)
    retold = retold if is_plain and not steps else []
    steps += [step._replace(approval=approval._replace(fork=step.approval.fork)) for step in retold]

    paths = {*ledgers, *(one.live_address.path for one in draft.approved)}
    paths |= {step.address.path for step in retold}
    marked |= _paths(draft.covered)
    named = targets.whole_units([*paths, *marked, *_paths(draft.approved)], proposed.unstaged)
    asked = ({layout.CONFIG} & proposed.chosen & change.paths.keys()) - paths - marked
    free = tuple(asked) if asked and only_guards_more(change.before, change.after) else ()
    to_stage = proposed.unstaged if stage_all else named | proposed.unstaged.intersection(free)
    deleted = {path for path in to_stage if change.after.entry(path) is None} | proposed.withdrawn
    beyond = tuple(dict.fromkeys(draft.beyond))
    if not steps:
        staging.stage(repo, to_stage, deleted)
        return Receipt((), tuple(sorted(marked)), beyond=beyond, free=free)
    markers = _marker_files(change, steps, evidence, repo.head)
    storing.store(repo, {**storing.without_steps(change, retold), **markers}, to_stage, deleted)
    superseded = tuple(sorted(proposed.superseded & named))
    return Receipt(tuple(markers), tuple(sorted(paths)), superseded, beyond, tuple(draft.shown))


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


def _paths(rewrites: Sequence[Rewrite]) -> set[str]:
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

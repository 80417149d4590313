"""Declare rewrites: write one marker, and stage it with the files that it names."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from golden_hooks import engine
from golden_hooks.baselines import targets
from golden_hooks.common import layout
from golden_hooks.common.environment import coding_agent, is_placeholder
from golden_hooks.common.errors import UsageError
from golden_hooks.findings import Finding
from golden_hooks.git import staging
from golden_hooks.git.change import Change, commit_change, range_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve import bound, proposal, storing
from golden_hooks.guard.approve.steps import StepWriter
from golden_hooks.guard.judge import ruling_of
from golden_hooks.guard.model import Address, ApprovalSource, Rewrite, Step
from golden_hooks.guard.net import NetJudge
from golden_hooks.guard.scope import Guard
from golden_hooks.options import Options
from golden_hooks.rules import APPROVABLE, TOLERATED


class Approval(NamedTuple):
    marker: str | None
    """The marker's path; None if nothing needed one."""
    paths: tuple[str, ...]
    reason: str = ""
    superseded: tuple[str, ...] = ()
    """Files of which the work tree's version has taken the place of another staged one."""
    beyond: tuple[Address, ...] = ()
    """Expectations that changed in more than the bound allows, and stay refused."""


class ApprovalRequest(NamedTuple):
    reason: str
    base: str | None = None
    guard: tuple[str, ...] = ()
    evidence: Callable[[Change, Collection[str]], Mapping[str, object]] | None = None
    """Gives what the marker records for these paths, or refuses."""
    exact_base: bool = False
    """Compare with `base` itself, not with the merge base."""
    only: frozenset[Address] | None = None
    """Of the named files' expectations, approve no others."""
    bound: tuple[tuple[str, str], ...] = ()
    """Approve only the expectations whose whole change is these replacements."""
    if_any: bool = False
    """It is no mistake if nothing matches."""


def require_reason(text: str) -> str:
    if not any(character.isprintable() and not character.isspace() for character in text):
        raise UsageError("the reason is empty", "say with --reason why this changed")
    if is_placeholder(text):
        raise UsageError(
            f"'{text.strip()}' is a placeholder, not a reason",
            "say in your own words why this changed",
        )
    return text.strip()


def approve(repo: Repository, folders: Sequence[str], reason: str) -> Approval:
    """Approve baselines that were just written. Those that need no marker are only staged."""

    def choose(paths: Collection[str]) -> set[str]:
        units = set(map(repo.relative, folders))
        return {path for path in paths if targets.unit_of(path) in units}

    proposed = proposal.uncommitted(repo, choose, staged_counts=False)
    return _record(repo, proposed, ApprovalRequest(require_reason(reason)), stage_all=True)


def approve_typed(
    repo: Repository, names: Sequence[str] | None, request: ApprovalRequest
) -> Approval:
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

    request = request._replace(reason=require_reason(request.reason))
    bound.require_edits(request.bound)
    if request.base is None:
        proposed = proposal.uncommitted(repo, choose, staged_counts=True, guard=request.guard)
    elif request.exact_base:
        change = commit_change(repo, repo.commit(request.base), repo.commit("HEAD"))
        proposed = proposal.committed(change, choose)
    else:
        proposed = proposal.committed(range_change(repo, request.base), choose)
    return _record(repo, proposed, request, stage_all=False)


def nothing_to_approve(cause: str, request: ApprovalRequest) -> UsageError:
    if request.base:
        return UsageError(cause, "check the name; without --base, uncommitted changes are approved")
    return UsageError(cause, "check the name, or add --base BRANCH if the change is committed")


def _record(
    repo: Repository, proposed: proposal.Proposal, request: ApprovalRequest, *, stage_all: bool
) -> Approval:
    change = proposed.change
    net = NetJudge(change, _guard(change, request), Options(guard=request.guard))
    chosen = [it for it in ruling_of(net).rewrites if _is_chosen(it, proposed, request)]
    rewrites = [it for it in chosen if not it.route or it.is_tolerated]
    covered = [it for it in chosen if it.route and not it.is_tolerated]
    ledgers, marked = _ledger_verdicts(change, set() if request.bound else proposed.chosen)
    rewrites, beyond = _within_bound(rewrites, covered, request)
    proposal.require_resolved(change, _paths(rewrites))
    subjects = {*ledgers, *_paths(rewrites)} or _paths(covered)
    evidence = request.evidence(change, subjects) if request.evidence else None
    source = ApprovalSource("marker", "", request.reason, evidence, coding_agent(), request.bound)
    retold = [] if rewrites or ledgers or request.bound else _retold_steps(change, covered, source)
    paths = {*ledgers, *(it.address.path for it in rewrites), *(it.address.path for it in retold)}
    marked |= _paths(covered)
    named = targets.whole_units([*paths, *marked, *_paths(rewrites)], proposed.unstaged)
    to_stage = proposed.unstaged if stage_all else named
    deleted = {path for path in to_stage if change.after.entry(path) is None} | proposed.withdrawn
    if not paths:
        staging.stage(repo, to_stage, deleted)
        return Approval(None, tuple(sorted(marked)), beyond=beyond)
    writer = StepWriter(net, source)
    steps = [*retold, *writer.steps(rewrites)]
    steps += [step for path in ledgers for step in writer.ledger_steps(path, ledgers[path])]
    path, data = storing.unused_marker(change, source, steps, writer.fork or repo.head)
    storing.store(repo, {path: data, **storing.without_steps(change, retold)}, to_stage, deleted)
    superseded = tuple(sorted(proposed.superseded & named))
    return Approval(path, tuple(sorted(paths)), request.reason, superseded, beyond)


def _is_chosen(rewrite: Rewrite, proposed: proposal.Proposal, request: ApprovalRequest) -> bool:
    wanted = request.only is None or rewrite.address in request.only
    return wanted and not proposed.chosen.isdisjoint(rewrite.paths)


def _within_bound(
    rewrites: list[Rewrite], covered: list[Rewrite], request: ApprovalRequest
) -> tuple[list[Rewrite], tuple[Address, ...]]:
    """The rewrites to approve, and the names of those that stay refused."""
    if not request.bound:
        return rewrites, ()
    if not request.if_any:
        bound.require_matches([*rewrites, *covered], request.bound)
    within, beyond = bound.split_by_bound(rewrites, request.bound)
    return within, tuple(it.address for it in beyond if not (it.route or bound.is_bookkeeping(it)))


def _retold_steps(change: Change, covered: Sequence[Rewrite], source: ApprovalSource) -> list[Step]:
    """Until a marker is committed, approving again gives its steps the new reason."""
    return [
        step
        for rewrite in (covered if change.kind != "range" else ())
        for step in rewrite.route
        if step.approval.kind == "marker"
        and step.approval.source in change.paths
        and step.hunks is None
        and (
            step.approval.reason != source.reason
            or source.evidence not in (None, step.approval.evidence)
        )
    ]


def _paths(rewrites: Sequence[Rewrite]) -> set[str]:
    return {path for rewrite in rewrites for path in rewrite.paths}


def _guard(change: Change, request: ApprovalRequest) -> Guard:
    """CI judges a branch merged into its base, whose config may be newer than the branch."""
    if request.base and change.after.commit:
        tip = change.repo.commit(request.base)
        change = commit_change(change.repo, tip, change.after.commit)
    guard = Guard(change, request.guard)
    guard.require_matches()
    return guard


def _ledger_verdicts(change: Change, chosen: set[str]) -> tuple[dict[str, list[Finding]], set[str]]:
    """The ledger files that need a marker, with their refusals, and those that have one."""
    refused: dict[str, list[Finding]] = {}
    if not any(map(layout.in_ledger, chosen)):
        return refused, set()
    findings = engine.verify(change, Options(only=("ledger",))).findings
    findings = tuple(finding for finding in findings if finding.path in chosen)
    for finding in findings:
        if finding.rule in APPROVABLE + TOLERATED:
            refused.setdefault(finding.path, []).append(finding)
    return refused, {finding.path for finding in findings if finding.rule == "marked-update"}

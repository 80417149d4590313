"""Declare rewrites: write one marker, and stage it with the files that it names."""

from __future__ import annotations

import contextlib
import itertools
import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from golden_hooks import engine, layout
from golden_hooks.approve import proposal
from golden_hooks.baselines import targets
from golden_hooks.config import snapshot_config
from golden_hooks.errors import GoldenHooksError, UsageError
from golden_hooks.files import require_inside, write_atomically
from golden_hooks.findings import Finding
from golden_hooks.git import history, staging
from golden_hooks.git.change import Change, commit_change, range_change
from golden_hooks.git.rawdiff import PathChange
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Entry
from golden_hooks.markers import marker
from golden_hooks.markers.added import removed_markers
from golden_hooks.markers.marker import Step
from golden_hooks.markers.overlap import overlapping_steps
from golden_hooks.markers.steps import PLAIN_MODE, step_for
from golden_hooks.options import Options
from golden_hooks.rules import APPROVABLE, TOLERATED


class Approval(NamedTuple):
    marker: str | None
    """The marker's path; None if nothing needed one."""
    paths: tuple[str, ...]
    reason: str = ""
    superseded: tuple[str, ...] = ()
    """Files of which the work tree's version has taken the place of another staged one."""


class ApprovalRequest(NamedTuple):
    reason: str
    base: str | None = None
    guard: tuple[str, ...] = ()
    evidence: Mapping[str, object] | None = None
    exact_base: bool = False
    """Compare with `base` itself, not with the merge base."""


def require_reason(text: str) -> str:
    if not any(character.isprintable() and not character.isspace() for character in text):
        raise UsageError("the reason is empty", "say with --reason why this changed")
    return text.strip()


def approve(repo: Repository, names: Sequence[str], reason: str) -> Approval:
    """Approve baselines that were just written. Those that need no marker are only staged."""

    def choose(paths: Collection[str]) -> set[str]:
        return set().union(*(targets.select(repo, name, paths) for name in names))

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
            raise nothing_to_approve(f"no changed baseline or file is called '{name}'", request)
        return set().union(*selected.values())

    request = request._replace(reason=require_reason(request.reason))
    if request.base is None:
        proposed = proposal.uncommitted(repo, choose, staged_counts=True)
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
    refused, marked = _verdicts(change, request.guard)
    paths = sorted(refused.keys() & proposed.chosen)
    named = targets.whole_units([*paths, *marked], proposed.unstaged)
    to_stage = proposed.unstaged if stage_all else named
    deleted = {path for path in to_stage if change.after.entry(path) is None} | proposed.withdrawn
    if not paths:
        staging.stage(repo, to_stage, deleted)
        return Approval(None, tuple(sorted(marked & proposed.chosen)))
    steps = [step for path in paths for step in _own_steps(change, path, refused[path])]
    steps += _cumulative_steps(change, paths, request.guard)
    steps += overlapping_steps(change, steps)
    path, data = _unused_marker(change, steps, request)
    location = repo.absolute(path)
    require_inside(location, repo.top)
    write_atomically(location, data)
    try:
        staging.stage(repo, [path, *to_stage], deleted)
    except BaseException:
        os.unlink(location)
        raise
    return Approval(path, tuple(paths), request.reason, tuple(sorted(proposed.superseded & named)))


def _verdicts(change: Change, guard: tuple[str, ...]) -> tuple[dict[str, list[Finding]], set[str]]:
    """The paths that need a marker, with their refusals, and the paths that have one."""
    findings = engine.verify(change, Options(only=("markers", "ledger"), guard=guard)).findings
    refused: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.rule in APPROVABLE + TOLERATED:
            refused.setdefault(finding.path, []).append(finding)
    return refused, {finding.path for finding in findings if finding.rule == "marked-update"}


def _own_steps(change: Change, path: str, refusals: Sequence[Finding]) -> Iterator[Step]:
    """A step from each parent, so that the marker holds from whichever side a merge is judged."""
    new = change.after.entry(path)
    olds = [side.entry(path) for side in (change.before, *change.other_sides)]
    olds += [Entry(PLAIN_MODE, found.lost_from) for found in refusals if found.lost_from]
    events = tuple(found.event for found in refusals if found.event)
    for old in dict.fromkeys(olds):
        if old != new or layout.in_ledger(path):
            yield step_for(change.after, path, PathChange(old, new))._replace(events=events)


def _cumulative_steps(change: Change, paths: Sequence[str], guard: tuple[str, ...]) -> list[Step]:
    """The whole step from the merge base: with it, two edits of one line survive a rebase."""
    repo = change.repo
    if change.kind == "range" or repo.head is None:
        return []
    # With no default branch, or too little history, the marker holds just its own steps.
    with contextlib.suppress(GoldenHooksError):
        configured = snapshot_config(change.after).default_branch
        branch = range_change(repo, history.require_default_branch(repo, configured))
        earlier = {path: branch.paths[path].old for path in paths if path in branch.paths}
        refused = _verdicts(branch, guard)[0] if earlier else {}
        return [
            step_for(change.after, path, PathChange(old, new))._replace(cumulative=True)
            for path, old in earlier.items()
            if old and path not in refused and old != (new := change.after.entry(path))
        ]
    return []


def _unused_marker(
    change: Change, steps: Sequence[Step], request: ApprovalRequest
) -> tuple[str, bytes]:
    """The same update can recur with the same reason, but a marker's bytes count only once."""
    repo = change.repo
    sides = (change.before, change.after)
    used = {entry.oid for side in sides for _, entry in side.starting_with(f"{layout.UPDATES}/")}
    used |= removed_markers(repo, repo.head).keys()
    drafts = (
        marker.marker_bytes(request.reason, steps, request.evidence, serial)
        for serial in itertools.count(1)
    )
    data = next(draft for draft in drafts if repo.objects.blob_id(len(draft), [draft]) not in used)
    if len(data) > marker.SIZE_LIMIT:
        raise UsageError("the marker would be larger than 64 MiB", "approve fewer files at a time")
    return marker.marker_path(data, request.reason, time.strftime("%Y-%m-%d", time.gmtime())), data

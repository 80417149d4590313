"""Approve rewrites: write a marker, and stage it with the files that it names."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Sequence
from typing import NamedTuple

from golden_hooks.baselines import targets
from golden_hooks.common import layout
from golden_hooks.common.environment import is_placeholder
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import is_blank
from golden_hooks.config import disk_config
from golden_hooks.config.widening import only_guards_more
from golden_hooks.findings import Finding
from golden_hooks.git.branches.base import find_base
from golden_hooks.git.change import Change
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.approve import bound, proposal, storing
from golden_hooks.guard.approve.draft import ApprovalRequest, Draft, paths_of
from golden_hooks.guard.approve.judged import Choice, Scope, branch_of
from golden_hooks.guard.approve.partial_staging import plan_staging
from golden_hooks.guard.approve.proposal import Proposal
from golden_hooks.guard.model import Address
from golden_hooks.secrets.redaction import Redactor


class NothingToApprove(UsageError):
    """The request matches no change."""


class Taken(NamedTuple):
    """The approved findings, with the change that they are of and its `--guard` globs."""

    findings: Sequence[Finding]
    change: Change
    guard: Sequence[str]


class Receipt(NamedTuple):
    """What an approval did."""

    markers: tuple[str, ...]
    """The paths of the markers written; none if nothing needed one."""
    paths: tuple[str, ...]
    superseded: tuple[str, ...] = ()
    """Files whose work tree version took the place of another staged one."""
    beyond: tuple[Address, ...] = ()
    """Expectations that stay refused, because the request does not reach them."""
    taken: Taken | None = None
    """What was approved, if it was chosen by name, and so perhaps was never seen."""
    free: tuple[str, ...] = ()
    """The config, if it was asked for and only guards more. It is staged, and needs no marker."""
    unstaged: tuple[str, ...] = ()
    """Files whose approved values could not be staged without their other edits."""
    in_part: frozenset[str] = frozenset()
    """Files in which other changes stay refused."""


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
            cause = f"nothing that changed is called '{name}', and it is no whole id"
            raise nothing_to_approve(cause, request)
        return set().union(*selected.values())

    if request.reason is not None:
        request = request._replace(reason=require_reason(request.reason))
    bound.require_edits(request.bound)
    if request.base is None:
        proposed = proposal.uncommitted(repo, choose, staged_counts=True, guard=request.guard)
        return _record(repo, proposed, request)
    branch = branch_of(repo, Scope(request.base, exact_base=request.exact_base))
    return _record(repo, proposal.committed(branch, choose, request.guard), request)


def approve_choice(
    repo: Repository, choice: Choice, request: ApprovalRequest, *, was_shown: bool = True
) -> Receipt:
    """Approve these changes and no others, and stage nothing else of their files."""
    if request.reason is not None:
        request = request._replace(reason=require_reason(request.reason))
    proposed = proposal.chosen(repo, choice)
    receipt = _record(repo, proposed, request, stage_all=True, lists_taken=not was_shown)
    others = (one for one in choice.judged.result.refused if not choice.includes(one))
    return receipt._replace(in_part=frozenset(one.live_address.path for one in others))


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
        request = request._replace(base=base.name(repo))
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


def _record(
    repo: Repository,
    proposed: Proposal,
    request: ApprovalRequest,
    *,
    stage_all: bool = False,
    lists_taken: bool = True,
) -> Receipt:
    change, draft = proposed.change, Draft(proposed, request)
    touched = {*draft.paths, *draft.marked, *paths_of(draft.approved)}
    named = targets.whole_units(touched, proposed.unstaged)
    asked = ({layout.CONFIG} & proposed.chosen & change.paths.keys()) - draft.paths - draft.marked
    free = tuple(asked) if asked and only_guards_more(change.before, change.after) else ()
    to_stage = proposed.unstaged if stage_all else named | proposed.unstaged.intersection(free)
    contents, left = proposed.contents, proposed.left
    if mixed := to_stage.intersection(address.path for address in draft.beyond):
        own = [rewrite for rewrite in draft.approved if not mixed.isdisjoint(rewrite.paths)]
        whole, contents, left = plan_staging(change, Snapshot.of_index(repo), own)
        to_stage = (to_stage - mixed) | (whole & mixed)
    deleted = {path for path in to_stage if change.after.entry(path) is None} | proposed.withdrawn
    storing.store(repo, draft.markers, to_stage, deleted, contents)
    markers = tuple(path for path, data in draft.markers.items() if data is not None)
    return Receipt(
        markers,
        tuple(sorted(draft.paths if markers else draft.marked)),
        superseded=tuple(sorted(proposed.superseded & named & to_stage))
        if markers and not stage_all
        else (),
        beyond=tuple(dict.fromkeys(draft.beyond)),
        taken=Taken(draft.findings(), change, request.guard) if lists_taken else None,
        free=free,
        unstaged=left,
    )

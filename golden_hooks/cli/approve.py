"""Declare a rewrite of guarded files: write an update marker and stage it with them."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from golden_hooks.cli import arguments
from golden_hooks.cli.console import complain, say
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import visible
from golden_hooks.git.change import select_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve.record import (
    Approval,
    ApprovalRequest,
    approve_typed,
    nothing_to_approve,
    require_reason,
)
from golden_hooks.guard.scope import Guard

if TYPE_CHECKING:
    from golden_hooks.compare.approval_evidence import ComparisonEvidence

EXAMPLE = """\
golden-hooks approve report --reason 'VAT rises to 21%'
golden-hooks approve --all --base origin/main --reason 'New date format'
golden-hooks approve --edit 1.0 1.1 --if-any --reason 'Bump lib to 1.1'
golden-hooks approve report --reason 'Ported to Rust' --evidence comparison.json"""


def configure(parser: arguments.Parser) -> None:
    arguments.add_names(parser)
    parser.add_argument("--all", action="store_true", help="every rewrite that has no marker")
    parser.add_argument(
        "--reason", metavar="TEXT", help="what reviewers will read; a terminal asks"
    )
    parser.add_pairs(
        "--edit",
        metavar=("OLD", "NEW"),
        help="only the expectations whose whole change is such replacements; repeatable",
    )
    parser.add_argument(
        "--if-any", action="store_true", help="exit with 0 if there is nothing to approve"
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--base", metavar="REF", help="approve what this branch has committed since it left REF"
    )
    start.add_argument(
        "--from",
        dest="replaced",
        metavar="COMMIT",
        help="approve how HEAD differs from this very commit, as a force push over it needs",
    )
    parser.add_argument(
        "--evidence",
        metavar="REPORT",
        help="the JSON report of a passed `compare` of this code, to record in the marker",
    )
    arguments.add_guard(parser)


def run(args: argparse.Namespace) -> int:
    if (args.all and args.names) or not (args.all or args.names or args.edit):
        raise UsageError("approve needs either names or --all", "see golden-hooks approve --help")
    if args.reason is None and any("--reason" in pair for pair in args.edit):
        raise UsageError("--edit took --reason for one of its two values", "give both OLD and NEW")
    exact = args.replaced is not None
    request = ApprovalRequest(
        _reason(args.reason),
        args.replaced if exact else args.base,
        tuple(args.guard),
        exact_base=exact,
        bound=tuple((old, new) for old, new in args.edit),
        if_any=args.if_any,
    )
    with Repository.discover() as repo:
        if args.evidence is not None:
            request = request._replace(evidence=_evidence(repo, args.evidence, request).for_marker)
        approval = approve_typed(repo, args.names or None, request)
    announce(approval)
    if not approval.paths and args.if_any:
        say("Nothing to approve.")
    elif not approval.paths and approval.beyond:
        raise UsageError("nothing to approve: each change is more than those edits", "review them")
    elif not approval.paths:
        cause = "nothing to approve: no guarded file was rewritten (a new one needs no marker)"
        raise nothing_to_approve(cause, request)
    elif request.evidence and not approval.marker:
        say("The evidence was not recorded: remove the existing marker first to replace it.")
    return 0


def _reason(given: str | None) -> str:
    if given is not None:
        return given
    if sys.stdin.isatty():
        try:
            return ask_reason()
        except EOFError:
            say()
    raise UsageError("approve needs a reason", "say with --reason why this changed")


def ask_reason(last: str = "") -> str:
    """An empty answer repeats the last reason. Raises EOFError if there is no answer."""
    while True:
        try:
            return require_reason(
                input(f"Reason [{visible(last)}]: " if last else "Reason: ") or last
            )
        except UsageError:
            say("Reviewers need a reason, in your own words.")


def _evidence(repo: Repository, path: str, request: ApprovalRequest) -> ComparisonEvidence:
    from golden_hooks.compare.approval_evidence import evidence_from

    guard = Guard(select_change(repo, base=request.base), request.guard)
    return evidence_from(repo, path, committed=request.base is not None, is_guarded=guard.covers)


def announce(approval: Approval) -> None:
    partly = {address.path for address in approval.beyond}
    for path in approval.paths:
        verdict = "APPROVED" if approval.marker else "ALREADY APPROVED"
        say(f"{verdict} {path}{' (in part)' * (path in partly)}")
    if approval.marker:
        say(f"Staged the marker {approval.marker}; commit it to record the approval.")
    elif approval.paths:
        say("Commit the marker with them: `git commit PATH` would leave it out.")
    for path in approval.superseded:
        complain(f"warning: {path} had unstaged edits, which are now approved and staged too")
    for address in approval.beyond:
        say(f"NOT APPROVED {address.label}: it changed in other ways")

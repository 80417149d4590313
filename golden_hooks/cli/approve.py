"""Declare a rewrite of guarded files: write an update marker and stage it with them."""

from __future__ import annotations

import argparse

from golden_hooks.approve.record import Approval, ApprovalRequest, approve_typed, nothing_to_approve
from golden_hooks.cli import arguments
from golden_hooks.cli.console import complain, say
from golden_hooks.environment import PLACEHOLDER_REASON
from golden_hooks.errors import UsageError
from golden_hooks.git.change import select_change
from golden_hooks.git.repository import Repository
from golden_hooks.markers.guard import Guard

EXAMPLE = """\
golden-hooks approve report --reason 'VAT rises to 21%'
golden-hooks approve --all --base origin/main --reason 'New date format'
golden-hooks approve report --reason 'Ported to Rust' --evidence comparison.json"""


def configure(parser: arguments.Parser) -> None:
    arguments.add_names(parser)
    parser.add_argument("--all", action="store_true", help="every rewrite that has no marker")
    parser.add_argument("--reason", required=True, metavar="TEXT", help="what reviewers will read")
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
    if args.all == bool(args.names):
        raise UsageError("approve needs either names or --all", "see golden-hooks approve --help")
    exact = args.replaced is not None
    base = args.replaced if exact else args.base
    request = ApprovalRequest(args.reason, base, tuple(args.guard), exact_base=exact)
    with Repository.discover() as repo:
        if args.evidence is not None:
            request = request._replace(evidence=_evidence(repo, args.evidence, request))
        approval = approve_typed(repo, args.names or None, request)
    if not approval.paths:
        cause = "nothing to approve: no guarded file was rewritten (a new one needs no marker)"
        raise nothing_to_approve(cause, request)
    announce(approval)
    if request.evidence and not approval.marker:
        say("The evidence was not recorded: remove the existing marker first to replace it.")
    return 0


def _evidence(repo: Repository, path: str, request: ApprovalRequest) -> dict[str, object]:
    from golden_hooks.compare.evidence import evidence_from

    guard = Guard(select_change(repo, base=request.base), request.guard)
    return evidence_from(repo, path, committed=request.base is not None, is_guarded=guard.covers)


def announce(approval: Approval) -> None:
    for path in approval.paths:
        say(f"APPROVED {path}" if approval.marker else f"ALREADY APPROVED {path}")
    if approval.marker:
        say(f"Staged the marker {approval.marker}; commit it to record the approval.")
    elif approval.paths:
        say("Commit the marker with them: `git commit PATH` would leave it out.")
    for path in approval.superseded:
        complain(f"warning: {path} had unstaged edits, which are now approved and staged too")
    if approval.reason == PLACEHOLDER_REASON:
        complain("warning: the reason is the placeholder; delete the marker and approve again")

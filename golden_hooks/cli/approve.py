"""Declare a rewrite of guarded files: write an update marker and stage it with them."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from golden_hooks.cli import arguments
from golden_hooks.cli.console import complain, say
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import some, visible
from golden_hooks.git.change import select_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve.record import (
    ApprovalRequest,
    Receipt,
    approve_again,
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
golden-hooks approve --again
golden-hooks approve --edit 'lib 1.0' 'lib 1.1' --if-any --reason 'Bump lib to 1.1'
golden-hooks approve report --reason 'Ported to Rust' --evidence comparison.json"""


def configure(parser: arguments.Parser) -> None:
    arguments.add_names(parser)
    parser.add_argument("--all", action="store_true", help="every rewrite that has no marker")
    parser.add_argument(
        "--again",
        action="store_true",
        help="what this branch approved before and is refused now, with the same reasons",
    )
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
    if args.again and (args.reason is not None or args.edit or args.evidence):
        raise UsageError(
            "--again repeats earlier approvals, so it takes no --reason, --edit or --evidence",
            "leave that out, or name the files in place of --again",
        )
    if (args.all and args.names) or not (args.all or args.names or args.edit or args.again):
        raise UsageError("approve needs either names or --all", "see golden-hooks approve --help")
    if args.reason is None and any("--reason" in pair for pair in args.edit):
        raise UsageError("--edit took --reason for one of its two values", "give both OLD and NEW")
    exact = args.replaced is not None
    request = ApprovalRequest(
        None if args.again else _reason(args.reason),
        args.replaced if exact else args.base,
        tuple(args.guard),
        exact_base=exact,
        bound=tuple((old, new) for old, new in args.edit),
        if_any=args.if_any,
    )
    with Repository.discover() as repo:
        if args.evidence is not None:
            request = request._replace(evidence=_evidence(repo, args.evidence, request).for_marker)
        receipt = (approve_again if args.again else approve_typed)(
            repo, args.names or None, request
        )
        if receipt.shown:
            from golden_hooks.cli.diff import print_rewrites  # Only `--again` draws diffs.

            print_rewrites(receipt.shown)
    if args.again:
        return _conclude_again(receipt, if_any=args.if_any)
    announce(receipt)
    if not receipt.paths and receipt.free and not receipt.beyond:
        say(f"NO MARKER NEEDED {receipt.free[0]}: it only guards more")
    elif not receipt.paths and args.if_any:
        say("Nothing to approve.")
    elif not receipt.paths and receipt.beyond:
        raise UsageError("nothing to approve: each change is more than those edits", "review them")
    elif not receipt.paths:
        cause = "nothing to approve: no guarded file was rewritten (a new one needs no marker)"
        raise nothing_to_approve(cause, request)
    elif request.evidence and not receipt.markers:
        say("The evidence was not recorded: remove the existing marker first to replace it.")
    return 0


def _conclude_again(receipt: Receipt, *, if_any: bool) -> int:
    if receipt.markers:
        announce(receipt, why_not="no marker of this branch approved such a change")
    elif if_any:
        say("Nothing to approve.")
    elif receipt.beyond:
        names = some([address.label for address in receipt.beyond])
        raise UsageError(
            f"nothing to approve again: no marker of this branch approved such a change of {names}",
            "look at it with golden-hooks diff, then approve it by name with --reason",
        )
    else:
        raise UsageError(
            "nothing to approve again: nothing is refused",
            "if CI refuses the branch, fetch its base and pass that as --base",
        )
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


def announce(receipt: Receipt, why_not: str = "it changed in other ways") -> None:
    partly = {address.path for address in receipt.beyond}
    for path in receipt.paths:
        verdict = "APPROVED" if receipt.markers else "ALREADY APPROVED"
        say(f"{verdict} {path}{' (in part)' * (path in partly)}")
    for marker in receipt.markers:
        say(f"Staged the marker {marker}; commit it to record the approval.")
    if receipt.paths and not receipt.markers:
        say("Commit the marker with them: `git commit PATH` would leave it out.")
    for path in receipt.superseded:
        complain(f"warning: {path} had unstaged edits, which are now approved and staged too")
    for address in receipt.beyond:
        say(f"NOT APPROVED {address.label}: {why_not}")

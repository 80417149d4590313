"""Declare a rewrite of guarded files: write an update marker and stage it with them.

An id approves just what a report showed. A name approves whatever is there now, and prints that.
"""

from __future__ import annotations

import argparse
import contextlib
import sys
from typing import TYPE_CHECKING

from golden_hooks.cli import arguments, choosing
from golden_hooks.cli.approve_ids import decide
from golden_hooks.cli.console import say
from golden_hooks.cli.prompts import ask_reason
from golden_hooks.cli.receipts import announce
from golden_hooks.common.errors import UsageError
from golden_hooks.common.ids import is_id
from golden_hooks.common.text import some
from golden_hooks.git.change import select_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve.draft import ApprovalRequest
from golden_hooks.guard.approve.record import (
    Receipt,
    approve_again,
    approve_choice,
    approve_typed,
    nothing_to_approve,
    require_reason,
)
from golden_hooks.guard.scope import Guard

if TYPE_CHECKING:
    from golden_hooks.compare.approval_evidence import ComparisonEvidence

EXAMPLE = """\
golden-hooks approve 3f9a1c07be --reason 'VAT rises to 21%'
golden-hooks approve tests/__snapshots__ --reason 'VAT rises to 21%'
golden-hooks approve --entry 'cart totals 1' --reason 'VAT rises to 21%'
golden-hooks approve --all --base origin/main --reason 'New date format'
golden-hooks approve --again
golden-hooks approve --edit 'lib 1.0' 'lib 1.1' --if-any --reason 'Bump lib to 1.1'
golden-hooks approve report --reason 'Ported to Rust' --evidence comparison.json"""


def configure(parser: arguments.Parser) -> None:
    choosing.add_selectors(parser, "approve")
    parser.add_argument("--all", action="store_true", help="every rewrite that has no marker")
    parser.add_argument(
        "--again",
        action="store_true",
        help="what this branch approved before and is refused now, with the same reasons",
    )
    parser.add_argument(
        "--reason", metavar="TEXT", help="what reviewers will read; a terminal asks"
    )
    parser.add_argument(
        "--restore",
        nargs="+",
        action="extend",
        default=[],
        metavar="ID",
        help="also take back these changes of the same report, as `restore` does",
    )
    parser.add_pairs(
        "--edit",
        metavar=("OLD", "NEW"),
        help="only the expectations whose whole change is such replacements; repeatable",
    )
    parser.add_argument(
        "--if-any", action="store_true", help="exit with 0 if there is nothing to approve"
    )
    parser.add_argument(
        "--evidence",
        metavar="REPORT",
        help="the JSON report of a passed `compare` of this code, to record in the marker",
    )


def run(args: argparse.Namespace) -> int:
    with Repository.discover() as repo:
        scope = choosing.scope_of(args)
        selectors = choosing.Selectors.parse(repo, scope, args.names, args.entry)
        _require_consistent(args, selectors)
        request = ApprovalRequest(
            None if args.again else require_reason(_reason(args.reason)),
            scope.base,
            scope.guard,
            exact_base=scope.exact_base,
            bound=tuple((old, new) for old, new in args.edit),
            if_any=args.if_any,
        )
        if args.evidence is not None:
            request = request._replace(evidence=_evidence(repo, args.evidence, request).for_marker)
        if selectors.ids:
            decide(repo, scope, request, selectors.ids, args.restore)
            return 0
        if args.again:
            return _conclude_again(approve_again(repo, args.names or None, request), args.if_any)
        if selectors.places or selectors.entries:
            choice = choosing.find_named(repo, scope, selectors)
            receipt = approve_choice(repo, choice, request, was_shown=False)
        else:
            receipt = approve_typed(repo, args.names or None, request)
        return _conclude(receipt, request)


def _require_consistent(args: argparse.Namespace, selectors: choosing.Selectors) -> None:
    if args.again and (args.reason is not None or args.edit or args.evidence):
        raise UsageError(
            "--again repeats earlier approvals, so it takes no --reason, --edit or --evidence",
            "leave that out, or name the files in place of --again",
        )
    is_named = any(selectors)
    if args.restore and not (selectors.ids and all(map(is_id, args.restore))):
        raise UsageError("--restore takes ids, beside those to approve", "see golden-hooks restore")
    if (args.all and is_named) or not (args.all or is_named or args.edit or args.again):
        raise UsageError(
            "approve needs either ids, names or --all", "see golden-hooks approve --help"
        )
    picks_one = selectors.places or selectors.entries
    if (args.edit and (picks_one or selectors.ids)) or (args.again and picks_one):
        flag = "--again" if args.again else "--edit"
        raise UsageError(f"{flag} chooses the changes itself", "give it only files, or nothing")
    if args.within and not selectors.ids:
        raise UsageError("--within is for ids", "name the folder without it")
    if args.reason is None and any("--reason" in pair for pair in args.edit):
        raise UsageError("--edit took --reason for one of its two values", "give both OLD and NEW")


def _conclude(receipt: Receipt, request: ApprovalRequest) -> int:
    announce(receipt)
    if not receipt.paths and receipt.free and not receipt.beyond:
        say(f"NO MARKER NEEDED {receipt.free[0]}: it only guards more")
    elif not receipt.paths and request.if_any:
        say("Nothing to approve.")
    elif not receipt.paths and receipt.beyond:
        raise UsageError("nothing to approve: each change is more than those edits", "review them")
    elif not receipt.paths:
        cause = "nothing to approve: no guarded file was rewritten (a new one needs no marker)"
        raise nothing_to_approve(cause, request)
    elif request.evidence and not receipt.markers:
        say("The evidence was not recorded: remove the existing marker first to replace it.")
    return 0


def _conclude_again(receipt: Receipt, if_any: bool) -> int:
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
        with contextlib.suppress(EOFError):
            return ask_reason()
    raise UsageError("approve needs a reason", "say with --reason why this changed")


def _evidence(repo: Repository, path: str, request: ApprovalRequest) -> ComparisonEvidence:
    from golden_hooks.compare.approval_evidence import evidence_from

    guard = Guard(select_change(repo, base=request.base), request.guard)
    return evidence_from(repo, path, committed=request.base is not None, is_guarded=guard.covers)

"""Pass a story only if five checks are green: screenshot, trace, commands, ledger and diff.

The work tree is judged, as a change from HEAD or from its merge base with --base. Each run
leaves an evidence pack, and its decision in the ledger.
"""

from __future__ import annotations

import argparse
import os
import sys

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import complain, show
from golden_hooks.cli.output import print_markdown
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.findings import Report
from golden_hooks.gate import markdown as gate_markdown
from golden_hooks.gate.config_table import STORY_NAMES, is_story_name
from golden_hooks.gate.decision import VERSION
from golden_hooks.gate.stories import Board
from golden_hooks.gate.terminal import board_lines, check_lines, decision_lines, status_lines
from golden_hooks.git.repository import Repository
from golden_hooks.report.formats.json import dumps
from golden_hooks.report.formats.text import report_lines
from golden_hooks.report.verdict import Verdict

EXAMPLE = """\
golden-hooks gate checkout --base origin/main --claim "The cart shows the total with VAT"
golden-hooks gate checkout --check
golden-hooks gate checkout --show
golden-hooks gate --list"""
_CLAIM_LIMIT = 10_000


def configure(parser: Parser) -> None:
    parser.add_argument("story", nargs="?", metavar="STORY", help="the piece of work to judge")
    parser.add_argument(
        "--base", metavar="REF", help="judge all changes since the merge base with REF"
    )
    parser.add_argument("--claim", metavar="TEXT", help="what is said to be done, for the record")
    looking = parser.add_mutually_exclusive_group()
    looking.add_argument(
        "--check",
        action="store_true",
        help="run nothing; exit with 0 only if the last decision is a pass for this very tree",
    )
    looking.add_argument(
        "--show",
        action="store_true",
        help="say whether the story was verified, on which tree, and if its pack is unaltered",
    )
    looking.add_argument("--list", action="store_true", help="give every story's state")
    parser.add_argument(
        "--format",
        choices=("text", "json", "markdown"),
        default="text",
        help="how to write the result; markdown suits a job summary (default: text)",
    )


def run(args: argparse.Namespace) -> int:
    try:
        _check_arguments(args)
        with Repository.discover() as repo:
            if args.list:
                return _list(Board(repo), args)
            if args.check:
                return _check(Board(repo), args)
            return _show(Board(repo), args) if args.show else _judge(repo, args)
    except (GoldenHooksError, OSError) as error:
        if args.format == "json":
            sys.stdout.write(dumps({"version": VERSION, "ok": False, "error": str(error)}))
        elif args.format == "markdown":
            print_markdown(gate_markdown.error_markdown(error))
        raise


def _check_arguments(args: argparse.Namespace) -> None:
    if (args.check or args.show or args.list) and (args.base, args.claim) != (None, None):
        raise UsageError("--check, --show and --list run nothing", "leave out --base and --claim")
    if args.list and args.story is not None:
        raise UsageError("--list takes no story", "for one story, use --show")
    if not args.list and args.story is None:
        raise UsageError("no story given", "name one, or see them with --list")
    if not args.list and not is_story_name(args.story):
        raise UsageError(f"'{args.story}' cannot name a story", STORY_NAMES)
    if len(args.claim or "") > _CLAIM_LIMIT:
        raise UsageError(f"the claim is longer than {_CLAIM_LIMIT:,} characters", "shorten it")


def _judge(repo: Repository, args: argparse.Namespace) -> int:
    from golden_hooks.gate.run import run_gate  # Only a run needs the browser and the page.

    outcome = run_gate(repo, args.story, base=args.base, claim=args.claim, progress=_progress)
    decision = outcome.decision
    if args.format == "json":
        sys.stdout.write(dumps(decision.to_json() | {"recorded": outcome.recorded}))
    elif args.format == "markdown":
        print_markdown(gate_markdown.run_markdown(decision))
    else:
        if errors := tuple(found for found in outcome.findings if found.severity == "error"):
            show([*report_lines(Verdict(Report(errors), headline="verify")), []])
        show(decision_lines(decision, os.path.relpath(repo.absolute(decision.pack))))
    return 0 if decision.passed else 1


def _progress(what: str) -> None:
    if sys.stderr.isatty():
        complain(f"running {what}")


def _check(board: Board, args: argparse.Namespace) -> int:
    status = board.status(args.story)
    changed = board.changed_since(status.last_pass) if status.last_pass and status.stale else []
    if args.format == "json":
        _print_json(status.proven, board, status.to_json())
    elif args.format == "markdown":
        print_markdown(gate_markdown.check_markdown(status, changed))
    else:
        show(check_lines(status, changed))
    _warn(board)
    return 0 if status.proven else 1


def _show(board: Board, args: argparse.Namespace) -> int:
    status = board.status(args.story)
    proof = board.proof(status.last_pass) if status.last_pass else None
    ok = proof is not None and proof.pack.status == "unaltered"
    if args.format == "json":
        shown = {"commit": proof and proof.commit, "pack": proof and proof.pack._asdict()}
        _print_json(ok, board, status.to_json() | shown)
    elif args.format == "markdown":
        print_markdown(gate_markdown.status_markdown(status, proof))
    elif board.fault:
        show(board_lines([status]))
    else:
        show(status_lines(status, proof))
    _warn(board)
    return 0 if ok else 1


def _list(board: Board, args: argparse.Namespace) -> int:
    statuses = [board.status(story) for story in board.stories()]
    if args.format == "json":
        _print_json(not board.fault, board, {"stories": [found.to_json() for found in statuses]})
    elif args.format == "markdown":
        print_markdown(gate_markdown.board_markdown(statuses))
    else:
        show(board_lines(statuses))
    if not statuses and not board.fault:
        complain("no stories here")
    _warn(board)
    return 1 if board.fault else 0


def _print_json(ok: bool, board: Board, body: dict[str, object]) -> None:
    sys.stdout.write(dumps({"version": VERSION, "ok": ok, **body, "ledger_fault": board.fault}))


def _warn(board: Board) -> None:
    if board.fault:
        complain(f"golden-hooks: error: the ledger cannot be trusted: {board.fault}")

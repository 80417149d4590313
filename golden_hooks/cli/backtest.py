"""Tell which of the last commits would have needed a marker, and which snapshots churn.

It needs no config, changes nothing, and runs none of the project's commands.
"""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from golden_hooks.backtest import wording
from golden_hooks.backtest.replay import Replay
from golden_hooks.backtest.run import backtest
from golden_hooks.cli import arguments
from golden_hooks.cli.console import say, show
from golden_hooks.cli.output import FORMATS, deliver, reporting_failure
from golden_hooks.cli.progress import shown_progress
from golden_hooks.common.errors import UsageError
from golden_hooks.findings import Report
from golden_hooks.git.repository import Repository
from golden_hooks.options import Options

EXAMPLE = """\
golden-hooks backtest
golden-hooks backtest -n 1000 --guard 'tests/expected/' --format json
golden-hooks backtest --show HEAD~3 --format html --output update.html"""
_COMMITS = 200


def configure(parser: arguments.Parser) -> None:
    parser.add_argument(
        "-n",
        "--limit",
        type=arguments.positive_integer,
        metavar="COMMITS",
        help=f"how many commits to judge (default: {_COMMITS})",
    )
    parser.add_argument(
        "--show", metavar="COMMIT", help="print the report that this commit would have had"
    )
    arguments.add_guard(parser)
    parser.add_argument(
        "--format",
        choices=FORMATS,
        default="text",
        help="text or json; with --show, any of these (default: text)",
    )
    parser.add_argument("--output", metavar="FILE", help="with --show, write the report to FILE")


def run(args: argparse.Namespace) -> int:
    if args.show is not None:
        return _show_commit(args)
    if args.output or args.format not in ("text", "json"):
        raise UsageError(
            "the summary is only printed, as text or JSON",
            "for another format or --output, name one commit with --show",
        )
    with reporting_failure(args.format), shown_progress(), Repository.discover() as repo:
        result = backtest(Replay(repo, Options(guard=tuple(args.guard))), args.limit or _COMMITS)
    if args.format == "json":
        from golden_hooks.report.formats.json import dumps

        sys.stdout.write(dumps(wording.document(result)))
    else:
        show(wording.lines(result))
    return 2 if result.not_judged else 0


def _show_commit(args: argparse.Namespace) -> int:
    from golden_hooks.backtest.one_commit import commit_report

    if args.limit:
        raise UsageError("-n and --show exclude each other", "choose one")

    options = Options(guard=tuple(args.guard), shows_additions=args.format in ("markdown", "html"))

    def judge() -> Report:
        with Repository.discover() as repo:
            return commit_report(Replay(repo, options), args.show)

    deliver(args, judge, echo=False)
    if args.output and os.path.isfile(args.output) and not os.path.islink(args.output):
        page = f"Open in a browser: {Path(args.output).absolute().as_uri()}"
        say(page if args.format == "html" else f"WROTE {args.output}")
    return 0

"""Print rewritten and new expectations in full, with no prompt. Exits with 0 whatever it shows."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from golden_hooks.cli import arguments
from golden_hooks.cli.console import say, show
from golden_hooks.cli.output import deliver, printable, reporting_failure
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import some
from golden_hooks.findings import Finding, Report
from golden_hooks.git.change import select_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve.pending import rewrites
from golden_hooks.guard.scope import has_baselines
from golden_hooks.report.additions import new_values
from golden_hooks.report.digest.callouts import callouts
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.digest.overview import omission
from golden_hooks.report.formats import json
from golden_hooks.report.formats.text_entries import diff_lines
from golden_hooks.report.verdict import Verdict
from golden_hooks.report.views.table import plain_diff, view_of

EXAMPLE = """\
golden-hooks diff tests/__snapshots__
golden-hooks diff --base origin/main --format html --output review.html"""
_CONTEXT = 3


def configure(parser: arguments.Parser) -> None:
    arguments.add_names(parser)
    arguments.add_revisions(parser)
    arguments.add_guard(parser)
    parser.add_argument(
        "--format",
        choices=("text", "json", "html"),
        default="text",
        help="how to print (default: text)",
    )
    parser.add_argument("--output", metavar="FILE", help="write the page of --format html to FILE")


def run(args: argparse.Namespace) -> int:
    nothing = "No guarded file is rewritten."
    if args.names:
        nothing = f"Nothing is rewritten in {some(args.names)}. With no name, diff shows all."

    def judge() -> Report:
        nonlocal nothing
        with Repository.discover() as repo:
            change = select_change(repo, **arguments.revisions(args))
            if has_baselines(change.after):
                nothing += " To compare baselines with today's output, use `check`."
            return rewrites(change, args.names, args.guard, shows_additions=True)

    if args.format == "html":
        deliver(args, judge)
        return 0
    if args.output:
        raise UsageError("--output is for --format html", "redirect the output with > FILE")
    with reporting_failure(args.format):
        report = printable(judge())
    if args.format == "json":
        sys.stdout.write(json.render(Verdict(report), _whole_diff))
    elif report.findings or report.additions:
        print_rewrites(report.findings)
        _print_additions(report)
        if left_out := omission(report.findings):
            say(left_out)
        for offer in {finding.remedy.offer for finding in report.findings if finding.remedy}:
            say(offer, lines=True)
    else:
        say(nothing)
    return 0


def print_rewrites(findings: Sequence[Finding]) -> None:
    for finding in folded(findings):
        tag = f" [{finding.id}]" if finding.id and finding.remedy else ""
        say(f"{finding.path}{finding.path and ': '}{finding.message}{tag}")
        view = finding.delta and view_of(finding.path, finding.delta)
        for remark in [*callouts(finding), *(view.summary if view else ())]:
            say(f"  {remark}")
        if view:
            show(diff_lines(view.rows(None, _CONTEXT)))
        say()


def _print_additions(report: Report) -> None:
    for value in new_values(report):
        name = f" '{value.addition.entry}'" if value.addition.entry else ""
        say(f"{value.place}: new expectation{name}")
        if value.callout:
            say(f"  {value.callout}")
        show(diff_lines(value.rows(None)))
        say()


def _whole_diff(finding: Finding) -> str | None:
    return plain_diff(finding, None, _CONTEXT)

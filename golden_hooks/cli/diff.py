"""Print the rewrites of guarded files in full, with no prompt. Exits with 0 whatever it shows."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from golden_hooks.approve.pending import rewrites
from golden_hooks.cli import arguments
from golden_hooks.cli.console import say, show_diff
from golden_hooks.cli.output import reporting_failure
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import excerpt
from golden_hooks.findings import Finding
from golden_hooks.git.change import select_change
from golden_hooks.git.repository import Repository
from golden_hooks.report.digest.callouts import callouts
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.formats import json
from golden_hooks.report.verdict import Verdict

EXAMPLE = """\
golden-hooks diff report
golden-hooks diff --base origin/main --format json"""
_CONTEXT = 3


def configure(parser: arguments.Parser) -> None:
    arguments.add_names(parser)
    arguments.add_revisions(parser)
    arguments.add_guard(parser)
    arguments.add_text_or_json(parser)


def run(args: argparse.Namespace) -> int:
    with reporting_failure(args.format), Repository.discover() as repo:
        change = select_change(repo, staged=args.staged, base=args.base, head=args.head)
        report = rewrites(change, args.names, args.guard)
    if args.format == "json":
        sys.stdout.write(json.render(Verdict(report), _whole_diff))
    elif report.findings:
        print_rewrites(report.findings)
    else:
        say("No guarded file is rewritten. To compare baselines with today's output, use `check`.")
    return 0


def print_rewrites(findings: Sequence[Finding]) -> None:
    for finding in folded(findings):
        say(f"{finding.path}: {finding.message}")
        for remark in callouts(finding):
            say(f"  {remark}")
        if finding.delta is not None:
            show_diff(_whole(finding.delta), context=_CONTEXT)
        say()


def _whole(delta: Delta) -> Delta:
    """With the new entries of a Jest file too, which a report leaves out."""
    return Delta(delta.old, delta.new)


def _whole_diff(finding: Finding) -> str | None:
    return excerpt(_whole(finding.delta), limit=None, context=_CONTEXT) if finding.delta else None

"""`--format` and `--output`: send a report where it was asked for."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import say
from golden_hooks.findings import Report


def add_format(parser: Parser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")


def deliver(args: argparse.Namespace, judge: Callable[[], Report]) -> int:
    """Render the report that `judge` returns, and give the exit code."""
    report = judge()
    if args.format == "json":
        keys = ("rule", "severity", "path", "line", "end_line", "message", "hint", "diff")
        findings = [
            {key: getattr(finding, key) for key in keys} | dict(finding.details)
            for finding in report.findings
        ]
        body = {"version": 1, "ok": report.ok, "checked": report.checked, "findings": findings}
        print(json.dumps(body | {"notes": report.notes}))
    else:
        for finding in report.findings:
            say(f"{finding.severity} {finding.rule} {finding.path}: {finding.message}")
            for text in filter(None, (finding.diff, finding.hint)):
                say(text, lines=True)
    return 0 if report.ok else 1

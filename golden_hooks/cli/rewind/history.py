"""List the incidents, newest first: 20, or as many as --limit says."""

from __future__ import annotations

import argparse

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.progress import shown_progress
from golden_hooks.cli.rewind import _console
from golden_hooks.cli.rewind._console import brief, span
from golden_hooks.common.text import counted
from golden_hooks.report.styled import Line
from golden_hooks.rewind.incidents import Incident
from golden_hooks.rewind.memory import Memory

EXAMPLE = "rewind history --limit 5"
_DEFAULT_LIMIT = 20


def configure(parser: Parser) -> None:
    """The command has no options of its own."""


def run(args: argparse.Namespace) -> int:
    with shown_progress(), Memory(args.root) as memory:
        incidents, total = list(memory.newest(args.limit or _DEFAULT_LIMIT)), memory.count()
    if args.json:
        data = [incident.to_json() for incident in incidents]
        _console.print_success(total=total, count=len(data), data=data)
        return 0
    width = max((len(incident.id) for incident in incidents), default=0)
    lines = [_row(incident, width) for incident in incidents]
    if not total:
        lines.append([span("no incidents yet; record one with: rewind run COMMAND")])
    elif total > len(incidents):
        rest = counted(total - len(incidents), "older incident")
        lines.append([span(f"{rest}; see more with --limit", "faint")])
    _console.print_lines(args, lines)
    return 0


def _row(incident: Incident, width: int) -> Line:
    return [
        span(f"#{incident.id:<{width}}  ", "strong"),
        _console.status(incident, 11),
        span(f"{_console.short_time(incident.record['startTime'])}  ", "faint"),
        span(f"{brief(incident.command_line, 40)}  "),
        span(brief(_console.error_summary(incident), 60), "faint"),
    ]

"""Find incidents by fingerprint, or by words of their output, command or fixes.

A similar incident may be another failure: its fix, even if verified there, is only a lead.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.progress import shown_progress
from golden_hooks.cli.rewind import _console
from golden_hooks.cli.rewind._console import brief, span
from golden_hooks.common.errors import UsageError
from golden_hooks.report.styled import Line
from golden_hooks.rewind.experience import experience
from golden_hooks.rewind.memory import Memory
from golden_hooks.rewind.search import Match, fixes_first, search

EXAMPLE = "rewind search connection pool exhausted"
_DEFAULT_LIMIT = 10


def configure(parser: Parser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY", help="words, or a fingerprint")


def run(args: argparse.Namespace) -> int:
    if not (query := " ".join(args.query).strip()):
        raise UsageError("the query is empty", "give words from the error, or a fingerprint")
    with shown_progress(), Memory(args.root) as memory:
        matches = search(memory.newest(), query, args.limit or _DEFAULT_LIMIT)
        matches = fixes_first(matches, query, memory.relatives)
    if args.json:
        _console.print_success(query=query, count=len(matches), data=[m.to_json() for m in matches])
    else:
        lines = [line for match in matches for line in _described(match)]
        _console.print_lines(args, lines or [[span("no incident matches")]])
    return 0


def _described(match: Match) -> Iterator[Line]:
    incident, known = match.incident, experience([match.incident])
    style = "ok" if match.is_exact and incident.was_recovered else "notice"
    score = span(f"  {match.score:.2f}  {brief(match.reason)}", "faint")
    yield [span(f"#{incident.id}  ", "strong"), span(match.label, style), score]
    yield [span(f"  {brief(incident.command_line, 60)}: {brief(_console.error_summary(incident))}")]
    labels = ("verified for that incident", "imported, not proven here", "failed approach")
    for label, group in zip(labels, known, strict=True):
        yield from ([span(f"  {label}: {brief(attempt.summary)}")] for attempt in group)

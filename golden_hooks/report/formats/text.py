"""`--format text`: the report as a person reads it in a terminal or a log."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from golden_hooks.findings import Finding
from golden_hooks.report.styled import Line, plain
from golden_hooks.report.verdict import Verdict, totals
from golden_hooks.text import counted, visible

if TYPE_CHECKING:
    from golden_hooks.diff.excerpt import Row
    from golden_hooks.report.digest.entries import DigestEntry

_FULL_ENTRIES = 50
_LISTED_ENTRIES = 200
_LISTED_FILES = 5
_LISTED_LINES = 40
_LISTED_HINTS = 3
_LISTED_NOTES = 50
_INDENT = ("  ", "")
_ELSEWHERE = "--format json lists all"


def render(verdict: Verdict) -> str:
    return plain(report_lines(verdict))


def report_lines(verdict: Verdict, entries: Sequence[DigestEntry] | None = None) -> Iterator[Line]:
    """`entries` saves grouping the findings again, for a caller that already has."""
    report = verdict.report
    findings: Sequence[Finding] = report.findings
    if findings:  # A clean run is on every commit's path, and needs none of this.
        from golden_hooks.report.digest.folding import folded
        from golden_hooks.report.digest.grouping import grouped

        findings = folded(findings)
        yield from _findings(grouped(findings) if entries is None else entries)
    for note in report.notes[:_LISTED_NOTES]:
        yield [(f"note: {visible(note)}", "faint")]
    yield from _more(len(report.notes) - _LISTED_NOTES, "more note")
    counts = visible(totals(findings, report))
    outcome = (visible(verdict.outcome), "ok" if verdict.ok else "error")
    yield [outcome, (f": {counts}" if counts else "", "")]


def diff_lines(rows: Iterable[Row]) -> Iterator[Line]:
    for row in rows:
        style = {"-": "-", "+": "+", " ": ""}.get(row.sign, "faint")
        # Where nothing on a line stayed, highlighting would say no more than its colour.
        partly = any(not changed and text.strip() for text, changed in row.pieces)
        words = [
            (text, f"{style}word" if changed and partly else style) for text, changed in row.pieces
        ]
        yield [(row.numbers, "faint"), (row.sign, style), *words]


def _findings(entries: Sequence[DigestEntry]) -> Iterator[Line]:
    from golden_hooks.report.digest.hints import Hints

    hints = Hints(entries)
    for entry in entries[:_FULL_ENTRIES]:
        yield _heading(entry)
        yield from ([_INDENT, *line] for line in _body(entry, hints.beside(entry)))
        yield []
    for entry in entries[_FULL_ENTRIES:_LISTED_ENTRIES]:
        others = len(entry.findings) - 1
        yield [*_heading(entry), (f" (and {others:,} more)" if others else "", "faint")]
    yield from _more(len(entries) - _LISTED_ENTRIES, "more entry", "more entries")
    for hint in hints.closing[-_FULL_ENTRIES:]:
        yield from _hint(hint)
        yield []


def _heading(entry: DigestEntry) -> Line:
    from golden_hooks.report.digest.entries import location

    finding = entry.example
    return [
        (f"{finding.severity} {visible(finding.rule)}", finding.severity),
        (f" {visible(location(finding))}" if finding.path else "", "strong"),
        (f": {visible(entry.message)}", ""),
    ]


def _body(entry: DigestEntry, hints: Sequence[str]) -> Iterator[Line]:
    from golden_hooks.diff.excerpt import LINE_LIMIT

    for warning in entry.warnings:
        yield [(f"! {visible(warning)}", "callout")]
    for label, remark in entry.remarks:
        yield [(f"{label}: ", "faint"), (visible(remark), "")]
    yield from diff_lines(entry.rows(LINE_LIMIT))
    if entry.findings[1:]:
        yield [(f"{visible(entry.likeness())}:", "strong")]
        others, unlisted = entry.others(_LISTED_FILES, _LISTED_LINES)
        for place, remark, line in others:
            label = visible(f"{place}: {remark}" if remark else place)
            words = [(text, "+word" if changed else "+") for text, changed in line]
            yield [_INDENT, (label, ""), *([("  +", "+"), *words] if line else [])]
        yield from ([_INDENT, *line] for line in _more(unlisted, "more", "more"))
    for hint in hints[:_LISTED_HINTS]:
        yield from _hint(hint)
    yield from _more(len(hints) - _LISTED_HINTS, "more hint")


def _hint(hint: str) -> Iterator[Line]:
    return ([(visible(line), "")] for line in hint.split("\n"))


def _more(number: int, noun: str, plural: str | None = None) -> Iterator[Line]:
    if number > 0:
        yield [(f"and {counted(number, noun, plural)}; {_ELSEWHERE}", "faint")]

"""`--format text`: the report as a person reads it in a terminal or a log."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from golden_hooks.common.text import counted, visible
from golden_hooks.findings import Finding
from golden_hooks.report.styled import Line, plain
from golden_hooks.report.verdict import Verdict, totals

_LISTED_NOTES = 50


def render(verdict: Verdict) -> str:
    return plain(report_lines(verdict))


def report_lines(verdict: Verdict) -> Iterator[Line]:
    """The report as styled lines."""
    report = verdict.report
    findings: Sequence[Finding] = report.findings
    if findings:  # A clean run is on every commit's path, and needs none of this.
        from golden_hooks.report.digest.overview import digest
        from golden_hooks.report.formats.text_entries import digest_lines

        found = digest(verdict.as_reported)
        findings = found.findings
        yield from digest_lines(found, bool(report.surroundings and report.surroundings.is_staged))
    for note in report.notes[:_LISTED_NOTES]:
        yield [(f"note: {visible(note)}", "faint")]
    if unlisted := len(report.notes[_LISTED_NOTES:]):
        yield [(f"and {counted(unlisted, 'more note')}; --format json lists all", "faint")]
    counts = visible(totals(findings, report))
    outcome = (visible(verdict.outcome), "ok" if verdict.ok else "error")
    yield [outcome, (f": {counts}" if counts else "", "")]

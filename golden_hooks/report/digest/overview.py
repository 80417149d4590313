"""A report as every format shows it: ranked entries, and what is true of the whole change."""

from __future__ import annotations

from typing import NamedTuple

from golden_hooks.findings import Finding
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.digest.grouping import grouped
from golden_hooks.report.verdict import Verdict
from golden_hooks.report.views.table import view_of


class Digest(NamedTuple):
    findings: list[Finding]
    """Those that count in the totals."""
    entries: list[DigestEntry]
    callouts: list[str]
    """What to say above the entries."""


def digest(verdict: Verdict) -> Digest:
    findings = folded(verdict.findings)
    entries = [
        entry._replace(views=[view_of(f.path, f.delta) for f in entry.findings if f.delta])
        for entry in grouped(findings)
    ]
    return Digest(findings, entries, [])

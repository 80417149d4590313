"""Findings as a flat list, for SARIF, JUnit and GitLab, whose viewers do their own grouping."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.text import visible
from golden_hooks.findings import Finding
from golden_hooks.report.digest.callouts import callouts
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.digest.parts import Part
from golden_hooks.report.verdict import Verdict
from golden_hooks.report.views.table import view_of


class ToolRecord(NamedTuple):
    finding: Finding
    path: str
    """Never empty, because these formats require a file for every finding."""
    summary: str
    """One printable line: the message, callouts and reason."""
    repeat: int
    """How many earlier findings have the same rule and path."""

    @property
    def fingerprint(self) -> str:
        """An id that stays the same in the next run, even if the lines have moved."""
        identity = ascii((self.finding.rule, self.path, self.repeat))
        return hashlib.sha256(identity.encode()).hexdigest()


def records(verdict: Verdict) -> Iterator[ToolRecord]:
    seen: Counter[tuple[str, str]] = Counter()
    for finding in folded(verdict.findings):
        view = view_of(finding.path, finding.delta) if finding.delta else None
        entry = DigestEntry([Part(finding, view)], callouts(finding))
        parts = [entry.message, *entry.warnings]
        parts += [f"{label}: {remark}" for label, remark in entry.remarks]
        key = (finding.rule, finding.path)
        yield ToolRecord(
            finding, finding.path or layout.GOLDEN, visible("; ".join(parts)), seen[key]
        )
        seen[key] += 1

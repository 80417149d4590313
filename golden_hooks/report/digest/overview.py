"""A report as every format shows it: ranked entries, and what is true of the whole change."""

from __future__ import annotations

from typing import NamedTuple

from golden_hooks.findings import Finding
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.digest.grouping import grouped
from golden_hooks.report.digest.suspects import Suspect, shortlist
from golden_hooks.report.verdict import Verdict

_ALONE = "only expectations changed: no code or test in this change accounts for them"


class Digest(NamedTuple):
    findings: list[Finding]
    """Those that count in the totals."""
    entries: list[DigestEntry]
    callouts: list[str]
    """What to say above the entries."""
    diff_command: str | None = None
    """It prints the rewrites in full."""

    @property
    def suspects(self) -> list[Suspect]:
        """The lines to read first."""
        return shortlist(suspect for entry in self.entries for suspect in entry.suspects)


def digest(verdict: Verdict) -> Digest:
    findings = folded(verdict.findings)
    if (around := verdict.report.surroundings) is None:
        return Digest(findings, grouped(findings), [])
    callouts = [_ALONE] if around.is_alone else []
    return Digest(findings, grouped(findings, around.code), callouts, around.diff_command)

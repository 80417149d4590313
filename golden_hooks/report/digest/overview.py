"""A report as every format shows it: ranked entries, and what is true of the whole change."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from golden_hooks.findings import Finding
from golden_hooks.report.digest.bounds import with_bounds
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.digest.grouping import grouped
from golden_hooks.report.digest.suspects import Suspect, shortlist
from golden_hooks.report.verdict import Verdict

_ALONE = "only expectations changed: no code or test in this change accounts for them"
_PARTS = "New snapshots, headers and code in these files are not shown: `git diff` has them."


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


def omission(findings: Iterable[Finding]) -> str | None:
    """What to say if diffs are of single expectations, in files that hold more."""
    are_parts = any(f.delta and (f.entry or f.delta.starts != (1, 1)) for f in findings)
    return _PARTS if are_parts else None


def digest(verdict: Verdict) -> Digest:
    findings = folded(verdict.findings)
    if (around := verdict.report.surroundings) is None:
        return Digest(findings, grouped(findings), [])
    callouts = [_ALONE] if around.is_alone else []
    entries = with_bounds(grouped(findings, around.code))
    return Digest(findings, entries, callouts, around.diff_command)

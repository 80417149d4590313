"""What a check found, as values. Rendering happens last, in `report`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from golden_hooks.diff.delta import Delta

Severity = Literal["error", "warning", "notice"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "notice")
COUNTERS = ("baselines", "skipped", "guarded_changes", "ledger_events")


# NamedTuple throughout the start-up path: importing dataclasses costs as much as starting Python.
class Finding(NamedTuple):
    """One fact about one file. Its text is raw: each renderer escapes it for its own medium."""

    rule: str
    severity: Severity
    path: str
    """Relative to the top of the repository, with `/`."""
    message: str
    line: int | None = None
    """The first difference, in `path` as it stands after the change."""
    end_line: int | None = None
    hint: str | None = None
    delta: Delta | None = None
    reason: str | None = None
    """Why an update was approved, in the approver's words."""
    details: Mapping[str, object] = MappingProxyType({})
    """Further JSON keys that only some rules have."""

    @property
    def diff(self) -> str | None:
        """The line-numbered diff, safe to print."""
        if self.delta is None:
            return None
        from golden_hooks.diff.excerpt import excerpt

        return excerpt(self.delta)


class Report(NamedTuple):
    findings: tuple[Finding, ...] = ()
    checked: Mapping[str, int] = MappingProxyType({})
    """How much was looked at, and how much skipped."""
    notes: tuple[str, ...] = ()
    """How the verdict was reached, such as where commands ran."""
    passed: tuple[str, ...] = ()
    """The paths of the baselines and ledgers that were checked and found sound."""

    @property
    def ok(self) -> bool:
        return not self.count("error")

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)


def combined(reports: Iterable[Report]) -> Report:
    """One report that holds all of these, gravest findings first."""
    findings: list[Finding] = []
    checked = dict.fromkeys(COUNTERS, 0)
    notes: list[str] = []
    passed: list[str] = []
    for report in reports:
        findings += report.findings
        notes += report.notes
        passed += report.passed
        for name, number in report.checked.items():
            checked[name] = checked.get(name, 0) + number
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return Report(tuple(findings), checked, tuple(dict.fromkeys(notes)), tuple(passed))

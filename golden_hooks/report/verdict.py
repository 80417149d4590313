"""What every format renders: a report, and the conclusion drawn from it."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from golden_hooks.common.text import counted
from golden_hooks.findings import COUNTERS, SEVERITIES, Finding, Report


class Verdict(NamedTuple):
    """A report, with what a command that has more outcomes than pass and fail adds to it."""

    report: Report
    exit_code: int = 0
    """A report that holds an error never exits with 0, whatever stands here."""
    headline: str | None = None
    """Stands in place of `ok` or `failed` in the summary line."""
    keys: Mapping[str, object] = MappingProxyType({})
    """Further top-level JSON keys."""

    @property
    def code(self) -> int:
        return self.exit_code or int(not self.report.ok)

    @property
    def ok(self) -> bool:
        return not self.code

    @property
    def outcome(self) -> str:
        return self.headline or ("ok" if self.ok else "failed")

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The findings, with an error added if a failure has none: some formats show no verdict."""
        if self.ok or not self.report.ok:
            return self.report.findings
        return (Finding.of("no-verdict", "", self.outcome), *self.report.findings)


def not_judged(error: Exception) -> Verdict:
    return Verdict(Report(), 2, f"could not judge: {error}", {"error": str(error)})


def totals(findings: Sequence[Finding], report: Report) -> str:
    """Such as `2 errors, 1 notice (3 baselines, 12 skipped)`."""
    found, checked = _tally(findings), _coverage(report)
    return f"{found} ({checked})" if found and checked else found or checked


def _tally(findings: Sequence[Finding]) -> str:
    numbers = {level: sum(f.severity == level for f in findings) for level in SEVERITIES}
    return ", ".join(counted(number, level) for level, number in numbers.items() if number)


def _coverage(report: Report) -> str:
    """What was checked. The common counters are left out where they are zero.

    A command with counters of its own, such as `compare`, shows them all.
    """
    has_own = not set(report.checked).issubset(COUNTERS)
    labels = [(name.replace("_", " "), n) for name, n in report.checked.items() if n or has_own]
    return ", ".join(counted(number, label.removesuffix("s"), label) for label, number in labels)

"""What every format renders: a report, and the conclusion drawn from it."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from golden_hooks.common.text import counted
from golden_hooks.findings import COUNTERS, SEVERITIES, Finding, Report

if TYPE_CHECKING:
    from golden_hooks.report.digest.overview import Digest
    from golden_hooks.report.offer import Offer

_LABELS = {"guarded_changes": "guarded files"}
"""It counts files, each of which may hold many changes."""


class Verdict(NamedTuple):
    """A report and its outcome. A command with more outcomes than pass and fail sets the rest."""

    report: Report
    exit_code: int = 0
    """If this is 0 and the report holds an error, `code` is 1."""
    headline: str | None = None
    """Replaces `ok` or `failed` in the summary line."""
    keys: Mapping[str, object] = MappingProxyType({})
    """Further top-level JSON keys."""
    offer: "Offer | None" = None
    """How to approve the refusals with nothing installed. It holds no known secret."""
    digest: "Digest | None" = None
    """Kept by `digested`, so that several formats need not each find the patterns."""

    @property
    def as_reported(self) -> "Verdict":
        """Without a command's own exit code, so that `findings` are only the report's."""
        return self._replace(exit_code=0)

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
        """The report's findings, plus an error if the run failed without one.

        Some formats list only findings, and would otherwise show such a run as a pass.
        """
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
    """Say what was checked, as in `3 baselines, 12 skipped`.

    Counts of zero are left out, unless the command has counters of its own, as `compare` does.
    """
    has_own = not set(report.checked).issubset(COUNTERS)
    counts = report.checked.items()
    labels = [(_LABELS.get(name, name.replace("_", " ")), n) for name, n in counts if n or has_own]
    return ", ".join(counted(number, label.removesuffix("s"), label) for label, number in labels)

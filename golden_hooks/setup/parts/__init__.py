"""The result of one of `doctor`'s checks."""

from __future__ import annotations

from collections.abc import Iterable

from golden_hooks.findings import Finding, Report


def check_report(findings: Iterable[Finding], success: str) -> Report:
    """The findings, or a note that there are none."""
    found = tuple(findings)
    return Report(found, notes=() if found else (success,))

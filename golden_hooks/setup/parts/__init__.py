"""The parts of an installation. `init` adds each, `doctor` checks it, `uninstall` removes it."""

from __future__ import annotations

from collections.abc import Iterable

from golden_hooks.findings import Finding, Report


def check_report(findings: Iterable[Finding], success: str) -> Report:
    """A report of the findings, or of the note `success` if there are none."""
    found = tuple(findings)
    return Report(found, notes=() if found else (success,))

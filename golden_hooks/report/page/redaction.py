"""Redact what a baseline's command has just printed: the page is kept, and no CI masks it."""

from __future__ import annotations

from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Finding
from golden_hooks.report.verdict import Verdict
from golden_hooks.report.views.image import is_image
from golden_hooks.secrets.redaction import Redactor


def redacted(verdict: Verdict) -> Verdict:
    """Committed files are shown as they are, and `compare` has redacted its own findings."""
    report = verdict.report
    if not verdict.headline and not any(map(_may_quote_output, report.findings)):
        return verdict
    redactor = Redactor()
    findings = (_finding(f, redactor) if _may_quote_output(f) else f for f in report.findings)
    return verdict._replace(
        report=report._replace(findings=tuple(findings)),
        headline=verdict.headline and redactor.text(verdict.headline),
    )


def _may_quote_output(finding: Finding) -> bool:
    return finding.baseline is not None and finding.rule not in ("marked-update", "unmarked-update")


def _finding(finding: Finding, redactor: Redactor) -> Finding:
    finding = finding._replace(
        message=redactor.text(finding.message),
        gist=finding.gist and redactor.text(finding.gist),
        hint=finding.hint and redactor.text(finding.hint),
    )
    if (delta := finding.delta) is None:
        return finding
    sides = (delta.old, delta.new)
    old, new = (redactor.data(side) if side and not is_image(side) else side for side in sides)
    if (old, new) == sides:
        return finding
    # The message may quote a clipped value, which would not be recognised.
    gist = "differs only in a redacted credential"
    if old != new:
        gist = "differs; credentials are redacted"
    if finding.exit_codes:
        gist += "; the exit code changed from {} to {}".format(*finding.exit_codes)
    return finding._replace(
        message=f"baseline {finding.baseline}: {gist}",
        gist=gist,
        delta=Delta(old, new, starts=delta.starts),
    )

"""Keep secrets out of reports that are stored or sent. CI masks them only in its own log."""

from __future__ import annotations

from collections.abc import Callable

from golden_hooks.common.text import decode
from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Finding
from golden_hooks.report.verdict import Verdict
from golden_hooks.report.views.image import is_image
from golden_hooks.rules import RULES
from golden_hooks.secrets.redaction import Redactor

# The rules whose message or diff can quote what a baseline's command has just printed.
_QUOTING_RULES = (
    "baseline-drift",
    "baseline-damaged",
    "command-not-started",
    "command-timeout",
    "invariant-violated",
    "mask-widened",
)
_WITHHELD = "the output of commands is shown only in the job summary, where secrets are masked"


def redacted(verdict: Verdict, redactor: Redactor | None = None) -> Verdict:
    """Committed text loses only known values, because a guess could hide a rewrite."""
    redactor, report = redactor or Redactor(), verdict.report
    findings = tuple(_redacted_finding(finding, redactor) for finding in report.findings)
    notes = [*map(redactor.known_only, report.notes)]
    notes += (
        f"in {finding.path}, all that differs is redacted; git diff shows it"
        for finding, original in zip(findings, report.findings, strict=True)
        if finding.rule not in _QUOTING_RULES and original.delta and not finding.delta
    )
    return verdict._replace(
        report=report._replace(findings=findings, notes=tuple(notes)),
        headline=verdict.headline and redactor.text(verdict.headline),
        keys=redactor.value(dict(verdict.keys)),
    )


def without_fresh_output(verdict: Verdict) -> Verdict:
    """For a comment, which is mailed out. No redaction knows all of a job's secrets."""
    report = verdict.report
    if not any(finding.rule in _QUOTING_RULES for finding in report.findings):
        return verdict
    findings = tuple(_unquoted(it) if it.rule in _QUOTING_RULES else it for it in report.findings)
    notes = (*report.notes, _WITHHELD)
    return verdict._replace(report=report._replace(findings=findings, notes=notes))


def _redacted_finding(finding: Finding, redactor: Redactor) -> Finding:
    is_fresh = finding.rule in _QUOTING_RULES
    clean = redactor.text if is_fresh else redactor.known_only
    finding = finding._replace(
        statement=clean(finding.statement),
        about=finding.about._replace(words=clean(finding.about.words)),
        justification=finding.justification
        and finding.justification._replace(reason=clean(finding.justification.reason)),
        hint=finding.hint and clean(finding.hint),
        details=redactor.value(dict(finding.details)) if is_fresh else finding.details,
    )
    if (delta := finding.delta) is None:
        return finding
    # Whole sides, because the part of a secret that a diff shows is not recognised.
    old, new = _cleaned(delta.old, clean), _cleaned(delta.new, clean)
    if (old, new) == (delta.old, delta.new):
        return finding
    finding = finding._replace(delta=None if old == new else Delta(old, new, starts=delta.starts))
    if not is_fresh:
        return finding
    # The message may quote a clipped value, which would not be recognised.
    how = " only in a redacted credential" if old == new else "; credentials are redacted"
    return _reworded(finding, f"differs{how}")


def _cleaned(side: bytes | None, clean: Callable[[str], str]) -> bytes | None:
    if not side or is_image(side):
        return side
    text = decode(side)
    return side if (cleaned := clean(text)) == text else cleaned.encode(errors="surrogateescape")


def _unquoted(finding: Finding) -> Finding:
    summary = RULES[finding.rule].summary.removesuffix(".")
    return _reworded(finding, summary[0].lower() + summary[1:])._replace(delta=None, details={})


def _reworded(finding: Finding, statement: str) -> Finding:
    if finding.exit_codes:
        statement += "; the exit code changed from {} to {}".format(*finding.exit_codes)
    about = finding.about._replace(words=f"baseline {finding.about.baseline}: ")
    return finding._replace(about=about, statement=statement)

"""Keep secrets out of reports that are stored or sent. CI masks them only in its own log."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from golden_hooks.common.text import decode
from golden_hooks.diff.binary import is_image
from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Addition, Finding, Report
from golden_hooks.report.verdict import Verdict
from golden_hooks.report.views.decoding import decoded
from golden_hooks.rules import RULES
from golden_hooks.secrets.redaction import Redactor

# The rules whose message or diff can quote what a baseline's command has just printed.
_QUOTING_RULES = (
    "baseline-drift",
    "baseline-damaged",
    "baseline-missing",
    "command-not-started",
    "command-timeout",
    "condition-failed",
    "invariant-violated",
    "undeclared-write",
    "mask-widened",
)
# Other tools find a finding by these fields, so they alone are never redacted.
_IDENTITY = ("rule", "severity", "path", "id")
_WITHHELD = "the output of commands is shown only in the job summary, where secrets are masked"


def redacted(verdict: Verdict, redactor: Redactor | None = None) -> Verdict:
    """Redact every part of a verdict, for a report that is stored or sent.

    Fresh output of a command loses whatever looks like a credential. Committed text loses only
    the values that are known to be secret, because a guess could hide a rewrite.
    """
    redactor, report = redactor or Redactor(), verdict.report
    findings = tuple(_redacted_finding(finding, redactor) for finding in report.findings)
    notes = [*map(redactor.known_only, report.notes)]
    notes += (
        f"in {finding.path}, all that differs is redacted; git diff shows it"
        for finding, original in zip(findings, report.findings, strict=True)
        if finding.rule not in _QUOTING_RULES and original.delta and not finding.delta
    )
    additions = tuple(_redacted_addition(one, redactor.known_only) for one in report.additions)
    return verdict._replace(
        report=report._replace(findings=findings, notes=tuple(notes), additions=additions),
        headline=verdict.headline and redactor.text(verdict.headline),
        keys=redactor.value(dict(verdict.keys)),
    )


def with_redacted_reasons(report: Report, redactor: Redactor | None = None) -> Report:
    """Redact known secrets from what approvers wrote. Every format does, even for a terminal."""
    clean = (redactor or Redactor()).known_only

    def cleaned(finding: Finding) -> Finding:
        if finding.justification is None:
            return finding
        # The details name the marker's file, whose name is made from the reason.
        justification, details = cleaned_part((finding.justification, finding.details), clean)
        return finding._replace(justification=justification, details=details)

    return report._replace(findings=tuple(map(cleaned, report.findings)))


def with_redacted_output(verdict: Verdict) -> Verdict:
    """Redact what commands printed in this run, and leave committed text as it is."""
    report = verdict.report
    if not any(finding.rule in _QUOTING_RULES for finding in report.findings):
        return verdict
    redactor = Redactor()
    findings = tuple(
        _redacted_finding(finding, redactor) if finding.rule in _QUOTING_RULES else finding
        for finding in report.findings
    )
    return verdict._replace(report=report._replace(findings=findings))


def without_fresh_output(verdict: Verdict) -> Verdict:
    """Remove all that commands printed in this run, for a pull request comment.

    A comment is mailed out, and redaction cannot know every secret of a job.
    """
    report = verdict.report
    quoting = (f for f in report.findings if f.delta or f.rule != "baseline-missing")
    if not any(finding.rule in _QUOTING_RULES for finding in quoting):
        return verdict
    findings = tuple(
        _unquoted(finding) if finding.rule in _QUOTING_RULES else finding
        for finding in report.findings
    )
    notes = (*report.notes, _WITHHELD)
    return verdict._replace(report=report._replace(findings=findings, notes=notes))


def _redacted_finding(finding: Finding, redactor: Redactor) -> Finding:
    """A finding with nothing to redact is returned itself, so that its digest stays valid."""
    original, is_fresh = finding, finding.rule in _QUOTING_RULES
    clean = redactor.text if is_fresh else redactor.known_only
    if is_fresh:  # In a JSON value, a key can mark the string beside it as a credential.
        finding = finding._replace(details=redactor.value(dict(finding.details)))
    parts = {name: value for name, value in finding._asdict().items() if name not in _IDENTITY}
    finding = finding._replace(**{name: cleaned_part(part, clean) for name, part in parts.items()})
    finding = original if finding == original else finding
    if (delta := finding.delta) is None:
        return finding
    # Redact whole sides, because a diff may show only a part of a secret, which is not recognised.
    old, new = cleaned_sides(delta.old, delta.new, clean)
    if (old, new) == (delta.old, delta.new):
        return finding
    finding = finding._replace(delta=None if old == new else Delta(old, new, starts=delta.starts))
    if not is_fresh:
        return finding
    # The message may quote a clipped value, which would not be recognised.
    how = " only in a redacted credential" if old == new else "; credentials are redacted"
    return _reworded(finding, f"differs{how}")


def _redacted_addition(addition: Addition, clean: Callable[[str], str]) -> Addition:
    path, entry, delta = addition
    if (value := cleaned_sides(None, delta.new, clean)[1]) != delta.new:
        delta = Delta(None, value, starts=delta.starts)
    return Addition(path, entry and clean(entry), delta)


def cleaned_part(part: Any, clean: Callable[[str], str]) -> Any:
    """A copy in which every string, however deeply nested, has gone through `clean`."""
    match part:
        case str():
            return clean(part)
        case Mapping():
            return {cleaned_part(k, clean): cleaned_part(v, clean) for k, v in part.items()}
        case tuple() | list():
            rebuild = getattr(part, "_make", type(part))
            return rebuild(cleaned_part(item, clean) for item in part)
    return part


def cleaned_sides(
    old: bytes | None, new: bytes | None, clean: Callable[[str], str]
) -> tuple[bytes | None, bytes | None]:
    """Both sides without their secrets, also those that a view would find by decoding them.

    If there is a secret, the decoded text takes the place of an archive or a source map.
    """
    shown = (old and decoded(old)[0], new and decoded(new)[0])
    cleaned = (_cleaned_side(shown[0], clean), _cleaned_side(shown[1], clean))
    return (old, new) if cleaned == shown else cleaned


def _cleaned_side(side: bytes | None, clean: Callable[[str], str]) -> bytes | None:
    if not side or is_image(side):
        return side
    text = decode(side)
    return side if (cleaned := clean(text)) == text else cleaned.encode(errors="surrogateescape")


def _unquoted(finding: Finding) -> Finding:
    summary = RULES[finding.rule].summary.removesuffix(".")
    if finding.rule == "baseline-missing":  # Its sentence quotes nothing.
        return finding._replace(delta=None)
    return _reworded(finding, summary[0].lower() + summary[1:])._replace(delta=None, details={})


def _reworded(finding: Finding, statement: str) -> Finding:
    if finding.exit_codes:
        statement += "; the exit code changed from {} to {}".format(*finding.exit_codes)
    about = finding.about._replace(words=f"baseline {finding.about.baseline}: ")
    return finding._replace(about=about, statement=statement)

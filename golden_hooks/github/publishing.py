"""Keep secrets out of what leaves the runner. It masks them only in the log and the summary."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Finding
from golden_hooks.report.verdict import Verdict
from golden_hooks.rules import RULES
from golden_hooks.secrets.redaction import Redactor
from golden_hooks.text import decode

# The rules whose message or diff can quote what a command printed in this job.
_QUOTING_RULES = (
    "baseline-drift",
    "baseline-damaged",
    "command-not-started",
    "command-timeout",
    "invariant-violated",
    "mask-widened",
)
_WITHHELD = "the output of commands is shown only in the job summary, where GitHub masks secrets"
_HIDDEN = "a difference lies in redacted text; the job summary shows it"


def redacted(verdict: Verdict, redactor: Redactor) -> Verdict:
    """For report files. Committed text loses only known values: a guess could hide a rewrite."""
    findings, notes = [], [*map(redactor.known_only, verdict.report.notes)]
    for finding in verdict.report.findings:
        if finding.rule in _QUOTING_RULES:
            finding = finding._replace(details=redactor.value(dict(finding.details)))
        clean = _cleaned(
            finding, redactor.text if finding.rule in _QUOTING_RULES else redactor.known_only
        )
        if clean.delta and clean.delta is not finding.delta and clean.delta.old == clean.delta.new:
            clean = clean._replace(delta=None)
            notes.append(f"in {finding.path}, {_HIDDEN}")
        findings.append(clean)
    return verdict._replace(
        report=verdict.report._replace(findings=tuple(findings), notes=tuple(notes)),
        headline=verdict.headline and redactor.text(verdict.headline),
        keys=redactor.value(dict(verdict.keys)),
    )


def without_fresh_output(verdict: Verdict) -> Verdict:
    """For the comment, which is mailed out. No redaction knows all of a job's secrets."""
    report = verdict.report
    if not any(finding.rule in _QUOTING_RULES for finding in report.findings):
        return verdict
    findings = tuple(_unquoted(it) if it.rule in _QUOTING_RULES else it for it in report.findings)
    notes = (*report.notes, _WITHHELD)
    return verdict._replace(report=report._replace(findings=findings, notes=notes))


def _unquoted(finding: Finding) -> Finding:
    summary = RULES[finding.rule].summary
    gist = summary[0].lower() + summary[1:].removesuffix(".")
    if finding.exit_codes:
        gist += "; the exit code changed from {} to {}".format(*finding.exit_codes)
    message = f"baseline {finding.baseline}: {gist}"
    return finding._replace(message=message, gist=gist, delta=None, details={})


def _cleaned(finding: Finding, clean: Callable[[str], str]) -> Finding:
    texts = ("message", "gist", "happened", "hint", "reason")
    fields: dict[str, Any] = {key: clean(text) for key in texts if (text := getattr(finding, key))}
    if delta := finding.delta:
        # Whole sides, because the part of a secret that a diff shows is not recognised.
        old, new = (
            side and clean(decode(side)).encode(errors="surrogateescape")
            for side in (delta.old, delta.new)
        )
        if (old, new) != (delta.old, delta.new):
            fields["delta"] = Delta(old, new, explained=delta.explained, starts=delta.starts)
    return finding._replace(**fields)

"""`--format json`: one object, with every finding."""

from __future__ import annotations

import json
from collections.abc import Callable

from golden_hooks.findings import Finding
from golden_hooks.report.digest.callouts import callouts
from golden_hooks.report.verdict import Verdict
from golden_hooks.report.views.table import plain_diff, view_of

VERSION = 1
_KEYS = ("rule", "severity", "path", "line", "end_line", "message", "hint")


def render(verdict: Verdict, diff: Callable[[Finding], str | None] = plain_diff) -> str:
    """`diff` gives each finding's diff, for a command that shows more than the excerpt."""
    report = verdict.report
    body = {
        "version": VERSION,
        "ok": verdict.ok,
        "checked": dict(report.checked),
        "findings": [_finding(finding, diff(finding)) for finding in report.findings],
        "notes": report.notes,
    }
    return dumps(body | {key: value for key, value in verdict.keys.items() if key not in body})


def dumps(value: object) -> str:
    """Valid JSON that is harmless in a terminal and in a workflow log.

    JSON has no NaN or Infinity, though Python reads them from a file. They are written as strings.
    """
    try:
        text = json.dumps(value, allow_nan=False)
    except ValueError:
        text = json.dumps(json.loads(json.dumps(value), parse_constant=str))
    return text.replace("##[", "##\\u005b") + "\n"  # `##[` opens a workflow command.


def _finding(finding: Finding, diff: str | None) -> dict[str, object]:
    body = {key: getattr(finding, key) for key in _KEYS} | {"diff": diff}
    optional: dict[str, object] = {"baseline": finding.about.baseline, "entry": finding.entry}
    optional |= finding.journal._asdict()
    if justification := finding.justification:
        optional |= {
            "reason": justification.reason,
            "evidence": justification.evidence,
            "bound": justification.bound or None,
            "agents": justification.agents or None,
        }
    body |= {key: value for key, value in optional.items() if value is not None}
    if finding.exit_codes:
        body["expected_exit"], body["actual_exit"] = finding.exit_codes
    if remarks := callouts(finding):
        body["callouts"] = remarks
    if finding.delta and (said := view_of(finding.path, finding.delta).summary):
        body["change"] = "; ".join(said)
    return body | {key: value for key, value in finding.details.items() if key not in body}

"""`--format json`: one object, with every finding."""

from __future__ import annotations

import json

from golden_hooks.findings import Finding
from golden_hooks.report.digest.callouts import callouts
from golden_hooks.report.verdict import Verdict

VERSION = 1
_KEYS = ("rule", "severity", "path", "line", "end_line", "message", "hint", "diff")


def render(verdict: Verdict) -> str:
    report = verdict.report
    body = {
        "version": VERSION,
        "ok": verdict.ok,
        "checked": dict(report.checked),
        "findings": [_finding(finding) for finding in report.findings],
        "notes": report.notes,
    }
    return dumps(body | {key: value for key, value in verdict.keys.items() if key not in body})


def dumps(value: object) -> str:
    """JSON that is harmless in a terminal and in a workflow log, where `##[` opens a command."""
    return json.dumps(value).replace("##[", "##\\u005b") + "\n"


def _finding(finding: Finding) -> dict[str, object]:
    body = {key: getattr(finding, key) for key in _KEYS}
    if finding.reason is not None:
        body["reason"] = finding.reason
    if remarks := callouts(finding):
        body["callouts"] = remarks
    return body | {key: value for key, value in finding.details.items() if key not in body}

"""`--format json`: one object, with every finding and entry."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping

from golden_hooks.findings import Finding
from golden_hooks.report.digest.callouts import callouts
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.overview import digest
from golden_hooks.report.digest.parts import Part, finding_id
from golden_hooks.report.verdict import Verdict
from golden_hooks.report.views.table import plain_diff
from golden_hooks.report.views.view import View

VERSION = 1
_KEYS = ("rule", "severity", "path", "line", "end_line", "message", "hint")


def render(verdict: Verdict, diff: Callable[[Finding], str | None] = plain_diff) -> str:
    """`diff` gives each finding's diff, for a command that shows more than the excerpt."""
    report = verdict.report
    entries = digest(verdict.as_reported).entries
    views = {id(part.finding): part.view for entry in entries for part in entry.parts}
    numbers = {id(finding): number for number, finding in enumerate(report.findings)}
    body = {
        "version": VERSION,
        "ok": verdict.ok,
        "checked": dict(report.checked),
        "findings": [_finding(f, diff(f), views.get(id(f))) for f in report.findings],
        "entries": [_entry(entry, numbers) for entry in entries],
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


def _entry(entry: DigestEntry, numbers: Mapping[int, int]) -> dict[str, object]:
    pattern = (entry.kind.name if entry.kind else "edit") if entry.is_pattern else None
    parts = [{"finding": numbers[id(part.finding)], "hunks": _hunks(part)} for part in entry.parts]
    body: dict[str, object] = {"id": entry.id, "pattern": pattern}
    body |= {"summary": entry.headline, "parts": parts}
    return body | {"noise_if": entry.kind.noise} if entry.kind else body


def _hunks(part: Part) -> list[tuple[int, int, int, int]]:
    """The first line and the number of lines of each hunk, before the change and after it."""
    old, new = part.delta.starts if part.delta else (1, 1)
    return [(a + old, b - a, c + new, d - c) for a, b, c, d in part.hunks]


def _finding(finding: Finding, diff: str | None, view: View | None) -> dict[str, object]:
    body = {key: getattr(finding, key) for key in _KEYS} | {"diff": diff}
    body["id"] = finding_id(finding)
    optional: dict[str, object] = {"baseline": finding.about.baseline, "entry": finding.entry}
    optional |= finding.journal._asdict()
    if justification := finding.justification:
        optional |= {
            "reason": justification.reason,
            "evidence": justification.evidence,
            "bound": justification.bound or None,
            "agents": justification.agents or None,
            "requesters": justification.requesters or None,
        }
    body |= {key: value for key, value in optional.items() if value is not None}
    if finding.exit_codes:
        body["expected_exit"], body["actual_exit"] = finding.exit_codes
    if remarks := callouts(finding):
        body["callouts"] = remarks
    if view and (said := view.summary):
        body["change"] = "; ".join(said)
    return body | {key: value for key, value in finding.details.items() if key not in body}

"""`--format gitlab`: a Code Quality report."""

from __future__ import annotations

from golden_hooks.common.text import visible
from golden_hooks.report.formats.json import dumps
from golden_hooks.report.records import records
from golden_hooks.report.verdict import Verdict

_SEVERITIES = {"error": "major", "warning": "minor", "notice": "info"}


def render(verdict: Verdict) -> str:
    return dumps(
        [
            {
                "description": record.summary,
                "check_name": record.finding.rule,
                "fingerprint": record.fingerprint,
                "severity": _SEVERITIES[record.finding.severity],
                "location": {
                    "path": visible(record.path),
                    "lines": {"begin": record.finding.line or 1},
                },
            }
            for record in records(verdict)
        ]
    )

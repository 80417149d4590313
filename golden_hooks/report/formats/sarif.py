"""`--format sarif`: SARIF 2.1.0, with the keys that GitHub's code scanning asks for."""

from __future__ import annotations

import os
import re
from itertools import islice
from urllib.parse import quote

from golden_hooks import __version__
from golden_hooks.common.text import visible
from golden_hooks.report.formats.json import dumps
from golden_hooks.report.formats.markdown_text import fenced, prose
from golden_hooks.report.records import ToolRecord, records
from golden_hooks.report.verdict import Verdict
from golden_hooks.report.views.table import plain_diff
from golden_hooks.rules import RULES, Rule

RESULT_LIMIT = 25_000
"""GitHub refuses a run with more results. The most severe come first, so the verdict is kept."""
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {"error": "error", "warning": "warning", "notice": "note"}


def render(verdict: Verdict) -> str:
    remaining = records(verdict)
    found = list(islice(remaining, RESULT_LIMIT))
    notes = list(verdict.report.notes)
    if next(remaining, None):
        notes.append(f"only the first {RESULT_LIMIT:,} findings are listed")
    rules = [_rule(RULES[name]) for name in sorted({record.finding.rule for record in found})]
    invocation = {
        "executionSuccessful": verdict.code < 2,
        "exitCode": verdict.code,
        "toolExecutionNotifications": [
            {"level": "note", "message": {"text": _literal(visible(note))}} for note in notes
        ],
    }
    run = {
        "tool": {"driver": {"name": "golden-hooks", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "results": [_result(record) for record in found],
        "properties": {"checked": dict(verdict.report.checked)},
    }
    return dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, object]:
    where = f"The cause and the fix are under {rule.id} in golden-hooks' docs/rules.md."
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.id.replace("-", " ").capitalize()},
        "fullDescription": {"text": rule.summary},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "help": {"text": where},
    }


def _result(record: ToolRecord) -> dict[str, object]:
    finding = record.finding
    blocks = [block for block in (plain_diff(finding), finding.hint) if block]
    lines = [record.summary, *(line for block in blocks for line in block.split("\n"))]
    line = finding.line or 1
    place = {
        "artifactLocation": {"uri": quote(os.fsencode(record.path))},
        "region": {"startLine": line, "endLine": max(finding.end_line or line, line)},
    }
    markdown = "\n\n".join([f"{finding.severity}: {prose(record.summary)}", *map(fenced, blocks)])
    return {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        "message": {
            "text": _literal("\n".join(map(visible, lines))),
            "markdown": _braced(markdown),
        },
        "locations": [{"physicalLocation": place}],
        # GitHub matches alerts across runs by primaryLocationLineHash alone.
        "partialFingerprints": dict.fromkeys(
            ("goldenHooks/v1", "primaryLocationLineHash"), record.fingerprint
        ),
    }


def _literal(text: str) -> str:
    """Escape SARIF's plain text, in which `[words](address)` would be a link."""
    return _braced(re.sub(r"([\\\[\]])", r"\\\1", text) if "](" in text else text)


def _braced(text: str) -> str:
    """Double the braces, because SARIF reads `{0}` as a placeholder."""
    return text.replace("{", "{{").replace("}", "}}")

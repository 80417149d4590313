"""What the `rewind` commands share for printing and prompting.

All stored text is redacted again before it is printed, because older ledgers hold credentials.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterable, Iterator

from golden_hooks.cli.console import show
from golden_hooks.common.text import decode, visible
from golden_hooks.report.styled import Line, Span
from golden_hooks.rewind.incidents import Fields, Incident, RecoveryAttempt, string
from golden_hooks.rewind.output import one_line
from golden_hooks.secrets.redaction import redact, redact_value

STANDINGS = {
    "VERIFIED": ("VERIFIED: its command passed here", "ok"),
    "FAILED": ("FAILED: its command failed here", "error"),
    "EXTERNAL": ("EXTERNAL: imported, said to have passed elsewhere, not run here", "warning"),
    "FAILED_ELSEWHERE": ("FAILED ELSEWHERE: imported, not run here", "warning"),
    "CLAIMED": ("CLAIMED: said to be fixed, not proven", "warning"),
    "PROPOSED": ("PROPOSED: not proven", "notice"),
}
_STATUS_STYLES = {"RECOVERED": "ok", "REGRESSED": "error", "OPEN": "warning"}


def span(text: str, style: str = "") -> Span:
    """A piece of styled output, redacted and with its control characters made visible."""
    return visible(redact(text)), style


def brief(text: str, width: int = 100) -> str:
    """Redact text and then shorten it, since a truncated credential would not be recognised."""
    return one_line(redact(text), width)


def status(incident: Incident, width: int = 0) -> Span:
    return span(incident.status.ljust(width), _STATUS_STYLES.get(incident.status, "notice"))


def short_time(timestamp: object) -> str:
    return string(timestamp)[:19].replace("T", " ")


def error_summary(incident: Incident) -> str:
    said = (string(incident.diagnostic.get(key)) for key in ("errorType", "message"))
    output = incident.text("normalizedError") or incident.text("stderr")
    fallback = output.partition("\n")[0] or f"exit code {incident.record['exitCode']}"
    return ": ".join(filter(None, said)) or fallback


def approach(attempt: RecoveryAttempt) -> Iterator[tuple[str, str]]:
    """Yield a label and a text for the cause, change and command that the user reported."""
    said = zip(("cause", "change", "command"), attempt.approach, strict=True)
    return ((f"reported {label}", text) for label, text in said if text)


def if_elsewhere(attempt: RecoveryAttempt, incident: Incident) -> str:
    """Return " in FOLDER" for an attempt from another folder, where its command may not suit."""
    if attempt.folder == (incident.folder or "."):
        return ""
    return " in the project's root" if attempt.folder == "." else f" in {brief(attempt.folder)}"


def conflict(pair: Fields) -> str:
    """Describe where one approach passed, and where it failed."""
    return ", ".join(
        f"{result} in incident {pair[result]['incidentId']}, attempt {pair[result]['attemptId']}"
        for result in ("passed", "failed")
    )


def print_lines(args: argparse.Namespace, lines: Iterable[Line]) -> None:
    show(lines, colour=args.color)


def print_success(**fields: object) -> None:
    print_json({"status": "success", **redact_value(fields)})


def ask(question: str) -> str | None:
    """Prompt for one line, on stderr so that `--json` stays clean. None at the end of the input."""
    sys.stdout.flush()
    print(f"{question} ", end="", file=sys.stderr, flush=True)
    line = sys.stdin.buffer.readline() if sys.stdin else b""
    if not (line and sys.stdin.isatty()):
        print(file=sys.stderr)
    return decode(line).strip() if line else None


def confirm(question: str) -> bool:
    return (ask(f"{question} [y/N]") or "").lower() in ("y", "yes")


def print_json(value: object) -> None:
    """Print ASCII-only JSON, so that it cannot control a terminal or a workflow's runner."""
    written = json.dumps(value, indent=2).replace("\x7f", "\\u007f")
    print(written.replace("##[", "#\\u0023["))

"""Parse the error and its location from the output of a failed program."""

from __future__ import annotations

from typing import Any

from golden_hooks.rewind.diagnostics import go, node, python, rust
from golden_hooks.rewind.diagnostics.model import Diagnostic

LINES_AT_EACH_END = 5000
LINE_LENGTH = 1000
# A real stack trace, in either stream, takes precedence over text that resembles one.
_TIERS = (
    (python.traceback, rust.error, go.panic, node.stack),
    (python.pytest_failure, go.message, node.bare_error),
)


def diagnose(stderr: str, stdout: str) -> dict[str, Any] | None:
    """The diagnostic as the ledger stores it; None if there is no output."""
    streams = [_lines(stream.strip("\n")) for stream in (stderr, stdout) if stream.strip()]
    for tier in _TIERS:
        for lines in streams:
            for parse in tier:
                if found := parse(lines):
                    return found.to_json()
    if not streams:
        return None
    opening = (stderr.strip() or stdout.strip())[:LINE_LENGTH]
    return Diagnostic(None, None, opening.partition("\n")[0].strip(), opening[:300]).to_json()


def _lines(stream: str) -> list[str]:
    *first, rest = stream.split("\n", LINES_AT_EACH_END)
    last = rest.rsplit("\n", LINES_AT_EACH_END)[-LINES_AT_EACH_END:]
    return [line[:LINE_LENGTH].rstrip() for line in (*first, *last)]

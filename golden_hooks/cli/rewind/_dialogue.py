"""Prompt the user on stderr, so that stdout holds only the `--json` output."""

from __future__ import annotations

import sys

from golden_hooks.common.text import decode


def ask(question: str) -> str | None:
    """Prompt for one line. Returns None at the end of the input."""
    sys.stdout.flush()
    print(f"{question} ", end="", file=sys.stderr, flush=True)
    line = sys.stdin.buffer.readline() if sys.stdin else b""
    if not (line and sys.stdin.isatty()):
        print(file=sys.stderr)
    return decode(line).strip() if line else None


def confirm(question: str) -> bool:
    return (ask(f"{question} [y/N]") or "").lower() in ("y", "yes")

"""Questions to the user. They go to stderr, so that stdout stays what `--json` promises."""

from __future__ import annotations

import sys

from golden_hooks.text import decode


def ask(question: str) -> str | None:
    """None at the end of the input."""
    sys.stdout.flush()
    print(f"{question} ", end="", file=sys.stderr, flush=True)
    line = sys.stdin.buffer.readline() if sys.stdin else b""
    if not (line and sys.stdin.isatty()):
        print(file=sys.stderr)
    return decode(line).strip() if line else None


def confirm(question: str) -> bool:
    return (ask(f"{question} [y/N]") or "").lower() in ("y", "yes")

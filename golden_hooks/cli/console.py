"""Plain lines for the terminal. Nothing in them can act on it."""

from __future__ import annotations

import io
import sys

from golden_hooks.text import visible, visible_lines


def prepare_streams() -> None:
    """A terminal that lacks a character gets an escape instead of a crash."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def say(text: str = "", *, lines: bool = False) -> None:
    """Print to stdout. Line breaks in `text` are drawn, unless `lines` says they are ours."""
    print(visible_lines(text) if lines else visible(text))


def complain(text: str, *, lines: bool = False) -> None:
    """As `say`, to stderr."""
    sys.stdout.flush()
    print(visible_lines(text) if lines else visible(text), file=sys.stderr)

"""Print to the terminal, escaping control characters and GitHub workflow commands."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable

from golden_hooks.common import system
from golden_hooks.common.text import visible, visible_lines
from golden_hooks.report.styled import Line, coloured, plain
from golden_hooks.report.workflow import defused


def prepare_streams() -> None:
    """Make stdout and stderr escape characters that they cannot encode, instead of crashing."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would pipe text in a legacy code page, where git and CI runners read UTF-8.
            is_legacy = system.IS_WINDOWS and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if is_legacy else None, errors="backslashreplace")


def say(text: str = "", *, lines: bool = False) -> None:
    """Print to stdout. Line breaks in `text` are escaped unless `lines` is set."""
    print(for_log(visible_lines(text) if lines else visible(text)))


def complain(text: str, *, lines: bool = False) -> None:
    """Print to stderr, escaped in the same way as by `say`."""
    sys.stdout.flush()
    print(for_log(visible_lines(text) if lines else visible(text)), file=sys.stderr)


def show(lines: Iterable[Line], *, colour: bool = True) -> None:
    """Print styled lines to stdout, in colour if it is a terminal."""
    if colour and _wants_colour():
        sys.stdout.write(for_log(coloured(lines)))
    else:
        sys.stdout.write(for_log(plain(lines)))


def for_log(text: str) -> str:
    """Neutralise workflow commands on GitHub Actions, whose runner parses all that is printed."""
    return defused(text) if os.environ.get("GITHUB_ACTIONS") else text


def _wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if forced := os.environ.get("FORCE_COLOR"):
        return forced != "0"
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"

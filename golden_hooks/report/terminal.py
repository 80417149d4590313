"""Colour, for a terminal."""

from __future__ import annotations

from collections.abc import Iterable

from rich.color import ColorSystem
from rich.style import Style

from golden_hooks.report.styled import Line

_STYLES = {
    "": "none",
    "error": "bold red",
    "warning": "bold yellow",
    "notice": "bold cyan",
    "ok": "bold green",
    "strong": "bold",
    "faint": "dim",
    "callout": "yellow",
    "-": "red",
    "+": "green",
    "-word": "red reverse",
    "+word": "green reverse",
}


def coloured(lines: Iterable[Line]) -> str:
    """Styles are applied to each span directly, so no text is ever read as markup or wrapped."""
    styles = {name: Style.parse(definition) for name, definition in _STYLES.items()}
    return "".join(
        "".join(styles[name].render(text, color_system=ColorSystem.STANDARD) for text, name in line)
        + "\n"
        for line in lines
    )

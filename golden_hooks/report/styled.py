"""Lines of styled text, printed in colour on a terminal and plain anywhere else."""

from __future__ import annotations

from collections.abc import Iterable

Span = tuple[str, str]
"""Text that is safe to print, and the name of its style."""
Line = list[Span]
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


def plain(lines: Iterable[Line]) -> str:
    return "".join("".join(text for text, _ in line) + "\n" for line in lines)


def coloured(lines: Iterable[Line]) -> str:
    """Render with colour codes. Each span is styled directly, so no text is read as markup."""
    from rich.color import ColorSystem
    from rich.style import Style

    styles = {name: Style.parse(definition) for name, definition in _STYLES.items()}
    return "".join(
        "".join(styles[name].render(text, color_system=ColorSystem.STANDARD) for text, name in line)
        + "\n"
        for line in lines
    )

"""Lines of text with styles, which a terminal shows and a pipe drops."""

from __future__ import annotations

from collections.abc import Iterable

Span = tuple[str, str]
"""Text that is safe to print, and the name of its style."""
Line = list[Span]


def plain(lines: Iterable[Line]) -> str:
    return "".join("".join(text for text, _ in line) + "\n" for line in lines)

"""Write text from a repository into Markdown, so that it stays text."""

from __future__ import annotations

import re

from golden_hooks.common.text import visible, visible_lines
from golden_hooks.diff.excerpt import Row

# GitHub acts on mentions, references, addresses and emoji even behind a backslash, but never in
# a code span. So every word that is not plainly harmless goes into one.
_HARMLESS = re.compile(
    r"""[("']{0,2}(?!GH-\d)(?:\d+(?:[.,]\d+)+|[^\W_]+(?:['-][^\W_]+)*)%?[)"']{0,2}[,.;:!?]?""",
    re.IGNORECASE,
)
_PROSE = re.compile(
    r"(?P<opening>\(?)(?:`(?P<command>.{1,1000}?)`|(?P<mask>/.{1,1000}?/|'[^']{1,1000}?'))"
    r"(?P<closing>\)?[,.;:]?)(?!\S)|\S+"
)


def prose(text: str) -> str:
    """Escape text from a repository for use within a line of Markdown.

    A `command`, a /mask/ and a 'name with > in it' each become one code span, so that they can be
    copied as they stand.
    """
    parts = []
    for found in _PROSE.finditer(visible(text)):
        opening, command, mask, closing = found.group("opening", "command", "mask", "closing")
        if mask and all(map(_HARMLESS.fullmatch, found[0].split(" "))):
            parts.append(found[0])
        elif command or mask:
            parts.append(f"{opening}{code(command or mask)}{closing}")
        else:
            parts.append(found[0] if _HARMLESS.fullmatch(found[0]) else code(found[0]))
    return " ".join(parts)


def code(text: str) -> str:
    text = visible(text)
    ticks = "`" * (longest_ticks(text) + 1)
    pad = " " if ticks[1:] or text != text.strip(" ") else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max(longest_ticks(text) + 1, 3)
    return f"{fence}{language}\n{visible_lines(text)}\n{fence}"


def longest_ticks(text: str) -> int:
    # A pattern that opens with plain text is found at the speed of a scan.
    return max(map(len, re.findall("``*", text)), default=0)


def diff_line(row: Row) -> str:
    """A row with its sign first, because GitHub colours a line by its first character."""
    if not row.sign:
        return f"# {row.text.removeprefix(chr(92)).lstrip()}"
    return f"{row.sign} {row.numbers}{'│ ' if row.numbers else ''}{row.text}"

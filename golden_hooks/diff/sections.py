"""Name the section of a text in which a line stands."""

from __future__ import annotations

import re

from golden_hooks.common.text import clipped, decode

_REACH = 500
_WIDTH = 80
_HEADING = rb"#{1,6} \S|\[[\w. \"-]+\]\s*$|(?:--+|==+) \S|exports\[|(?:diff|commit) \S"


def section(lines: list[bytes], at: int, above: int) -> str | None:
    """The nearest heading, or named line with less indentation, if it is before line `above`."""
    depth = _indentation(lines[at]) if at < len(lines) else 0
    is_heading = re.compile(_HEADING).match
    for number in range(min(at, len(lines)) - 1, max(at - _REACH, 0) - 1, -1):
        line = lines[number][: 4 * _WIDTH]
        if is_heading(line) or (depth and _indentation(line) < depth and re.search(rb"\w", line)):
            return clipped(decode(line).strip(), _WIDTH) if number < above else None
    return None


def _indentation(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" \t"))

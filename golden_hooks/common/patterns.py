"""Compile a user's regular expression with `regex`, whose searches can be given a time limit."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

PATTERN_LIMIT = 2000
REPEAT_LIMIT = 100_000


def compiled(pattern: str) -> regex.Pattern[str]:
    """`^` and `$` match at every line. Raises ValueError if it is malformed or too large."""
    import regex

    if len(pattern) > PATTERN_LIMIT or _repeats(pattern) > REPEAT_LIMIT:
        raise ValueError("it is too large")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    # For a malformed pattern, `regex` raises many types besides its own error.
    except Exception as error:
        raise ValueError(str(error)) from error


def _repeats(pattern: str) -> int:
    """Estimate how far counted repeats expand. Compiling expands them, and has no timeout."""
    total = 0
    for token in re.findall(r"\\.|\)?\{\d+", pattern):
        if token[0] == ")":
            total = max(total, 1) * max(int(token[2:]), 1)
        elif token[0] == "{":
            total += int(token[1:])
    return total

"""Substitute `{input}` in a user's command line with a safely quoted path."""

from __future__ import annotations

import re

from golden_hooks.common import system
from golden_hooks.common.errors import UsageError

PLACEHOLDER = "{input}"
VARIABLE = "GOLDEN_INPUT"
# Matches a bare or simply quoted `{input}` as `word`, or else a shell construct in which added
# quotes would have no effect: an escape, quotes, backticks, a here-document or a comment.
_PIECE = re.compile(
    r"""(?P<word>(["']?)\{input\}\2)|\\.|'[^']*'?|"(?:[^"\\]|\\.)*"?|`[^`]*`?|<<.*|(?<!\S)#[^\n]*""",
    re.DOTALL,
)


def reads_stdin(command: str) -> bool:
    return PLACEHOLDER not in command and VARIABLE not in command


def filled(command: str, path: str, *, variable: bool = True) -> str:
    """Substitute the input's path. Raises UsageError if the shell could run part of it as code.

    `variable` says whether the command also gets the path in $GOLDEN_INPUT, which the error message
    then suggests.
    """
    quoted = system.quote_argument(path)
    is_nested = False

    def fill(piece: re.Match[str]) -> str:
        nonlocal is_nested
        if piece["word"] and not is_nested:
            return quoted
        # Quotes start afresh inside "$(...)", so from here on we cannot tell what is quoted.
        is_nested |= piece[0].startswith('"') and piece[0].count("$(") > piece[0].count(")")
        if PLACEHOLDER in piece[0] and quoted != path:
            other_way = f'use the variable "${VARIABLE}" there' if variable else "rename the file"
            raise UsageError(
                f"{PLACEHOLDER} is inside quotes, where {path} cannot be passed safely",
                f"move it out of them, or {other_way}",
            )
        return piece[0].replace(PLACEHOLDER, path)

    return _PIECE.sub(fill, command)

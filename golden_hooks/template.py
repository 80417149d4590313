"""Put an input's path into a command line."""

from __future__ import annotations

import re

from golden_hooks import system
from golden_hooks.errors import UsageError

PLACEHOLDER = "{input}"
VARIABLE = "GOLDEN_INPUT"
# Shell constructs. Inside any but the first, the quotes that we add would have no effect.
_PIECE = re.compile(
    r"""(?P<word>(["']?)\{input\}\2)|\\.|'[^']*'?|"(?:[^"\\]|\\.)*"?|`[^`]*`?|<<.*|(?<!\S)#[^\n]*""",
    re.DOTALL,
)


def reads_stdin(command: str) -> bool:
    return PLACEHOLDER not in command and VARIABLE not in command


def filled(command: str, path: str) -> str:
    """Substitute the input's path. Raises UsageError if the shell could run part of it as code."""
    quoted = system.quote_argument(path)

    def fill(piece: re.Match[str]) -> str:
        if piece["word"]:
            return quoted
        if PLACEHOLDER in piece[0] and quoted != path:
            raise UsageError(
                f"{PLACEHOLDER} is inside quotes, where {path} cannot be passed safely",
                f'move it out of them, or use the variable "${VARIABLE}" there',
            )
        return piece[0].replace(PLACEHOLDER, path)

    return _PIECE.sub(fill, command)

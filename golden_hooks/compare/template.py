"""Put an input's path into a command line."""

from __future__ import annotations

import re

from golden_hooks import system
from golden_hooks.errors import UsageError

PLACEHOLDER = "{input}"
VARIABLE = "GOLDEN_INPUT"
# What the shell reads as one piece. Inside any of them but the first, our quotes would not quote.
_PIECE = re.compile(
    r"""(?P<word>(["']?)\{input\}\2)|\\.|'[^']*'?|"(?:[^"\\]|\\.)*"?|`[^`]*`?|<<.*|(?<!\S)#[^\n]*""",
    re.DOTALL,
)


def reads_stdin(command: str) -> bool:
    return PLACEHOLDER not in command and VARIABLE not in command


def filled(command: str, path: str) -> str:
    """Raises UsageError where the shell would take a part of the path for code."""
    quoted = system.quote_argument(path)

    def fill(piece: re.Match[str]) -> str:
        if piece["word"]:
            return quoted
        if PLACEHOLDER in piece[0] and quoted != path:
            raise UsageError(
                f"{PLACEHOLDER} stands inside quotes, where {path} cannot be passed safely",
                f'move it out of them, or use the variable "${VARIABLE}" there',
            )
        return piece[0].replace(PLACEHOLDER, path)

    return _PIECE.sub(fill, command)

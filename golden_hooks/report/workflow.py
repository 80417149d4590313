"""Write GitHub workflow commands, and keep the runner from reading other text as one."""

from __future__ import annotations

import os
import re

MESSAGE_LIMIT = 4096
"""In UTF-16 units. The runner silently truncates a longer message."""
_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def command(name: str, message: str, **properties: str | int | None) -> str:
    pairs = ",".join(f"{k}={str(v).translate(_PROPERTY)}" for k, v in properties.items() if v)
    return f"::{name}{' ' if pairs else ''}{pairs}::{message.translate(_DATA)}\n"


def without_commands(text: str) -> str:
    """`text`, unaltered, between two lines that turn the runner's commands off and on."""
    token = os.urandom(16).hex()
    return f"::stop-commands::{token}\n{text}::{token}::\n"


def defused(text: str) -> str:
    """Escape whatever would start a command, for output that `without_commands` cannot wrap.

    The runner reads `::` after any indentation, and `##[` anywhere in a line.
    """
    return re.sub(r"(?m)^([^\S\n]*)::", r"\1\\x3a:", text).replace("##[", "##\\x5b")


def message_size(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2

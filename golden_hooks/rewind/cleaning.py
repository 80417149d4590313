"""Turn a command's output into the text that is stored."""

from __future__ import annotations

import re

from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.values import units

_ESCAPES = (
    r"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)",
    r"\x1b[P^_][^\x1b]*(?:\x1b\\|\x07)",
    r"\x1b\[[0-9;?]*[ -/]*[@-~]",
    r"\x1b[@-Z\\-_]",
    r"\x1b",
)
_SNIPPET_HEAD, _SNIPPET_TAIL = 65536, 16384


def clean(text: str) -> str:
    """Without terminal escapes and control characters, and with LF for every line end."""
    if "\x1b" in text:
        for pattern in _ESCAPES:
            text = re.sub(pattern, "", text)
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]", "", with_lf(text))


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def snippet(text: str, head: int = _SNIPPET_HEAD, tail: int = _SNIPPET_TAIL) -> str:
    """A long text's two ends. Lengths count UTF-16 code units, as the format does."""
    coded = units(text)
    omitted = len(coded) // 2 - head - tail
    if omitted <= 0:
        return text
    ends = (coded[: 2 * head], coded[-2 * tail :])
    first, last = (end.decode("utf-16-be", "replace") for end in ends)
    return f"{first}\n... [{omitted} bytes omitted; full output SHA-256: {sha(text)}] ...\n{last}"


def one_line(text: str, width: int) -> str:
    line = " ".join(text.split(maxsplit=width)[:width])
    return line if len(line) <= width else f"{line[: width - 3]}..."

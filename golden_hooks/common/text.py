"""Turn bytes into text, and make text from a repository safe to show and to paste."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence

# Controls, line separators, invisible and direction-changing marks, and undecodable bytes.
_UNSAFE = (
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069"
    "\ufeff\ufffe\uffff\ud800-\udfff]"
)
_SHORT_ESCAPES = {"\n": "\\n", "\r": "\\r"}


def decode(data: bytes) -> str:
    """Decode UTF-8 without loss. Invalid bytes become surrogates, which `visible` escapes."""
    return data.decode("utf-8", "surrogateescape")


def file_text(data: bytes, errors: str = "strict") -> str:
    """Decode a file that a person may have saved: UTF-8 with or without a BOM, UTF-16 or UTF-32."""
    if data[:2].isascii() and b"\0" not in data[:2]:  # The usual case, without importing json.
        return data.decode("utf-8", errors)
    from json import detect_encoding

    return data.decode(detect_encoding(data), errors)


def path_to_utf8(path: str) -> str:
    """Convert a path or an argument from the locale's encoding to UTF-8, which stored files use."""
    return decode(os.fsencode(path))


def path_from_utf8(text: str) -> str:
    """Convert a path from a stored file to the locale's encoding."""
    return os.fsdecode(text.encode("utf-8", "surrogateescape"))


def visible(text: str) -> str:
    """Escape line breaks, control characters and invisible marks, so that text is safe to print."""
    return text if text.isprintable() else re.sub(_UNSAFE, _escape, text)


def is_blank(text: str) -> bool:
    """Whether nothing in it can be seen."""
    return not any(character.isprintable() and not character.isspace() for character in text)


def visible_lines(text: str) -> str:
    """As `visible`, but keep the line breaks."""
    return "\n".join(map(visible, text.split("\n")))


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code - 0xDC00:02x}"
    return _SHORT_ESCAPES.get(match[0]) or (f"\\x{code:02x}" if code < 0x80 else f"\\u{code:04x}")


def shell_word(word: str) -> str:
    """Quote `word` for a POSIX shell, using only printable characters."""
    if word.isprintable():  # A no-break space is not: browsers copy it as a plain one.
        # Break up `##[`, which a GitHub runner takes for a command anywhere in its log.
        return shlex.quote(word).replace("##[", "##''[")
    octal = "".join(
        chr(byte) if bytes([byte]).isalnum() or byte in b"./_" else f"\\{byte:03o}"
        for byte in os.fsencode(word)
    )
    return f"\"$(printf '{octal}')\""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(items: Sequence[str], separator: str = ", ", *, limit: int = 3) -> str:
    """Join the first few items, as in "a, b, c and 4 more"."""
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return separator.join(items[:limit]) + more


def clipped(text: str, limit: int) -> str:
    """Shorten text to `limit` characters, ending it with `…` if anything was cut."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def did_you_mean(
    word: str, known: Iterable[str], otherwise: str, *, aliases: Mapping[str, str] | None = None
) -> str:
    """Suggest the known name that is closest to `word`, or return `otherwise` if none is close.

    If one of `aliases` is closest, the name that it maps to is suggested.
    """
    from difflib import get_close_matches  # Only needed for an error message.

    meant = {name: name for name in known} | dict(aliases or {})
    close = get_close_matches(word, meant, n=1)
    return f"did you mean '{meant[close[0]]}'?" if close else otherwise

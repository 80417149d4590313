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
    """Bytes as text, with nothing lost: `visible` later draws the bad ones."""
    return data.decode("utf-8", "surrogateescape")


def file_text(data: bytes, errors: str = "strict") -> str:
    """The text of a file that a person may have saved, with a BOM or as UTF-16 too."""
    if data[:2].isascii() and b"\0" not in data[:2]:  # Most files, which need not import json.
        return data.decode("utf-8", errors)
    from json import detect_encoding

    return data.decode(detect_encoding(data), errors)


def path_to_utf8(path: str) -> str:
    """A path or an argument as a UTF-8 locale reads it, which is how stored files spell it."""
    return decode(os.fsencode(path))


def path_from_utf8(text: str) -> str:
    """A stored path as this locale reads the same bytes."""
    return os.fsdecode(text.encode("utf-8", "surrogateescape"))


def visible(text: str) -> str:
    """One line in which nothing can act on a terminal or hide from the reader."""
    return text if text.isprintable() else re.sub(_UNSAFE, _escape, text)


def visible_lines(text: str) -> str:
    """As `visible`, but line breaks stay."""
    return "\n".join(map(visible, text.split("\n")))


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code - 0xDC00:02x}"
    return _SHORT_ESCAPES.get(match[0]) or (f"\\x{code:02x}" if code < 0x80 else f"\\u{code:04x}")


def shell_word(word: str) -> str:
    """One printable word that a POSIX shell reads back as exactly `word`."""
    if visible(word) == word and "\t" not in word:
        # Split, because a GitHub runner obeys `##[` anywhere in a line of its log.
        return shlex.quote(word).replace("##[", "##''[")
    octal = "".join(
        chr(byte) if bytes([byte]).isalnum() or byte in b"./_" else f"\\{byte:03o}"
        for byte in os.fsencode(word)
    )
    return f"\"$(printf '{octal}')\""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(items: Sequence[str], separator: str = ", ", *, limit: int = 3) -> str:
    """The first few of many, for a sentence that stays one line."""
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return separator.join(items[:limit]) + more


def clipped(text: str, limit: int) -> str:
    """At most `limit` characters, the last of them `…` if some were cut."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def did_you_mean(
    word: str, known: Iterable[str], otherwise: str, *, aliases: Mapping[str, str] | None = None
) -> str:
    """The fix for an unknown name: the nearest known one, or what the nearest alias stands for."""
    from difflib import get_close_matches

    meant = {name: name for name in known} | dict(aliases or {})
    close = get_close_matches(word, meant, n=1)
    return f"did you mean '{meant[close[0]]}'?" if close else otherwise

"""Recognise and name the differences that are hard to see in a diff."""

from __future__ import annotations

from codecs import BOM_UTF8
from typing import Literal

InvisibleKind = Literal["bom", "line ends", "final newline", "whitespace"]
_WHITE_SPACE = b" \t\r\n"
_OPENING = 4096


def same_but_for_white_space(old: bytes, new: bytes) -> bool:
    was = old[:_OPENING].translate(None, _WHITE_SPACE)
    now = new[:_OPENING].translate(None, _WHITE_SPACE)
    if not (was.startswith(now) or now.startswith(was)):
        return False  # The rest of a long text need not be read.
    return old.translate(None, _WHITE_SPACE) == new.translate(None, _WHITE_SPACE)


def invisible_kind(old: bytes, new: bytes) -> InvisibleKind | None:
    """What differs, if nothing else does. None for equal bytes and for a visible difference."""
    if old == new:
        return None
    if old.removeprefix(BOM_UTF8) == new.removeprefix(BOM_UTF8):
        return "bom"
    if not same_but_for_white_space(old, new):
        return None
    if old.replace(b"\r\n", b"\n") == new.replace(b"\r\n", b"\n"):
        return "line ends"
    return "final newline" if old.rstrip(b"\r\n") == new.rstrip(b"\r\n") else "whitespace"


def invisible_difference(old: bytes, new: bytes) -> str | None:
    """`invisible_kind` as a clause for a message."""
    how = "added" if len(new) > len(old) else "removed"
    match invisible_kind(old, new):
        case "bom":
            return f"only a byte order mark (BOM) was {how}"
        case "line ends":
            return f"only line ends differ ({_line_ends(old)} became {_line_ends(new)})"
        case "final newline":
            return f"only a final newline was {how}"
        case "whitespace":
            return "only whitespace differs"
    return None


def _line_ends(data: bytes) -> str:
    crlf = data.count(b"\r\n")
    return "LF" if not crlf else "CRLF" if crlf == data.count(b"\n") else "mixed CRLF and LF"

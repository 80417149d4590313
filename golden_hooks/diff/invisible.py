"""Recognise differences that are hard to see: white space, line ends and look-alike letters."""

from __future__ import annotations

import unicodedata
from codecs import BOM_UTF8
from typing import Literal

InvisibleKind = Literal["bom", "line ends", "final newline", "whitespace"]
_WHITE_SPACE = b" \t\r\n"
_ONLY_WORDS = bytes(c if c > 127 or chr(c).isalnum() or c == 95 else 32 for c in range(256))
"""Turns every ASCII sign but the underscore into a blank."""
_OPENING = 4096
_WORD_LIMIT = 200
# Cyrillic, Greek and other signs that common fonts draw as these ASCII ones.
_TWINS = {
    "aceopxy": "\u0430\u0441\u0435\u043e\u0440\u0445\u0443",
    "ijsdhqw": "\u0456\u0458\u0455\u0501\u04bb\u051b\u051d",
    "ABCEHKMO": "\u0410\u0412\u0421\u0415\u041d\u041a\u041c\u041e",
    "PTXYIJS": "\u0420\u0422\u0425\u0423\u0406\u0408\u0405",
    "ABEZHIK": "\u0391\u0392\u0395\u0396\u0397\u0399\u039a",
    "MNOPTYX": "\u039c\u039d\u039f\u03a1\u03a4\u03a5\u03a7",
    "aiopuvgo": "\u03b1\u03b9\u03bf\u03c1\u03c5\u03bd\u0261\u0585",
    "----''/:": "\u2010\u2012\u2013\u2212\u2019\u02bc\u2215\u2236",
}
_TO_ASCII = str.maketrans("".join(_TWINS.values()), "".join(_TWINS))


def same_but_for_white_space(old: bytes, new: bytes) -> bool:
    """Whether two texts have the same words and signs. To join or split a word changes it."""
    was = old[:_OPENING].translate(None, _WHITE_SPACE)
    now = new[:_OPENING].translate(None, _WHITE_SPACE)
    if not (was.startswith(now) or now.startswith(was)):
        return False  # The rest of a long text need not be read.
    if old.translate(None, _WHITE_SPACE) != new.translate(None, _WHITE_SPACE):
        return False
    return old.translate(_ONLY_WORDS).split() == new.translate(_ONLY_WORDS).split()


def invisible_kind(old: bytes, new: bytes) -> InvisibleKind | None:
    """The kind of an invisible difference; None if the bytes are equal or differ visibly."""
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
    """Describe an invisible difference, as in `only a final newline was added`."""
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


def look_alike(one: str, other: str) -> bool:
    """Whether two texts look the same on screen, as a Latin and a Cyrillic `a` do."""
    return _outline(one) == _outline(other)


def told_apart(one: str, other: str) -> tuple[str, str]:
    """Return both words, with look-alike letters written as escapes so that the change shows."""
    if one.isascii() and other.isascii():
        return one, other
    if len(one) != len(other) or len(one) > _WORD_LIMIT:
        return (_spelt(one), _spelt(other)) if look_alike(one, other) else (one, other)
    # No table is complete, but a word that has come to mix alphabets is suspect in any case.
    mixed = _is_mixed(one) != _is_mixed(other)
    if not mixed and not look_alike(one, other):
        return one, other
    pairs = [(a, b) if a == b else (_spelt(a), _spelt(b)) for a, b in zip(one, other, strict=True)]
    return "".join(a for a, _ in pairs), "".join(b for _, b in pairs)


def escaped(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def _outline(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKD", text).translate(_TO_ASCII)


def _is_mixed(word: str) -> bool:
    """Whether a word mixes alphabets.

    Only letters with a case count, because Japanese, for one, mixes scripts in ordinary words.
    """
    scripts = {unicodedata.name(c, "").partition(" ")[0] for c in word if c.lower() != c.upper()}
    return word.isidentifier() and len(scripts) > 1


def _spelt(text: str) -> str:
    return "".join(c if c.isascii() or not c.isprintable() else escaped(c) for c in text)

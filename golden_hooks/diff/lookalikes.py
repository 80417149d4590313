"""Tell apart texts that differ and look the same, such as a Latin and a Cyrillic `a`."""

from __future__ import annotations

import unicodedata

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


def look_alike(one: str, other: str) -> bool:
    return _outline(one) == _outline(other)


def told_apart(one: str, other: str) -> tuple[str, str]:
    """Two changed words, with escapes for the letters in which they only seem to agree."""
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
    """Of letters that have a case: Japanese, for one, mixes scripts as a matter of course."""
    scripts = {unicodedata.name(c, "").partition(" ")[0] for c in word if c.lower() != c.upper()}
    return word.isidentifier() and len(scripts) > 1


def _spelt(text: str) -> str:
    return "".join(c if c.isascii() or not c.isprintable() else escaped(c) for c in text)

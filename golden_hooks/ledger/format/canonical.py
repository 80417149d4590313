"""JSON exactly as JavaScript writes it: canonical for hashing, indented for record files."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from json.encoder import encode_basestring
from typing import Any

import orjson

from golden_hooks.ledger.format.values import text, units, utf8

_SURROGATE = re.compile("[\ud800-\udfff]")
_ARRAY_INDEX = re.compile(r"0|[1-9][0-9]{0,9}")
_SORTED = orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER
# To find a float quickly: once digits and signs are deleted, delimiters become `,` and `e` becomes
# `.`, every float reads `,.,` or `,..,`.
_FOLD = bytes.maketrans(b":[]}e", b",,,,.")
_FOLDED_FLOAT = re.compile(rb",\.\.?,")
# Matches from a character beyond U+FFFF to the end of its string, and captures the colon after it
# if the string is a key.
_AFTER_ASTRAL = re.compile(rb'[\xf0-\xf4](?:[^"\\]++|\\.)*+"(:?)')
_KeyOrder = Callable[[Mapping[str, Any]], Iterable[str]]


def sha(data: str | bytes) -> str:
    return hashlib.sha256(utf8(data) if isinstance(data, str) else data).hexdigest()


def canonical(value: object) -> str:
    """Serialise without white space, and with keys sorted by UTF-16 code units.

    Raises ValueError for NaN or an infinity.
    """
    return _serialise(value, lambda keys: sorted(keys, key=units), "")


def canonical_bytes(value: Mapping[str, Any]) -> bytes:
    """`canonical` in UTF-8, by the fast path where that is safe."""
    written = quick_canonical(value)
    # orjson writes NaN and the infinities as null.
    return written if written and orjson.loads(written) == value else canonical(value).encode()


def quick_canonical(value: object) -> bytes | None:
    """The canonical form of a parsed object, if orjson is certain to get it right.

    orjson writes what JavaScript writes, except for floats, integers past 2**53, lone surrogates
    and the order of keys beyond U+FFFF.
    """
    try:
        written = orjson.dumps(value, option=_SORTED)
    except orjson.JSONEncodeError:
        return None
    folded = written.translate(_FOLD, b"0123456789+-")
    if _FOLDED_FLOAT.search(folded) or not isinstance(value, dict):
        return None
    # UTF-16 and UTF-8 disagree only on U+E000..U+FFFF against a character beyond them.
    is_ambiguous = (0xEE in written or 0xEF in written) and b":" in _AFTER_ASTRAL.findall(written)
    return None if is_ambiguous else written


def stringify(value: object, *, indent: bool = False) -> str:
    """`JSON.stringify`: keys stay in their order, except that array indices go first."""
    return _serialise(value, _property_order, "\n" if indent else "")


def _serialise(value: object, order: _KeyOrder, newline: str) -> str:
    parts: list[str] = []
    _write(value, parts.append, order, newline)
    written = "".join(parts)
    if written.isascii() or not _SURROGATE.search(written):
        return written
    # JavaScript treats two adjacent surrogates as one character; Python does not.
    paired = units(written).decode("utf-16-be", "surrogatepass")
    return _SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", paired)


def _write(value: object, put: Callable[[str], None], order: _KeyOrder, newline: str) -> None:
    inner = newline and newline + "  "
    if isinstance(value, str):
        put(encode_basestring(value))
    elif value is None or isinstance(value, (int, float)):
        put(text(value))
    elif isinstance(value, (list, tuple)):
        for position, item in enumerate(value):
            put(("," if position else "[") + inner)
            _write(item, put, order, inner)
        put(newline + "]" if value else "[]")
    elif isinstance(value, Mapping):
        for position, key in enumerate(order(value)):
            put(f"{',' if position else '{'}{inner}{encode_basestring(key)}:{newline and ' '}")
            _write(value[key], put, order, inner)
        put(newline + "}" if value else "{}")
    else:
        raise TypeError(f"{type(value).__name__} is not a JSON value")


def _property_order(value: Mapping[str, Any]) -> Iterable[str]:
    indices = [key for key in value if _ARRAY_INDEX.fullmatch(key) and int(key) < 2**32 - 1]
    return dict.fromkeys([*sorted(indices, key=int), *value])

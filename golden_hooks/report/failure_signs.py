"""Recognise text that a failing program writes, such as a traceback or `NaN`."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

# Each pattern opens with plain text, which the regular expression engine finds at the speed of a
# scan. What must come before that text is therefore tested after it, by a lookbehind.
_TRACEBACKS = (
    rb"Traceback \(most recent call last\)",  # Python
    rb"goroutine \d+ \[running\]",  # Go
    rb"panicked at ",  # Rust
    rb"\tat [\w$./<>]{1,300}\(",  # JVM
    rb"   at [^\n]{1,300}(?:[^\W\d]:\d+:|:line )\d",  # JavaScript, .NET
    rb"\.rb:\d+:in [`']",  # Ruby
    rb"Stack trace:\r?\n#0 ",  # PHP
    rb"Segmentation fault",
)
_NAMED_BY_DIAGNOSTICS = (
    rb"(?:variable|value|reference|symbol|name|identifier|behaviou?r|method|function|type|label"
    rb"|constant|propert|attribute|field|key|local|global|export|import|macro|error)"
)
_ACCIDENTS = (
    # Errors that no program raises on purpose.
    rb"Cannot (?:read|set) propert(?:y|ies)",
    rb"is not a function",
    rb"'NoneType' object",
    rb"Null(?:Pointer|Reference)Exception(?!\()",
    rb"panic: runtime error",
    # Values that were printed before they were computed, awaited or formatted.
    rb"\[object (?:Object|Promise|Undefined|Null)\]",
    rb"Promise \{\}",
    rb"<(?:coroutine|generator) object",
    rb"object at 0x[0-9a-fA-F]{6,}",
    rb"Invalid Date",
    rb"%![a-zA-Z]?\((?:MISSING|EXTRA|NOVERB|BADINDEX|[\w.*\[\]]{1,80}=|<nil>)",  # Go's fmt
    rb"<no value>",  # Go's templates
    rb"NaN(?<![\w+/]NaN)(?<!Number\.NaN)(?=px|r?em|deg|ms|\b)",
    rb"nan(?<![\w+/]nan)(?![\w-])",
    rb"Infinity(?<!\wInfinity)\b(?! [A-Za-z])",
    rb"Inf(?<=[\s:=(\[][+-]Inf)\b",
    # Not as a type, in a comparison, or in a diagnostic such as "x is undefined".
    rb"undefined(?<![A-Za-z_]undefined)(?<!\| undefined)(?<!is undefined)(?<!== undefined)"
    rb"(?<!== [\"']undefined)(?=px|\b)(?! \|| %b)" % _NAMED_BY_DIAGNOSTICS,
)
# A whole value, as each tool writes it. Verify spells the empty string out.
_EMPTY = rb"\s*+(?:b?(?:\"\s*+\"|'\s*+')|(?:\xef\xbb\xbf)?(?:emptyString)?)\s*+"
_NOTHING = rb"(?:\xef\xbb\xbf)?\s*+(None|null|NULL|nil|<nil>|-?inf)\s*+"
_NODE = rb'"(?:type|kind)": '
_UNSET_FIELD = rb'(?m)": undefined,?(?=\r?$)'


class Sign(NamedTuple):
    """Why a value looks wrong."""

    words: str
    """They complete the sentence "The value ..."."""
    offset: int = 0
    """Where it stands in the value, in bytes."""
    line: int = 0
    """The line of that offset, counted from 0."""


def gained_traceback(old: bytes, new: bytes) -> bool:
    present = (sign for sign in _compiled(_TRACEBACKS) if sign.search(new))
    return any(len(sign.findall(new)) > len(sign.findall(old)) for sign in present)


def failure_sign(value: bytes, *, may_be_empty: bool = False) -> Sign | None:
    """The gravest sign that a value was recorded from a program that did not work."""
    empty, nothing = _compiled((_EMPTY, _NOTHING))
    if empty.fullmatch(value):
        return None if may_be_empty else Sign("is empty")
    if found := nothing.fullmatch(value):
        return Sign(f"is only `{found[1].decode()}`")
    for pattern in _compiled(_TRACEBACKS):
        if found := pattern.search(value):
            return _sign_at(found, "holds a traceback")
    searched = _without_unset_fields(value)
    for pattern in _compiled(_ACCIDENTS):
        if found := pattern.search(searched):
            return _sign_at(found, f"holds `{found[0].decode()}`")
    return None


def _without_unset_fields(value: bytes) -> bytes:
    """Blank out the optional fields of a syntax tree, and keep every offset.

    A tree has several nodes, each with its type. In any other object such a field is suspect.
    """
    node, unset = _compiled((_NODE, _UNSET_FIELD))
    if b'": undefined' not in value or len(node.findall(value)) < 2:
        return value
    return unset.sub(lambda found: b" " * len(found[0]), value)


def _sign_at(found: re.Match[bytes], words: str) -> Sign:
    return Sign(words, found.start(), found.string.count(b"\n", 0, found.start()))


@cache
def _compiled(patterns: tuple[bytes, ...]) -> list[re.Pattern[bytes]]:
    return list(map(re.compile, patterns))

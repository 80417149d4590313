"""nf-test's JSON files. Only an entry's `content` is compared, not its `meta` or `timestamp`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from golden_hooks.expectations.entries import LineCounter, distinct, utf8
from golden_hooks.expectations.model import ByteRange, Expectation, UnreadableFile

_KEY = re.compile(r'\s*+[{,]\s*+("(?:[^"\\]|\\.)*+")\s*+:\s*+')


class _Member(NamedTuple):
    key: str
    start: int
    """The offset of the comma or brace before it, with any white space before that."""
    value: ByteRange


def read(path: str, data: bytes) -> list[Expectation]:
    try:
        json.loads(utf8(data, 1))
    except (json.JSONDecodeError, RecursionError) as error:
        raise UnreadableFile(f"it is not valid JSON: {error}") from None
    return distinct(_entries(data))


def _entries(data: bytes) -> Iterator[Expectation]:
    text, lines = data.decode("latin-1"), LineCounter(data)  # One character for each byte.
    for entry in _members(text, 0):
        fields = list(_members(text, entry.value[0]))
        keys = sorted(field.key for field in fields if field.key not in ("meta", "timestamp"))
        if keys != ["content"]:
            raise UnreadableFile(f"line {lines.at(entry.value[0])} does not start an entry")
        span = next(field.value for field in fields if field.key == "content")
        value = data[slice(*span)].replace(b"\r\n", b"\n")
        last = value.rpartition(b"\n")[2]
        margin = last[: len(last) - len(last.lstrip())]
        extent = (entry.start, entry.value[1]) if entry.start else None
        value = value.replace(b"\n" + margin, b"\n")
        yield Expectation(entry.key, value, lines.at(span[0]), span, extent)


def _members(text: str, position: int) -> Iterator[_Member]:
    """The members of the JSON object at `position`, in a text that is known to be valid."""
    decoder = json.JSONDecoder()
    while key := _KEY.match(text, position):
        end = decoder.raw_decode(text, key.end())[1]
        yield _Member(json.loads(key[1].encode("latin-1")), position, (key.end(), end))
        position = end

"""Jest's and Vitest's `.snap` files.

Jest runs the file as JavaScript, where a later entry overrides an earlier one. So anything but
plain entries with distinct names makes it unreadable.
"""

from __future__ import annotations

import re

from golden_hooks.expectations.model import Expectation, UnreadableFile
from golden_hooks.text import decode

_HEADER = re.compile(rb"(?://[ -~]*+\r?\n)?")
_ENTRY = re.compile(
    rb"\s*+exports\[`((?:[^`\\$\r]++|\\[`\\$]|\$(?!\{))++)`\] = "
    rb"`((?:[^`\\$]++|\\[`\\$]|\$(?!\{))*+)`;",
)


def read(path: str, data: bytes) -> list[Expectation]:
    header = _HEADER.match(data)
    position, counted_to, line = header.end() if header else 0, 0, 1
    found: dict[str, Expectation] = {}
    while match := _ENTRY.match(data, position):
        name, value = decode(_unescaped(match[1])), _unescaped(match[2]).replace(b"\r\n", b"\n")
        if name in found:
            raise UnreadableFile(f"the name '{name}' is repeated")
        line += data.count(b"\n", counted_to, match.start(2))
        counted_to, position = match.start(2), match.end()
        padded = len(value) > 2 and value[0] == value[-1] == ord("\n")
        test, _, number = name.rpartition(" ")
        found[name] = Expectation(
            name,
            value[1:-1] if padded else value,
            line + padded,
            match.span(2),
            match.span(),
            *((test, int(number)) if number.isdecimal() else (None, 0)),
        )
    if data[position:].strip():
        raise UnreadableFile("it holds more than entries")
    return list(found.values())


def _unescaped(text: bytes) -> bytes:
    return re.sub(rb"\\(.)", rb"\1", text)

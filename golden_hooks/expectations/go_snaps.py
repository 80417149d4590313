"""go-snaps' `.snap` files.

go-snaps finds an entry by the first line that equals its `[name]`, even inside another entry's
value. A file with such a line in a value is therefore unreadable.
"""

from __future__ import annotations

import re

from golden_hooks.expectations.entries import Match, numbered, read_entries, utf8
from golden_hooks.expectations.model import Expectation, UnreadableFile

_ENTRY = re.compile(
    rb"(?:\r?\n|(?!))*+\[([^\r\n]+)\]\r?\n((?:(?!---\r?(?:\n|\Z))[^\n]*+\n|(?!))*+)---\r?(?:\n|\Z)"
)


def read(path: str, data: bytes) -> list[Expectation]:
    found = read_entries(data, 0, _ENTRY, _expectation)
    headings = {f"[{entry.name}]".encode() for entry in found}
    for entry in found:
        if not headings.isdisjoint(entry.value.split(b"\n")):
            raise UnreadableFile(f"the value at line {entry.line} holds the name of an entry")
    return found


def _expectation(match: Match, line: int) -> Expectation:
    name = utf8(match[1], line - 1)
    value = re.sub(rb"(?m)^/-/-/-/$", b"---", match[2].replace(b"\r\n", b"\n")[:-1])
    test, position = numbered(name, " - ") or (None, 0)
    return Expectation(name, value, line, match.span(2), match.span(), test, position)

"""Files that hold many named snapshots: Jest's, Vitest's and syrupy's.

Parsing is strict. Both tools let a later entry override an earlier one, and Jest runs its file
as JavaScript, so a file with anything unexpected in it is treated as plain text.
"""

from __future__ import annotations

import hashlib
import re
from typing import NamedTuple

from golden_hooks import layout
from golden_hooks.text import decode

Entries = dict[str, str]
"""Each entry's digest by its name. The file's header is the entry with the empty name."""

_JEST_HEADER = re.compile(rb"(?://[ -~]*+\r?\n)?")
_JEST_ENTRY = re.compile(
    rb"\s*+exports\[`((?:[^`\\$\r]++|\\[`\\$]|\$(?!\{))++)`\] = "
    rb"`((?:[^`\\$]++|\\.|\$(?!\{))*+)`;",
    re.DOTALL,
)
_SYRUPY_HEADER = re.compile(rb"(?:# serializer version: [ -~]*+\r?\n)?")
_SYRUPY_ENTRY = re.compile(
    rb"\s*+# name: ([^\r\n]++)\r?\n((?:(?!#|---)(?:[^\r\n]|\r(?!#|---))*+\n)*+)(?:# )?---"
    rb"(?=[\r\n]|\Z)"
)
_GRAMMARS = {
    ".snap": (_JEST_HEADER, _JEST_ENTRY, True),
    ".ambr": (_SYRUPY_HEADER, _SYRUPY_ENTRY, False),
}
"""By suffix: the header, an entry, and whether names have JavaScript's escapes."""


class Located(NamedTuple):
    """An entry: its lines [start, end), counted from 0, and the digest of its text."""

    start: int
    end: int
    digest: str


def may_have_entries(path: str) -> bool:
    """Whether the file is worth reading for entries, going by its path."""
    return _suffix(path) in _GRAMMARS and not layout.in_golden(path)


def same_format(path: str, other: str) -> bool:
    return _suffix(path) == _suffix(other)


def _suffix(path: str) -> str:
    return f".{path.rpartition('.')[2]}" if "." in path else ""


def parse_entries(path: str, data: bytes | None) -> Entries | None:
    located = locate_entries(path, data)
    return {name: entry.digest for name, entry in located.items()} if located else None


def locate_entries(path: str, data: bytes | None) -> dict[str, Located] | None:
    if data is None or not may_have_entries(path):
        return None
    header, entry, jest = _GRAMMARS[_suffix(path)]
    return _parse(data, header, entry, jest=jest)


def rewritten_entries(old: Entries, new: Entries) -> dict[str, tuple[str, str | None]]:
    return {name: (was, new.get(name)) for name, was in old.items() if new.get(name) != was}


def only_gains_entries(path: str, old: bytes | None, new: bytes | None) -> bool:
    before = parse_entries(path, old)
    after = before and parse_entries(path, new)
    return bool(before and after and before.items() < after.items())


def _parse(
    data: bytes, header: re.Pattern[bytes], entry: re.Pattern[bytes], *, jest: bool
) -> dict[str, Located] | None:
    opening = header.match(data)
    position = opening.end() if opening else 0
    line = data.count(b"\n", 0, position)
    entries = {"": Located(0, line, _digest(data[:position]))}
    while match := entry.match(data, position):
        # The name as the tool reads it, so that no other spelling can shadow an entry.
        name = decode(re.sub(rb"\\(.)", rb"\1", match[1]) if jest else match[1].strip())
        if name in entries:
            return None
        start = line + data.count(b"\n", position, match.start(1))
        line += data.count(b"\n", position, match.end())
        entries[name] = Located(start, line + 1, _digest(match[2]))
        position = match.end()
    return None if data[position:].strip() else entries


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()

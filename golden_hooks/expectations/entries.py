"""Helpers for the snapshot formats that are a list of named entries."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from golden_hooks.expectations.model import Expectation, UnreadableFile

Match = re.Match[bytes]
NUMBER = "([1-9][0-9]{0,8})"
"""The number of a value within its test. Tools never write leading zeros."""
_is_number = re.compile(NUMBER).fullmatch


def read_entries(
    data: bytes, start: int, entry: re.Pattern[bytes], build: Callable[[Match, int], Expectation]
) -> list[Expectation]:
    """Read from `start` to the end of the file, which must hold entries and nothing else.

    Group 2 of the pattern `entry` is the value. `build` gets each match and the value's line.
    """
    return distinct(build(match, line) for match, line in _matches(data, start, entry))


def distinct(expectations: Iterator[Expectation]) -> list[Expectation]:
    """Raise if a name is repeated. A tool reads only one of the two, which could hide an edit."""
    found: dict[str, Expectation] = {}
    for entry in expectations:
        if found.setdefault(entry.name, entry) is not entry:
            raise UnreadableFile(f"line {entry.line} repeats the name '{entry.name}'")
    return list(found.values())


def utf8(data: bytes, line: int) -> str:
    """Decode strictly, because a tool may read different invalid bytes as the same character."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise UnreadableFile(f"the text at line {line} is not UTF-8") from None


def numbered(name: str, separator: str) -> tuple[str, int] | None:
    """Split a name into its test and its number."""
    test, _, number = name.rpartition(separator)
    return (test, int(number)) if test and _is_number(number) else None


def _matches(data: bytes, position: int, entry: re.Pattern[bytes]) -> Iterator[tuple[Match, int]]:
    line, counted_to = 1, 0
    while match := entry.match(data, position):
        line += data.count(b"\n", counted_to, match.start(2))
        counted_to, position = match.start(2), match.end()
        yield match, line
    if rest := data[position:].lstrip():
        line += data.count(b"\n", counted_to, len(data) - len(rest))
        raise UnreadableFile(f"line {line} does not start a well-formed entry")

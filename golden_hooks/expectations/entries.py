"""Helpers for the snapshot formats that are a list of named entries."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from golden_hooks.expectations.model import Expectation, UnreadableFile

Match = re.Match[bytes]
NUMBER = "([1-9][0-9]{0,8})"
"""The number of a value within its test. Tools never write leading zeros."""
_is_number = re.compile(NUMBER).fullmatch


class LineCounter:
    """Gives the line of each offset. It is quick if the offsets come in order."""

    def __init__(self, data: bytes) -> None:
        self._data, self._offset, self._line = data, 0, 1

    def at(self, offset: int) -> int:
        self._line += self._data.count(b"\n", self._offset, offset)
        self._line -= self._data.count(b"\n", offset, self._offset)
        self._offset = offset
        return self._line


def read_entries(
    data: bytes,
    start: int,
    entry: re.Pattern[bytes],
    build: Callable[[Match, int], Expectation],
    value: int | str = 2,
) -> list[Expectation]:
    """Read from `start` to the end of the file, which must hold entries and nothing else.

    `value` is the value's group in the pattern `entry`. `build` gets each match and its line.
    """
    lines = LineCounter(data)
    matches = _matches(data, start, entry)
    return distinct(build(match, lines.at(match.start(value))) for match in matches)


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


def _matches(data: bytes, position: int, entry: re.Pattern[bytes]) -> Iterator[Match]:
    while match := entry.match(data, position):
        position = match.end()
        yield match
    if rest := data[position:].lstrip():
        line = LineCounter(data).at(len(data) - len(rest))
        raise UnreadableFile(f"line {line} does not start a well-formed entry")

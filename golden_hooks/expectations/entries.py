"""What the formats that list named entries have in common."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from golden_hooks.expectations.model import Expectation, UnreadableFile

Match = re.Match[bytes]
NUMBER = "([1-9][0-9]{0,8})"
"""A value's number in its test, in the one way that tools spell it."""
_is_number = re.compile(NUMBER).fullmatch


def read_entries(
    data: bytes, start: int, entry: re.Pattern[bytes], build: Callable[[Match, int], Expectation]
) -> list[Expectation]:
    """Read from `start` to the end of the file, which must hold entries and nothing else.

    Group 2 of `entry` spells the value. `build` is given each match and the line of that group.
    """
    return distinct(build(match, line) for match, line in _matches(data, start, entry))


def distinct(expectations: Iterator[Expectation]) -> list[Expectation]:
    """Refuse a repeated name: a tool reads only one of the two, so either could hide the other."""
    found: dict[str, Expectation] = {}
    for entry in expectations:
        if found.setdefault(entry.name, entry) is not entry:
            raise UnreadableFile(f"line {entry.line} repeats the name '{entry.name}'")
    return list(found.values())


def utf8(data: bytes, line: int) -> str:
    """Strictly, because a tool may read different bad bytes as one and the same character."""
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

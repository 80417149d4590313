"""Find which tolerance applies to a number: that of its column or JSON path, or the general one."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from golden_hooks.baselines.output.modes import Comparison, LocalTolerance
from golden_hooks.common.text import decode

Path = tuple[str | int, ...]
_STEP = r'\.(?P<key>[^.\[\]]+)|\[(?P<index>\d+|\*)\]|\[(?P<quoted>"(?:[^"\\]|\\["\\])*")\]'
_SEPARATORS = "\t|;,"
_NUMBER = "\ue000"


class Column(NamedTuple):
    number: int
    """From 1."""
    heading: str | None = None


class Header(NamedTuple):
    separator: str
    headings: list[str]


Place = Path | Column | None


def is_path(place: str) -> bool:
    return place == "$" or place.startswith(("$.", "$["))


def is_place(place: str) -> bool:
    return bool(re.fullmatch(rf"\$(?:{_STEP})*", place) if is_path(place) else place.strip())


def tolerance_at(comparison: Comparison, place: Place) -> LocalTolerance:
    """The tolerance for a number. Of several JSON paths that cover it, the longest holds."""
    found = LocalTolerance("", comparison.atol, comparison.rtol)
    if not comparison.local or place is None:
        return found
    if isinstance(place, Column):
        names = (str(place.number), place.heading)
        return next((local for local in reversed(comparison.local) if local.place in names), found)
    depth = -1
    for local in comparison.local:
        steps = _steps(local.place)
        if steps is not None and depth <= len(steps) <= len(place):
            pairs = zip(steps, place, strict=False)
            if all(step is None or step == actual for step, actual in pairs):
                found, depth = local, len(steps)
    return found


@cache
def _steps(place: str) -> tuple[str | int | None, ...] | None:
    """Parse a JSON path, with None for each `*`. Returns None for a column."""

    def step(match: re.Match[str]) -> str | int | None:
        if match["quoted"]:
            return str(json.loads(match["quoted"], strict=False))
        text = match["key"] or match["index"]
        return None if text == "*" else int(text) if match["index"] else text

    return tuple(map(step, re.finditer(_STEP, place))) if is_path(place) else None


def column_names(*comparisons: Comparison) -> set[str]:
    return {one.place for each in comparisons for one in each.local if not is_path(one.place)}


def headers_of(lines: Iterable[bytes], names: Collection[str]) -> Iterator[Header | None]:
    """Yield for each line the nearest line above it that has one of these column headings."""
    header, wanted = None, {name for name in names if not name.isdecimal()}
    for line in map(decode, lines):
        yield header
        if any(name in line for name in wanted):
            separator = _separator(line)
            fields = _fields(line.lstrip("\ufeff#"), separator)
            headings = [field.strip().strip('"') for field in fields]
            header = header if wanted.isdisjoint(headings) else Header(separator, headings)


def columns_of(pieces: Sequence[str], header: Header | None) -> list[Column]:
    """The column of each number of a line, given the pieces of text around its numbers."""
    line = _NUMBER.join(pieces)
    fields = _fields(line, header.separator) if header else []
    headings: Sequence[str | None]
    if header and len(fields) == len(header.headings):
        headings = header.headings
    else:
        fields = _fields(line, _separator(line))
        headings = [None] * len(fields)
    return [
        Column(number, heading)
        for number, (field, heading) in enumerate(zip(fields, headings, strict=True), 1)
        for _ in range(field.count(_NUMBER))
    ]


def _separator(line: str) -> str:
    return next((mark for mark in _SEPARATORS if mark in line), " ")


def _fields(line: str, separator: str) -> list[str]:
    """Split a line, but not inside double quotes."""
    if separator == " ":
        return re.findall(r'(?:"[^"]*+"|\S|(?!))++', line.strip().strip("[]"))
    row = line.strip().strip("|") if separator == "|" else line.rstrip("\r\n")
    return re.findall(rf'[{separator}]((?:"[^"]*+"|[^{separator}]|(?!))*+)', separator + row)

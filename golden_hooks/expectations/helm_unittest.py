"""helm-unittest's YAML files: a key for each test, and under it a numbered block for each value.

Only the plain layout that the tool writes is read. Other YAML could spell one key in two ways.
"""

from __future__ import annotations

import re

from golden_hooks.expectations.entries import Match, read_entries, utf8
from golden_hooks.expectations.model import Expectation, UnreadableFile

_TITLE = (
    rb"""'(?:[^'\r\n]|''|(?!))++'|"[^"\\\r\n]++"|"""
    rb"""[\w(/\x80-\xff](?:[^\r\n:#]|:(?!\s)|(?<! )#|(?!))*+"""
)
_ENTRY = re.compile(
    rb"(?:(?P<title>%s)(?<!\s):\r?\n)?  (?P<number>[1-9][0-9]{0,8}): " % _TITLE
    + rb"(?P<value>[|\"][^\n]*+\n(?:    [^\n]*+\n|\r?\n|(?!))*+)"
)


def read(path: str, data: bytes) -> list[Expectation]:
    test, titles = "", set()

    def build(match: Match, line: int) -> Expectation:
        nonlocal test
        if match["title"]:
            test = _unquoted(utf8(match["title"], line))
            if test in titles:
                raise UnreadableFile(f"line {line - 1} repeats the name '{test}'")
            titles.add(test)
        value = match["value"].replace(b"\r\n", b"\n").replace(b"\n    ", b"\n")
        is_block, number = value.startswith(b"|\n"), int(match["number"])
        value = value[2:].rstrip(b"\n") if is_block else value
        spans = match.span("value"), match.span()
        return Expectation(f"{test} {number}", value, line + is_block, *spans, test, number)

    return read_entries(data, 0, _ENTRY, build, value="value")


def _unquoted(title: str) -> str:
    if title.startswith("'"):
        return title[1:-1].replace("''", "'")
    return title[1:-1] if title.startswith('"') else title

"""sqllogictest and datadriven: an input, a line `----`, and the expected output.

A case is named by its input, so adding one renames no other. If input and output both change, the
old name is gone with its value, and that is refused.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.cases import Case, title, words
from golden_hooks.expectations.model import Outcome

_ERROR = rb"(?:statement|query)[ \t]++(?:error|maybe)\b"
_HEADING = (
    rb"(?:statement[ \t]++(?:ok|count|error|maybe|notice)\b|system[ \t]++ok\b"
    rb"|query(?:[ \t]++(?:error\b|[A-Z?]++(?!\S))|[ \t]*+$))"
)
_RECORD = re.compile(
    rb"(?m)^(?:(?:skipif|onlyif|connection) .*+\n)*+[ \t]*+"
    rb"(?P<heading>%s.*+)(?P<input>(?:\n(?!----$).++)++)" % _HEADING
)
_HALT = re.compile(rb"(?m)^(?P<condition>(?:skipif|onlyif) .*+\n)?halt[ \t]*+$")
_ROWS = re.compile(rb"(?m)\n----$((?:\n.++)*+)")
# An error or a command's output may hold single blank lines. DuckDB's ends at the first one.
_MESSAGE = re.compile(
    rb"(?m)\n----$((?:\n.++|\n(?=\n(?!%s|#|skipif |onlyif ).))*+)(?:\n(?=\n\n))?" % _HEADING
)

_COMMAND = re.compile(
    rb"(?m)^(?![ \t]*+(?:#|$|subtest\b))(?P<input>.*+(?:\n(?!----$).*+)*+)"
    rb"(?P<output>\n----$(?:\n----$(?P<long>(?:\n(?!----\n----$).*+)*+)(?:\n----\n----)?"
    rb"|(?P<short>(?:\n(?![ \t]*+$).++)*+)))?"
)
_DIRECTIVE = rb"[ \t]*+(?:[a-z][\w./-]*+(?:[ \t\n]|\Z)|\w++ [\w-]++=|[A-Z][a-z]++[A-Z]\w*+\s)"


def sqllogictest(data: bytes) -> Iterator[Case]:
    position, is_halted = 0, False
    while record := _RECORD.search(data, position):
        is_halted |= any(
            not it["condition"] for it in _HALT.finditer(data, position, record.start())
        )
        heading = b" ".join(record["heading"].split())
        is_error = re.match(_ERROR, heading) is not None
        has_rows = heading.startswith(b"query") and not is_error
        results = (_ROWS if has_rows else _MESSAGE).match(data, record.end())
        position, lines = (results.end(), results[1]) if results else (record.end(), b"")
        outcome: Outcome | None = None
        if has_rows:
            value, first = lines[1:], results.start(1) + 1 if results and lines else position
        else:
            value, first = heading + lines, record.start("heading")
            is_usual = heading.split()[1] == b"ok" and not results
            outcome = "usual" if is_usual else "unusual"
        if is_halted and outcome != "usual":
            value = values.noted(value, [b"after a halt"])
        subject = words(record["input"])
        extent = _with_gap(data, record.start(), position)
        span = record.end(), position
        yield Case(
            title(subject), value, span, subject, first, extent, record.span("heading"), outcome
        )


def datadriven(data: bytes) -> Iterator[Case]:
    commands = list(_COMMAND.finditer(data))
    if not (commands and _is_datadriven(data, commands[0]["input"])):
        return
    for command in commands:
        if command["output"]:
            group = "short" if command["long"] is None else "long"
            subject, lines = words(command["input"]), command[group]
            first, extent = command.start(group) + bool(lines), _with_gap(data, *command.span())
            yield Case(title(subject), lines[1:], command.span("output"), subject, first, extent)


def _is_datadriven(data: bytes, first_input: bytes) -> bool:
    """Whether it opens with a command, and is neither an archive, SQL records nor binary."""
    is_other = re.search(rb"(?m)^-- .* --$", first_input) or b"\0" in first_input
    is_sql = re.search(rb"(?m)^(?:statement (?:ok|error)\b|query [A-Z?]++(?!\S))", data)
    return bool(re.match(_DIRECTIVE, first_input)) and not (is_other or is_sql)


def _with_gap(data: bytes, start: int, end: int) -> tuple[int, int]:
    """A record with the blank line before it, so that it can be put back after any other."""
    return start - 2 * data.endswith(b"\n\n", 0, start), end

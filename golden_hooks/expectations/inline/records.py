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
_RECORD = (
    rb"(?m)^(?:(?:skipif|onlyif|connection) .*+\n|(?!))*+[ \t]*+"
    rb"(?P<heading>%s.*+)(?P<input>(?:\n(?!----$).++|(?!))++)"
)
_USUAL_RECORD = re.compile(_RECORD % _HEADING)
# sqllogictest-rs takes any word for the types of the columns, as in `query rowsort`.
_ANY_RECORD = re.compile(_RECORD % (rb"(?:%s|query[ \t])" % _HEADING))
_SQL = re.compile(rb"(?m)^(?:statement (?:ok|error)\b|query [A-Z?]++(?!\S))")
_HALT = re.compile(rb"(?m)^(?P<condition>(?:skipif|onlyif) .*+\n)?halt[ \t]*+$")
_ROWS = re.compile(rb"(?m)\n----$((?:\n.++|(?!))*+)")
# An error or a command's output may hold single blank lines. DuckDB's ends at the first one.
_MESSAGE = re.compile(
    rb"(?m)\n----$((?:\n.++|\n(?=\n(?!%s|#|skipif |onlyif ).)|(?!))*+)(?:\n(?=\n\n))?" % _HEADING
)

_COMMAND = re.compile(
    rb"(?m)^(?![ \t]*+(?:#|$|subtest\b))(?P<input>.*+(?:\n(?!----$).*+|(?!))*+)"
    rb"(?P<output>\n----$(?:\n----$(?P<long>(?:\n(?!----\n----$).*+|(?!))*+)(?:\n----\n----)?"
    rb"|(?P<short>(?:\n(?![ \t]*+$).++|(?!))*+)))?"
)
_DIRECTIVE = rb"[ \t]*+(?:[a-z][\w./-]*+(?:[ \t\n]|\Z)|\w++ [\w-]++=|[A-Z][a-z]++[A-Z]\w*+\s)"
_PROSE = re.compile(
    # A title that is underlined with something other than a separator.
    rb".*+\n(?:={3,}+|-{5,}+|~{3,}+)[ \t]*+(?:\n|\Z)"
    # Four words or more, in a paragraph that ends like a sentence and has no output right after it.
    rb"|(?!.*=)[ \t]*+(?:\S++ ++){3}\S.*+(?:\n.++|(?!))*+(?<=[.:!?])\n(?:\n|\Z)"
)


def sqllogictest(data: bytes) -> Iterator[Case]:
    return _records(data, _ANY_RECORD)


def likely_sqllogictest(data: bytes) -> Iterator[Case]:
    """For a file whose name does not tell its format. Other scripts have a `query` command too."""
    return _records(data, _ANY_RECORD if _SQL.search(data) else _USUAL_RECORD)


def _records(data: bytes, records: re.Pattern[bytes]) -> Iterator[Case]:
    position, is_halted = 0, False
    while record := records.search(data, position):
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
    return _cases(data, list(_COMMAND.finditer(data)))


def _cases(data: bytes, commands: list[re.Match[bytes]]) -> Iterator[Case]:
    if not commands or _is_another_format(data, commands[0]["input"]):
        return
    for command in commands:
        if command["output"]:
            group = "short" if command["long"] is None else "long"
            subject, lines = words(command["input"]), command[group]
            first, extent = command.start(group) + bool(lines), _with_gap(data, *command.span())
            yield Case(title(subject), lines[1:], command.span("output"), subject, first, extent)


def likely_datadriven(data: bytes) -> Iterator[Case]:
    """For a file that no section names. It must open with a command, and be under half prose."""
    first = _COMMAND.search(data)
    if first and re.match(_DIRECTIVE, first["input"]):
        commands = list(_COMMAND.finditer(data))
        if 2 * sum(map(_is_prose, commands)) < len(commands):
            yield from _cases(data, commands)


def _is_prose(command: re.Match[bytes]) -> bool:
    """Whether what would be a command opens with a title or a paragraph."""
    text = command["input"] if command["output"] else command["input"] + b"\n"
    return _PROSE.match(text) is not None


def _is_another_format(data: bytes, first_input: bytes) -> bool:
    """Whether the file is an archive, SQL records or binary."""
    is_archive = re.search(rb"(?m)^-- .* --$", first_input)
    return bool(is_archive or b"\0" in first_input or _SQL.search(data))


def _with_gap(data: bytes, start: int, end: int) -> tuple[int, int]:
    """A record with the blank line before it, so that it can be put back after any other."""
    return start - 2 * data.endswith(b"\n\n", 0, start), end

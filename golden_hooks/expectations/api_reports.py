"""Reports of a library's public API, from API Extractor, Kotlin and .NET's analysers.

They grow with every new symbol, so each line is a separate expectation. Its name and its value both
include the enclosing declarations, so moving a member to another class counts as a change.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from golden_hooks.expectations.entries import distinct, utf8
from golden_hooks.expectations.model import ByteRange, Expectation, UnreadableFile

_LINE = re.compile(rb"(?m)^(?:\A\xef\xbb\xbf)?([ \t]*+)([^\n]*+)\n?")
_TYPE = re.compile(
    r"(?:[a-z]++ )*?((?:class|interface|enum|namespace|object) (?!class )[^\s<({]++)"
)
_MAX_GROWTH = 64
"""All names together may be this many times the size of the file.

Each name repeats its enclosing declarations, so deep nesting could otherwise exhaust memory.
"""


class _Line(NamedTuple):
    number: int
    indent: int
    text: str
    span: ByteRange
    extent: ByteRange


def read_flat(path: str, data: bytes) -> list[Expectation]:
    """Read a .NET list, where each line names a symbol in full, and `*REMOVED*` cancels one."""
    return distinct(_counted((line.text, line) for line in _lines(data)))


def read_nested(path: str, data: bytes) -> list[Expectation]:
    """Read a report in which members are indented under their declaration."""
    return distinct(_counted(_within_budget(_in_context(data), len(data))))


def _lines(data: bytes) -> Iterator[_Line]:
    for number, match in enumerate(_LINE.finditer(data), 1):
        if spelled := match[2].rstrip():
            if b"\r" in spelled or b"\0" in spelled:
                raise UnreadableFile(f"line {number} holds a CR or a NUL")
            span = match.start(2), match.start(2) + len(spelled)
            extent = match.start(1), match.end()
            yield _Line(number, len(match[1]), utf8(spelled, number), span, extent)


def _in_context(data: bytes) -> Iterator[tuple[str, _Line]]:
    """Yield each line, prefixed with its enclosing declarations.

    A comment is treated as a member of the declaration directly below it.
    """
    around: list[tuple[int, str]] = []
    seen: Counter[str] = Counter()
    comments: list[_Line] = []
    for line in _lines(data):
        if comments and comments[-1].number + 1 < line.number:
            yield from ((comment.text, comment) for comment in comments)
            comments = []
        if line.text.startswith("//"):
            comments.append(line)
            continue
        while around and around[-1][0] >= line.indent:
            around.pop()
        if line.text == "}" and not comments:
            continue
        context = around[-1][1] if around else ""
        text = line.text.removesuffix(",")  # An enum's last member gains one when another follows.
        # Label a type by its name alone, so that a new supertype does not rename all its members.
        declared = _TYPE.match(text)
        label = context + (declared[1] if declared else text)
        seen[label] += 1
        inside = f"{_nth(label, seen[label])} > "
        around.append((line.indent, inside))
        yield from ((inside + comment.text, comment) for comment in comments)
        # Kotlin's `// Targets:` limits a declaration to some platforms, so it is part of the value.
        targets = "".join(
            f" {note.text}" for note in comments if note.text.startswith("// Targets:")
        )
        comments = []
        yield context + text + targets, line
    yield from ((comment.text, comment) for comment in comments)


def _within_budget(lines: Iterator[tuple[str, _Line]], size: int) -> Iterator[tuple[str, _Line]]:
    budget = _MAX_GROWTH * size
    for text, line in lines:
        budget -= len(text)
        if budget < 0:
            raise UnreadableFile(f"the declarations around line {line.number} are too long")
        yield text, line


def _counted(lines: Iterator[tuple[str, _Line]]) -> Iterator[Expectation]:
    seen: Counter[str] = Counter()
    for text, line in lines:
        seen[text] += 1
        name, removal = _nth(text, seen[text]), text.startswith("*REMOVED*")
        yield Expectation(
            name, text.encode(), line.number, line.span, line.extent, overrides=removal
        )


def _nth(text: str, count: int) -> str:
    return text if count == 1 else f"{text} #{count}"

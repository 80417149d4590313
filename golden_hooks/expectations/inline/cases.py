"""Name the expected outputs that the readers of mixed files find.

Those readers work on patterns, and need no parser. Each gets a text with plain line ends and no
byte order mark, and returns cases.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from golden_hooks.common.text import decode
from golden_hooks.expectations.entries import LineCounter
from golden_hooks.expectations.model import ByteRange, Expectation, Outcome

_TITLE_LENGTH = 60


class Case(NamedTuple):
    """One expected output. See `Expectation` for the fields."""

    test: str
    value: bytes
    span: ByteRange
    subject: str | None = None
    shown_from: int | None = None
    """An offset in the value's first line, if its span starts on an earlier one."""
    extent: ByteRange | None = None
    heading: ByteRange | None = None
    outcome: Outcome | None = None
    overrides: bool = False


def words(text: bytes) -> str:
    """A text on one line, so that its layout does not count."""
    return decode(b" ".join(text.split()))


def title(subject: str) -> str:
    """The start of an input, to name its case by. Inputs that start alike share their numbers."""
    return subject if len(subject) <= _TITLE_LENGTH else f"{subject[:_TITLE_LENGTH].rstrip()}..."


class PlainText:
    """A file's text as the readers want it, and the way back to offsets in the file."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._start = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
        self.text = data[self._start :].replace(b"\r\n", b"\n")

    def expectations(
        self, cases: Iterable[Case], known: Sequence[Expectation] = ()
    ) -> list[Expectation]:
        """The `known` expectations, then the cases in file order, numbered within their tests."""
        found = list(known)
        taken = {one.span for one in known}
        positions = Counter(one.test for one in known)
        lines = LineCounter(self.text)
        for case in sorted(cases, key=lambda case: case.span):
            if (span := self._in_file(case.span)) in taken:
                continue  # Two formats or patterns find the same value.
            taken.add(span)
            positions[case.test] += 1
            expectation = Expectation(
                f"{case.test} {positions[case.test]}",
                case.value,
                lines.at(case.span[0] if case.shown_from is None else case.shown_from),
                span,
                case.extent and self._in_file(case.extent),
                case.test,
                positions[case.test],
                case.subject,
                case.overrides,
                case.heading and self._in_file(case.heading),
                case.outcome,
            )
            found.append(expectation)
        return found

    def _in_file(self, span: ByteRange) -> ByteRange:
        start, end = (self._start + at + bisect_left(self._shortened, at) for at in span)
        return start, end

    @cached_property
    def _shortened(self) -> list[int]:
        """The offset in `text` of each line end that is CRLF in the file."""
        ends = re.finditer(rb"\r\n", self._data)
        return [end.start() - self._start - earlier for earlier, end in enumerate(ends)]

"""New expectations as every format shows them: in one order, with bounded excerpts."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from golden_hooks.common.text import clipped, counted, decode, visible
from golden_hooks.diff.binary import describe_binary
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.drawing import Piece
from golden_hooks.diff.excerpt import Row, remark
from golden_hooks.findings import Addition, Report
from golden_hooks.report.failure_signs import Sign, failure_sign
from golden_hooks.report.views.decoding import decoded
from golden_hooks.report.views.escapes import without_escapes

_NAME_LIMIT = 300
_ERROR_STREAM = r"(?i)(?:\b|_)(?:std)?err(?:ors?)?(?:\b|_)"
"""In the name of a value that is empty when all is well."""


class Extent(NamedTuple):
    """How much of a value to show."""

    lines: int
    width: int


EXTENTS = (Extent(400, 2000), Extent(40, 200), Extent(5, 200))
"""A format takes the first with which all values fit."""


class NewValue(NamedTuple):
    addition: Addition
    text: Delta
    """Its new side is the value as a person reads it."""
    sign: Sign | None
    notes: tuple[str, ...] = ()
    """How `text` differs from the stored bytes."""

    @property
    def place(self) -> str:
        path, entry, delta = self.addition
        return f"{path}:{delta.starts[1]}" if entry else path

    @property
    def name(self) -> str:
        return clipped(self.addition.entry or "", _NAME_LIMIT)

    @property
    def callout(self) -> str | None:
        if self.sign is None:
            return None
        where = f" in line {self.text.starts[1] + self.sign.line}" if self.sign.line else ""
        return f"this value {self.sign.words}{where}"

    def is_cut(self, extent: Extent) -> bool:
        """Whether `rows` leaves out a part of its text."""
        lines = (self.text.new or b"").removesuffix(b"\n").split(b"\n", extent.lines)
        is_long = len(lines) > extent.lines or max(map(len, lines)) > extent.width
        return is_long and not self.text.is_binary

    def rows(self, extent: Extent | None) -> list[Row]:
        """The start of the value and the line that looks wrong, or with no `extent` all of it."""
        value = self.text.new or b""
        if self.text.is_binary:
            lines = [Row("", "+", [Piece(describe_binary(value))])]
        elif value:
            lines = list(self._lines(value, extent or Extent(len(value), len(value))))
        else:
            lines = [remark("(empty)")]
        return [*map(remark, self.notes), *lines]

    def _lines(self, value: bytes, extent: Extent) -> Iterator[Row]:
        first, total = self.text.starts[1], value.count(b"\n") + (not value.endswith(b"\n"))
        digits = len(str(first + total - 1))
        _, sign_at, sign_line = self.sign or Sign("")
        start = done = 0
        for index in sorted({*range(min(extent.lines, total)), sign_line}):
            if index > done:
                yield _left_out(index - done)
                start = value.rfind(b"\n", 0, sign_at) + 1
            end = value.find(b"\n", start)
            end = len(value) if end < 0 else end
            text = _shortened(value, start, end, sign_at if index == sign_line else 0, extent.width)
            yield Row(f"{first + index:>{digits}} ", "+", [Piece(text)], new=first + index)
            start, done = end + 1, index + 1
        if total > done:
            yield _left_out(total - done)


def new_values(report: Report) -> list[NewValue]:
    """The report's new expectations. Those that look wrong come first, the rarest sign on top.

    A sign that many values share, such as `undefined` in a syntax tree, is more likely meant.
    """
    values = list(map(_new_value, report.additions))
    counts = Counter(value.sign.words for value in values if value.sign)
    return sorted(values, key=lambda value: counts[value.sign.words] if value.sign else math.inf)


def introduction(values: Sequence[NewValue]) -> str:
    return (
        f"New expectations need no marker, so only a reader checks them. {warning(values)}".strip()
    )


def warning(values: Sequence[NewValue]) -> str:
    """Say how many look wrong; empty if none does."""
    wrong = sum(value.sign is not None for value in values)
    return f"{counted(wrong, 'new value looks', 'new values look')} wrong." if wrong else ""


def diff_command(report: Report) -> str:
    """The command that prints every new value in full."""
    return report.surroundings.diff_command if report.surroundings else "golden-hooks diff"


def _new_value(addition: Addition) -> NewValue:
    value, note = decoded(addition.delta.new or b"")
    notes = [note] if note else []
    if b"\x1b" in value and b"\0" not in value:
        value = without_escapes(decode(value)).encode(errors="surrogateescape")
        notes.append("shown without its escape codes; `git diff` has them")
    text = Delta(None, value, starts=addition.delta.starts) if notes else addition.delta
    if text.is_binary:
        return NewValue(addition, text, None, tuple(notes))
    name = f"{addition.path.rpartition('/')[2]} {addition.entry or ''}"
    sign = failure_sign(value, may_be_empty=bool(re.search(_ERROR_STREAM, name)))
    return NewValue(addition, text, sign, tuple(notes))


def _shortened(value: bytes, start: int, end: int, focus: int, width: int) -> str:
    """At most `width` bytes of one line, safe to print, and with the offset `focus` in view."""
    left = max(start, min(focus - width // 2, end - width))
    right = min(end, left + width)
    # A cut falls before the first byte of a character, which is at most three bytes back.
    left, right = (
        next((at for at in range(cut, cut - 4, -1) if _is_boundary(value, at, start, end)), cut)
        for cut in (left, right)
    )
    before = f"[{counted(left - start, 'byte')}]… " if left > start else ""
    after = f" …[{counted(end - right, 'more byte')}]" if right < end else ""
    return before + visible(decode(value[left:right]).removesuffix("\r")) + after


def _is_boundary(value: bytes, at: int, start: int, end: int) -> bool:
    return at in (start, end) or value[at] & 0xC0 != 0x80


def _left_out(lines: int) -> Row:
    return remark(f"{counted(lines, 'more line')} not shown")

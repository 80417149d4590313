"""Lay out a delta as line-numbered rows, and as text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from golden_hooks.common.text import clipped, decode, visible
from golden_hooks.diff.binary import describe_binary
from golden_hooks.diff.delta import Delta, Hunk, differing_lines
from golden_hooks.diff.drawing import MarkedLine, Piece, Spans, draw_context, draw_hunk
from golden_hooks.diff.invisible import invisible_difference, invisible_kind

LINE_LIMIT = 40
CONTEXT = 2
ALL_EDITS = 10_000
_ROUGH_LIMIT = 1000
_HEADING_REACH = 500
_HEADING_WIDTH = 80
_HEADING = rb"#{1,6} \S|\[[\w. \"-]+\]\s*$|(?:--+|==+>?) \S|exports\[|(?:diff|commit) \S"


class Row(NamedTuple):
    """One line of a diff, safe to print."""

    numbers: str
    """The old and the new line number, aligned; empty on a remark."""
    sign: str
    """`-`, `+`, a blank for context, or empty on a remark."""
    pieces: MarkedLine
    old: int | None = None
    new: int | None = None
    """Its line number in the old and in the new file, counted from 1."""
    source: Delta | None = None
    """The delta that it was drawn from."""

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    def __str__(self) -> str:
        return f"{self.numbers}{self.sign}{self.text}"


class Focus(NamedTuple):
    """The changes to keep in view when a long line is shortened, by line number from 0."""

    old: dict[int, Spans]
    new: dict[int, Spans]


def excerpt(delta: Delta, limit: int | None = LINE_LIMIT, context: int = 0) -> str:
    """The diff as text: its first `limit` differing lines, or all if `limit` is None."""
    return "\n".join(map(str, rows(delta, limit, context)))


def rows(
    delta: Delta,
    limit: int | None = LINE_LIMIT,
    context: int = 0,
    hunks: Sequence[Hunk] | None = None,
    focus: Focus | None = None,
    marked: bool = True,
) -> list[Row]:
    """The diff as rows, of which there is always at least one. `hunks` selects a part of it.

    If `limit` is None or at least ALL_EDITS, a long line is shortened only where it did not change.
    A medium that cannot highlight words saves time with `marked` false.
    """
    if delta.is_binary and not delta.is_same:
        return _binary_rows(delta)
    length = delta.length if hunks is None else differing_lines(hunks)
    hunks = delta.hunks if hunks is None else hunks
    if not hunks:
        return [remark(f"\\ {_without_lines(delta)}")]
    found = [remark(f"\\ {named}")] if (named := _invisible_remark(delta)) else []
    if delta.is_rough and hunks[-1] == delta.hunks[-1]:
        hunks, limit = (
            hunks[:-1] or hunks,
            _ROUGH_LIMIT if limit is None else min(limit, _ROUGH_LIMIT),
        )
    found += _Layout(delta, limit, context, focus or Focus({}, {}), marked).rows(hunks)
    if delta.is_rough:
        found.append(remark("the change is too large to show in full; `git diff` shows the rest"))
    elif limit is not None and (more := length - limit) > 0:
        found.append(remark(f"+{more} more differing lines"))
    return found


class _Layout:
    def __init__(
        self, delta: Delta, limit: int | None, context: int, focus: Focus, marked: bool
    ) -> None:
        self._marked = marked
        self._focus = focus
        self._delta = delta
        self._limit = limit
        self._context = context
        self._width = len(
            str(max(len(delta.old_lines), len(delta.new_lines)) + max(delta.starts) - 1)
        )
        endings = {side.endswith(b"\n") for side in (delta.old, delta.new) if side}
        self._final_newline_differs = len(endings) > 1

    def rows(self, hunks: Sequence[Hunk]) -> Iterator[Row]:
        room = differing_lines(hunks) if self._limit is None else self._limit
        shown_to = 0
        for at, hunk in enumerate(hunks):
            if room <= 0:
                return
            start = max(self._kept(hunk)[0], shown_to)
            if self._context and start > shown_to:
                yield from self._gap(hunk, start, is_first=not at)
            yield from self._unchanged(start, hunk.old_start, hunk.new_start - hunk.old_start)
            yield from self._changed(hunk, room)
            room -= differing_lines([hunk])
            stop = hunks[at + 1].old_start if at + 1 < len(hunks) else len(self._delta.old_lines)
            shown_to = min(self._kept(hunk)[1], stop)
            if room >= 0:
                yield from self._unchanged(hunk.old_end, shown_to, hunk.new_end - hunk.old_end)

    def _kept(self, hunk: Hunk) -> tuple[int, int]:
        """The old lines that a hunk and its context span. Context stops at any other change."""
        old, new = self._delta.old_lines, self._delta.new_lines
        a, b, c, d = hunk
        while hunk.old_start - a < self._context and a and c and old[a - 1] == new[c - 1]:
            a, c = a - 1, c - 1
        while (
            b - hunk.old_end < self._context and b < len(old) and old[b : b + 1] == new[d : d + 1]
        ):
            b, d = b + 1, d + 1
        return a, b

    def _gap(self, hunk: Hunk, start: int, is_first: bool) -> Iterator[Row]:
        if name := section(self._delta.old_lines, hunk.old_start, start):
            yield remark(f"@@ {visible(name)}")
        elif not is_first:
            yield remark("...")

    def _unchanged(self, start: int, stop: int, shift: int) -> Iterator[Row]:
        for number, line in enumerate(self._delta.old_lines[start:stop], start):
            yield self._row(number, number + shift, " ", draw_context(line))

    def _changed(self, hunk: Hunk, room: int) -> Iterator[Row]:
        removed, added = self._delta.removed(hunk)[:room], self._delta.added(hunk)[:room]
        wanted = (
            [self._focus.old.get(hunk.old_start + at) for at in range(len(removed))],
            [self._focus.new.get(hunk.new_start + at) for at in range(len(added))],
        )
        complete = self._limit is None or self._limit >= ALL_EDITS
        old, new = draw_hunk(removed, added, wanted, complete=complete, marked=self._marked)
        for number, line in enumerate(old, hunk.old_start):
            yield self._row(number, None, "-", line)
        yield from self._ending(removed)
        for number, line in enumerate(new, hunk.new_start):
            yield self._row(None, number, "+", line)
        yield from self._ending(added)

    def _ending(self, lines: list[bytes]) -> Iterator[Row]:
        if self._final_newline_differs and lines and not lines[-1].endswith(b"\n"):
            yield remark("\\ no newline at the end of the file")

    def _row(self, old: int | None, new: int | None, sign: str, line: MarkedLine) -> Row:
        """`old` and `new` count the lines of the delta, from 0."""
        old = None if old is None else old + self._delta.starts[0]
        new = None if new is None else new + self._delta.starts[1]
        numbers = f"{old or '':>{self._width}} {new or '':>{self._width}} "
        return Row(numbers, sign, line, old, new, self._delta)


def remark(text: str) -> Row:
    """A row that comments on the diff, and is no line of the file."""
    return Row("", "", [Piece(text)])


def _binary_rows(delta: Delta) -> list[Row]:
    sides = (("-", delta.old), ("+", delta.new))
    return [Row("", sign, [Piece(describe_binary(d))]) for sign, d in sides if d is not None]


def _without_lines(delta: Delta) -> str:
    if delta.old == delta.new:
        return "the content is the same"
    return f"an empty file was {'added' if delta.old is None else 'deleted'}"


def _invisible_remark(delta: Delta) -> str | None:
    """Name a changed BOM or line ending. Other white space is marked in the rows themselves."""
    old, new = delta.old, delta.new
    if delta.explained or not old or not new:
        return None
    is_named = invisible_kind(old, new) in ("bom", "line ends")
    return invisible_difference(old, new) if is_named else None


def section(lines: list[bytes], at: int, above: int) -> str | None:
    """The heading of the section that holds line `at`, like the text after git's `@@`.

    It is the nearest heading or less indented line further up. None if that is not before line
    `above`, because it is then already shown as context.
    """
    depth = _indentation(lines[at]) if at < len(lines) else 0
    is_heading = re.compile(_HEADING).match
    for number in range(min(at, len(lines)) - 1, max(at - _HEADING_REACH, 0) - 1, -1):
        line = lines[number][: 4 * _HEADING_WIDTH]
        if is_heading(line) or (depth and _indentation(line) < depth and re.search(rb"\w", line)):
            return clipped(decode(line).strip(), _HEADING_WIDTH) if number < above else None
    return None


def _indentation(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" \t"))

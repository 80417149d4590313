"""Mark the changed words in lines, and shorten long lines so that the change stays in view."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from golden_hooks.common.text import counted, decode, visible
from golden_hooks.diff.invisible import escaped, look_alike, told_apart
from golden_hooks.diff.words import SEARCH_LIMIT, changed_words

WIDTH = 200
"""Longer lines are cut around their differences."""
_KEPT = 40
_SEARCHED = 300_000
FOCUSED_CHANGES = 10
_PLAIN_LINE = re.compile(rf"[\t -~]{{0,{WIDTH}}}(?<![ \t])")
_BLANKS = str.maketrans(" \t", "·→")
# Marks and fillers that count as printable, yet take no room.
_HIDDEN = "[\u034f\u115f\u1160\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"


class Piece(NamedTuple):
    """A stretch of a line that either changed or did not."""

    text: str
    changed: bool = False


MarkedLine = list[Piece]
Spans = list[slice]


def draw_hunk(
    removed: list[bytes],
    added: list[bytes],
    focus: tuple[Sequence[Spans | None], Sequence[Spans | None]],
    *,
    complete: bool,
    marked: bool = True,
) -> tuple[list[MarkedLine], list[MarkedLine]]:
    """Mark and shorten the removed and the added lines of a hunk.

    `focus` holds, for each line of each side, the changes to keep if the line must be shortened.
    With `complete`, only unchanged text is ever left out. Without `marked`, changed words are
    looked for only where they decide how a line is drawn.
    """
    old, new = ([decode(line.removesuffix(b"\n")) for line in side] for side in (removed, added))
    if not marked and _need_no_marks(old, new):
        return [[Piece(text)] for text in old], [[Piece(text)] for text in new]
    if old and new and len(old) != len(new) and sum(map(len, old + new)) <= SEARCH_LIMIT:
        old_lines, new_lines = map(_split_lines, _marked("\n".join(old), "\n".join(new)))
    else:
        long = sum(len(text) > SEARCH_LIMIT for text in new)
        limit = max(_SEARCHED // max(long, 1), SEARCH_LIMIT)
        pairs = [_marked(*pair, limit) for pair in zip(old, new, strict=False)]
        old_lines = [pair[0] for pair in pairs] + [[Piece(text)] for text in old[len(pairs) :]]
        new_lines = [pair[1] for pair in pairs] + [[Piece(text)] for text in new[len(pairs) :]]
    old_lines, new_lines = (
        [
            _cut(_pieces(text, spans), complete, _changed_spans(text, line))
            if spans and len(text) > WIDTH
            else _cut(line, complete)
            for text, line, spans in zip(*side, strict=True)
        ]
        for side in ((old, old_lines, focus[0]), (new, new_lines, focus[1]))
    )
    old_drawn, new_drawn = list(map(_drawn, old_lines)), list(map(_drawn, new_lines))
    for at, (one, other) in enumerate(zip(old, new, strict=False)):
        if one != other and look_alike(_text(old_drawn[at]), _text(new_drawn[at])):
            old_drawn[at], new_drawn[at] = _spelt_out(old_lines[at]), _spelt_out(new_lines[at])
    return old_drawn, new_drawn


def _need_no_marks(old: list[str], new: list[str]) -> bool:
    """Whether all lines are short and plain, and none changed only in its blanks."""
    if not all(map(_PLAIN_LINE.fullmatch, old + new)):
        return False
    before, after = ({"".join(text.split()) for text in side if text} for side in (old, new))
    return before.isdisjoint(after)


def draw_unshortened(old: bytes | None, new: bytes | None) -> tuple[MarkedLine, MarkedLine]:
    """Draw a line and its replacement in full. A side that has no line is None."""
    before, after = (decode((line or b"").removesuffix(b"\n")) for line in (old, new))
    if old is None or new is None:
        return _drawn([Piece(before)]), _drawn([Piece(after)])
    marked = _marked(before, after)
    return _drawn(marked[0]), _drawn(marked[1])


def draw_context(line: bytes) -> MarkedLine:
    pieces = _cut([Piece(decode(line.removesuffix(b"\n")))], complete=False)
    return [Piece(visible(piece.text)) for piece in pieces]


def draw_change(line: bytes, span: slice) -> MarkedLine:
    """Draw a single line, with `span` marked as changed."""
    return _drawn(_cut(_pieces(decode(line.removesuffix(b"\n")), [span]), complete=False))


def _marked(old: str, new: str, limit: int = SEARCH_LIMIT) -> tuple[MarkedLine, MarkedLine]:
    changes = changed_words(old, new, limit)
    before, after = _pieces(old, [c.old for c in changes]), _pieces(new, [c.new for c in changes])
    for at in range(1, len(before), 2):
        one, other = told_apart(before[at].text, after[at].text)
        before[at], after[at] = Piece(one, True), Piece(other, True)
    return before, after


def _changed_spans(text: str, line: MarkedLine) -> Spans:
    """Where the changed pieces stand in the text. Some of them may have been spelt out."""
    spans, at = [], 0
    for piece, changed in line:
        if changed:
            spans.append(slice(at, at := at + len(piece) * text.startswith(piece, at)))
        else:
            at = max(text.find(piece, at), at) + len(piece)
    return spans


def _pieces(text: str, spans: list[slice]) -> MarkedLine:
    """Split a text into unchanged and changed pieces, which alternate.

    An empty changed piece is kept, so that the pieces of both sides line up.
    """
    pieces, done = [], 0
    for span in spans:
        pieces += [Piece(text[done : span.start]), Piece(text[span], True)]
        done = span.stop
    return [*pieces, Piece(text[done:])]


def _split_lines(pieces: MarkedLine) -> list[MarkedLine]:
    lines: list[MarkedLine] = [[]]
    for piece in pieces:
        first, *rest = piece.text.split("\n")
        lines[-1].append(Piece(first, piece.changed))
        lines += [[Piece(text, piece.changed)] for text in rest]
    return lines


def _cut(line: MarkedLine, complete: bool, differences: Sequence[slice] = ()) -> MarkedLine:
    """Shorten a long line by replacing stretches of it with placeholders.

    If only some of its changes are marked, `differences` has them all.
    """
    if sum(len(piece.text) for piece in line) <= WIDTH:
        return line
    if len(line) == 1:
        return line if complete else [Piece(_ends(line[0].text, WIDTH - _KEPT, _KEPT))]
    kept: MarkedLine = []
    changes = sum(piece.changed for piece in line)
    room = WIDTH * changes if changes <= FOCUSED_CHANGES else WIDTH
    ends = [*accumulate((len(piece.text) for piece in line), initial=0)]
    for at, (text, changed) in enumerate(line):
        if room <= 0 and not complete:
            marked = sum(piece.changed for piece in line[at:])
            hidden = max(marked, _within(differences, ends[at], ends[-1] + 1))
            return [*kept, Piece(_ends(_text(line[at:]), 0, 0, _holding(hidden)))]
        if not changed:
            head, tail = _KEPT if at else 0, _KEPT if at < len(line) - 1 else 0
            hidden = _within(differences, ends[at] + head, ends[at + 1] - tail)
            text = _ends(text, head, tail, _holding(hidden))
        elif not complete:
            text = _ends(text, 2 * _KEPT, _KEPT, " that may all differ")
        kept.append(Piece(text, changed))
        room -= len(text)
    return kept


def _within(spans: Sequence[slice], start: int, stop: int) -> int:
    """How many of the spans, which are in order, touch a stretch."""
    first = bisect_left(spans, start, key=attrgetter("stop"))
    return max(bisect_right(spans, stop, key=attrgetter("start")) - first, 0)


def _holding(differences: int) -> str:
    return f" with {counted(differences, 'more difference')}" if differences else ""


def _ends(text: str, head: int, tail: int, remark: str = "") -> str:
    """Keep the first `head` and last `tail` characters, with a placeholder between them."""
    hidden = len(text) - head - tail
    if hidden <= _KEPT:
        return text
    return f"{text[:head]}[…{hidden:,} characters{remark}…]{text[head + hidden :]}"


def _drawn(line: MarkedLine) -> MarkedLine:
    """Make a line safe to print, and show trailing or changed blanks as `·` and `→`."""
    whole = _text(line)
    trailing_from = len(whole.rstrip(" \t\r"))
    drawn, done = [], 0
    for text, changed in line:
        plain = 0 if changed and _only_blanks_changed(line) else max(trailing_from - done, 0)
        done += len(text)
        text = _printable(text[:plain] + text[plain:].translate(_BLANKS))
        if changed and not text.isascii():
            text = re.sub(_HIDDEN, lambda match: escaped(match[0]), text)
        drawn.append(Piece(text, changed))
    return drawn


def _only_blanks_changed(line: MarkedLine) -> bool:
    return not any(piece.changed and piece.text.strip() for piece in line)


def _printable(text: str) -> str:
    text = visible(text)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\t" else escaped(c) for c in text)


def _text(line: MarkedLine) -> str:
    return "".join(piece.text for piece in line)


def _spelt_out(line: MarkedLine) -> MarkedLine:
    """Escape the changed text of a line that would look the same as the other side's.

    A composed and a decomposed accent are an example.
    """

    def spelt(text: str) -> str:
        text = visible(text.replace("\\", "\\\\"))
        return "".join(c if c.isascii() else escaped(c) for c in text).translate(_BLANKS)

    return [Piece(spelt(text) if changed else _printable(text), changed) for text, changed in line]

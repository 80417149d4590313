"""Split a delta into word edits, so that the same edit can be recognised in other files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from golden_hooks.common.text import decode
from golden_hooks.diff.delta import Delta, Hunk
from golden_hooks.diff.drawing import WIDTH
from golden_hooks.diff.excerpt import Focus
from golden_hooks.diff.words import SEARCH_LIMIT, WordChange, changed_words

COMPARED_LINES = 2000
"""A delta with more differing lines is not split into edits, but compared as a whole."""
_FILE_ROOM = 100_000
_GROUP_ROOM = 1_000_000
_KEPT_CHARACTERS = 20_000_000
_AROUND = 80
_QUOTED = 60
# Counted in words, so that a longer number nearby does not shift where it ends.
_NEAREST = re.compile(r"(?:\W*\w+){0,3}\W?")

WordEdit = tuple[str, str]
"""The removed text and the added text."""


class EditSite(NamedTuple):
    """One place where an edit is made."""

    edit: WordEdit
    place: Hunk
    """The lines that it touches."""
    columns: WordChange | None = None
    """Its columns in the first of those lines; None if it replaces whole lines."""
    left: str = ""
    right: str = ""
    """The old text left and right of the edit. Of a long line, only the nearest words."""
    above: str = ""
    below: str = ""
    """The start of the old line above the edit, and of the line below it."""
    is_long: bool = False
    """Whether its new line is too long to be drawn whole."""


WordEdits = dict[WordEdit, list[EditSite]]


def is_too_long(delta: Delta) -> bool:
    return delta.length > COMPARED_LINES


def edits_of_all(deltas: Sequence[Delta]) -> dict[Delta, WordEdits]:
    """The edits of each delta, shortest first, until one is too long or a memory limit is hit."""
    found, room = {}, _KEPT_CHARACTERS
    for delta in sorted(dict.fromkeys(deltas), key=lambda delta: delta.length):
        if room < 0 or is_too_long(delta):
            break
        found[delta] = own = edits(delta, len(deltas))
        room -= sum(len(old) + len(new) + WIDTH * len(at) for (old, new), at in own.items())
    return found


def edits(delta: Delta, files: int = 1) -> WordEdits:
    """Each distinct edit of a text delta, with the sites where it is made.

    A word diff of a long stretch is slow, so all `files` of a report share one budget for it.
    """
    found: WordEdits = {}
    room = min(_FILE_ROOM, _GROUP_ROOM // files)
    for place in _places(delta.hunks):
        old, new = place.old_start, place.new_start
        removed, added = b"".join(delta.removed(place)), b"".join(delta.added(place))
        limit = SEARCH_LIMIT
        if limit < (size := max(len(removed), len(added))) <= room:
            limit, room = size, room - size
        for site in (_known_sites if size <= WIDTH else sites)(removed, added, limit):
            a, b, c, d = site.place
            moved = EditSite(
                site.edit,
                Hunk(old + a, old + b, new + c, new + d),
                *site[2:5],
                above=_quoted(delta.old_lines, old + a - 1),
                below=_quoted(delta.old_lines, old + b),
                is_long=size > WIDTH
                and len(b"".join(delta.new_lines[new + c : new + c + 1])) > WIDTH,
            )
            found.setdefault(site.edit, []).append(moved)
    return found


def _quoted(lines: list[bytes], number: int) -> str:
    return decode(lines[number][:_QUOTED]).strip() if 0 <= number < len(lines) else ""


def joined(places: Iterable[Hunk]) -> list[Hunk]:
    """Sort hunks, and merge those that touch or overlap."""
    hunks: list[Hunk] = []
    for place in sorted(set(places)):
        last = hunks[-1] if hunks else None
        if last and place.old_start <= last.old_end and place.new_start <= last.new_end:
            ends = max(last.old_end, place.old_end), max(last.new_end, place.new_end)
            hunks[-1] = Hunk(last.old_start, ends[0], last.new_start, ends[1])
        else:
            hunks.append(place)
    return hunks


def focus_on(chosen: Iterable[EditSite]) -> Focus:
    """The columns to keep in view when the lines of these sites are shortened."""
    focus = Focus({}, {})
    for site in sorted(chosen, key=lambda site: site.columns.old.start if site.columns else 0):
        if site.columns:
            if site.place.old_end > site.place.old_start:
                _add(focus.old.setdefault(site.place.old_start, []), site.columns.old)
            _add(focus.new.setdefault(site.place.new_start, []), site.columns.new)
    return focus


def _add(spans: list[slice], span: slice) -> None:
    if not spans or (span.start >= spans[-1].stop and span != spans[-1]):
        spans.append(span)


def _places(hunks: Iterable[Hunk]) -> Iterator[Hunk]:
    """Split each hunk whose sides are equally long into single lines.

    One unusual line in a long hunk then becomes an edit of its own.
    """
    for hunk in hunks:
        old, new = range(hunk.old_start, hunk.old_end), range(hunk.new_start, hunk.new_end)
        if len(old) == len(new):
            yield from (Hunk(a, a + 1, b, b + 1) for a, b in zip(old, new, strict=True))
        else:
            yield hunk


def sites(removed: bytes, added: bytes, limit: int) -> tuple[EditSite, ...]:
    """The edits between two runs of lines, with places counted from the start of each run."""
    old, new = _Cursor(decode(removed)), _Cursor(decode(added))
    if removed and added and removed != added:
        changes = changed_words(old.text, new.text, limit)
    else:
        changes = [WordChange(slice(0, len(old.text)), slice(0, len(new.text)))]
    return tuple(_site(old, new, _at_line_start(old.text, new.text, c)) for c in changes)


_known_sites = lru_cache(maxsize=2 * COMPARED_LINES)(sites)


class _Cursor:
    """Tracks the line number while moving forward through a text, which it reads only once."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.line = self.line_start = self._at = 0

    def move_to(self, at: int) -> None:
        if breaks := self.text.count("\n", self._at, at):
            self.line += breaks
            self.line_start = self.text.rindex("\n", self._at, at) + 1
        self._at = at

    def takes_whole_lines(self, span: slice) -> bool:
        ends_a_line = span.stop in (span.start, len(self.text)) or self.text[span.stop - 1] == "\n"
        return bool(span.start == self.line_start and ends_a_line)

    def lines(self, span: slice, whole: bool) -> tuple[int, int]:
        breaks = self.text.count("\n", span.start, span.stop)
        opens_a_line = span.stop > span.start and self.text[span.stop - 1] != "\n"
        goes_on = opens_a_line if whole else opens_a_line or span.stop < len(self.text)
        return self.line, self.line + max(breaks + goes_on, not whole)

    def columns(self, span: slice) -> slice:
        return slice(span.start - self.line_start, span.stop - self.line_start)


def _site(old: _Cursor, new: _Cursor, change: WordChange) -> EditSite:
    old.move_to(change.old.start)
    new.move_to(change.new.start)
    edit = old.text[change.old], new.text[change.new]
    whole = old.takes_whole_lines(change.old) and new.takes_whole_lines(change.new)
    # Words inserted at the start of a line also have an empty old side, but are not a whole line.
    whole = whole and (all(side[-1:] in "\n" for side in edit) or change.old.stop == len(old.text))
    place = Hunk(*old.lines(change.old, whole), *new.lines(change.new, whole))
    if whole:
        return EditSite(edit, place)
    left = old.text[max(old.line_start, change.old.start - WIDTH) : change.old.start]
    right = old.text[change.old.stop : change.old.stop + WIDTH].partition("\n")[0]
    if len(left) + len(right) >= WIDTH:
        left, right = _nearest(left[::-1])[::-1], _nearest(right)
    columns = WordChange(old.columns(change.old), new.columns(change.new))
    return EditSite(edit, place, columns, left, right)


def _nearest(text: str) -> str:
    found = _NEAREST.match(text, 0, _AROUND)
    return found[0] if found else ""


def _at_line_start(old: str, new: str, change: WordChange) -> WordChange:
    """Shift an added or removed line so that its line break comes last, not first.

    The word diff may report either, and equal edits must compare equal.
    """
    if old[change.old] and new[change.new]:
        return change
    for text, span in zip((old, new), change, strict=True):
        if not text.startswith("\n", span.start) or not text.startswith("\n", span.stop):
            return change
    return WordChange(*(slice(span.start + 1, span.stop + 1) for span in change))

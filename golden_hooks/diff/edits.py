"""Split a delta into edits, so that the same edit can be recognised in other places."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from golden_hooks.common.text import decode
from golden_hooks.diff.alignment import How, Step, aligned
from golden_hooks.diff.delta import Delta, Hunk
from golden_hooks.diff.drawing import WIDTH
from golden_hooks.diff.excerpt import Focus
from golden_hooks.diff.words import SEARCH_LIMIT, WordChange, changed_words

COMPARED_LINES = 20_000
"""A delta with more differing lines is not split into edits, but compared as a whole."""
_FILE_ROOM = 100_000
_GROUP_ROOM = 1_000_000
_KEPT_BYTES = 100_000_000
_SITE_BYTES = 300
_AROUND = 60
_BLANKS = " \t"

WordEdit = tuple[str, str]
"""The removed text and the added text."""
_LineEdit = tuple[WordEdit, WordChange, str, str]


class EditSite(NamedTuple):
    """One place where an edit is made: in a line, or to a run of whole lines."""

    edit: WordEdit
    """Whole lines are given without the indentation that they share."""
    place: Hunk
    """The lines that it touches."""
    how: How
    columns: WordChange | None = None
    """Its columns in an edited line."""
    left: str = ""
    right: str = ""
    """The nearest old text left and right of the edit. Left of whole lines is their indentation."""
    above: bytes = b""
    below: bytes = b""
    """The start of the old line above the edit, and of the line below it."""
    oddity: str = ""
    """Why it is an exception to a pattern, if it is one."""


def is_too_long(delta: Delta) -> bool:
    return delta.length > COMPARED_LINES or delta.is_rough


def sites_of_all(deltas: Sequence[Delta]) -> dict[Delta, list[EditSite]]:
    """The sites of each delta, smallest first, until a memory limit is hit."""
    found, room = {}, _KEPT_BYTES
    for delta in sorted(dict.fromkeys(deltas), key=lambda delta: delta.length):
        if room > 0 and not is_too_long(delta):
            found[delta] = own = sites(delta, len(deltas))
            room -= sum(_SITE_BYTES + len(site.edit[0]) + len(site.edit[1]) for site in own)
    return found


def sites(delta: Delta, files: int = 1, steps: Iterable[Step] | None = None) -> list[EditSite]:
    """The edits of a text delta in order: those of some `steps`, or else of every changed line.

    A word diff of a long stretch is slow, so all `files` of a report share one budget for it.
    """
    found = []
    old, new = delta.old_lines, delta.new_lines
    room = min(_FILE_ROOM, _GROUP_ROOM // files)
    for place, how in aligned(delta) if steps is None else steps:
        a, b, c, d = place
        above = old[a - 1][:_AROUND] if a else b""
        below = old[b][:_AROUND] if b < len(old) else b""
        if how != "edited":
            edit, indent = _unindented(decode(b"".join(old[a:b])), decode(b"".join(new[c:d])))
            found.append(EditSite(edit, place, how, None, indent, "", above, below))
            continue
        limit = SEARCH_LIMIT
        if limit < (size := max(len(old[a]), len(new[c]))) <= room:
            limit, room = size, room - size
        in_line = _known_line_edits if size <= WIDTH else _line_edits
        for edit, columns, left, right in in_line(old[a], new[c], limit):
            found.append(EditSite(edit, place, how, columns, left, right, above, below))
    return found


def narrowed(site: EditSite, lines: Sequence[str], start: int, end: int) -> EditSite:
    """Some of the `lines` that a site removes or adds, as a site of their own."""
    text = "".join([site.left + line if line.strip() else line for line in lines[start:end]])
    a, b, c, _ = site.place
    if site.edit[0]:
        (edit, indent), place = _unindented(text, ""), Hunk(a + start, a + end, c, c)
    else:
        (edit, indent), place = _unindented("", text), Hunk(a, b, c + start, c + end)
    return EditSite(edit, place, site.how, None, indent, "", site.above, site.below, site.oddity)


def split_text(text: str) -> list[str]:
    """Split into lines, keeping their ends. Only LF ends a line, as in git."""
    return io.StringIO(text, "\n").readlines()


def _unindented(old: str, new: str) -> tuple[WordEdit, str]:
    text = old or new
    if (old and new) or text[0] not in _BLANKS or text.isspace():
        return (old, new), ""
    lines = text.split("\n")
    indent = os.path.commonprefix(  # noqa: RUF071
        [line[: len(line) - len(line.lstrip(_BLANKS))] for line in lines if line.strip()]
    )
    text = "\n".join([line.removeprefix(indent) if line.strip() else line for line in lines])
    return ((text, "") if old else ("", text)), indent


def _line_edits(removed: bytes, added: bytes, limit: int) -> list[_LineEdit]:
    """The edits of one line. A line that a second diff matched may have one empty edit."""
    old, new = decode(removed), decode(added)
    changes = changed_words(old, new, limit) or [WordChange(slice(0, 0), slice(0, 0))]
    return [
        (
            (old[change.old], new[change.new]),
            change,
            old[max(change.old.start - _AROUND, 0) : change.old.start],
            old[change.old.stop : change.old.stop + _AROUND].removesuffix("\n"),
        )
        for whole in _across_hyphens(old, changes)
        for change in _apart_from_blanks(old, new, whole)
    ]


_known_line_edits = lru_cache(maxsize=4000)(_line_edits)


def _across_hyphens(old: str, changes: list[WordChange]) -> list[WordChange]:
    """Join changes with only a hyphen between them, as in a hash or a date."""
    found = changes[:1]
    for change in changes[1:]:
        last = found[-1]
        if change.old.start - last.old.stop == 1 and old[last.old.stop] == "-":
            spans = (slice(a.start, b.stop) for a, b in zip(last, change, strict=True))
            found[-1] = WordChange(*spans)
        else:
            found.append(change)
    return found


def _apart_from_blanks(old: str, new: str, change: WordChange) -> Iterator[WordChange]:
    """Split off the padding that changed beside a word, and any change of indentation."""
    (a, b), (c, d) = ((span.start, span.stop) for span in change)
    was, now = old[a:b], new[c:d]
    if not (was.strip() or now.strip()) or (was == was.strip() and now == now.strip()):
        yield change
        return
    heads = len(was) - len(was.lstrip(_BLANKS)), len(now) - len(now.lstrip(_BLANKS))
    if all(heads) or (any(heads) and not a and not c):
        yield WordChange(slice(a, a + heads[0]), slice(c, c + heads[1]))
        a, c, was, now = a + heads[0], c + heads[1], was[heads[0] :], now[heads[1] :]
    ends = a + len(was.rstrip(_BLANKS)), c + len(now.rstrip(_BLANKS))
    if ends[0] < b and ends[1] < d:
        yield WordChange(slice(a, ends[0]), slice(c, ends[1]))
        yield WordChange(slice(ends[0], b), slice(ends[1], d))
    else:
        yield WordChange(slice(a, b), slice(c, d))


def joined(places: Iterable[Hunk]) -> list[Hunk]:
    """Sort hunks, and merge those that touch or overlap."""
    hunks: list[Hunk] = []
    old_end = new_end = -1
    for place in sorted(set(places)):
        a, b, c, d = place
        if a <= old_end and c <= new_end:
            old_end, new_end = max(old_end, b), max(new_end, d)
            hunks[-1] = Hunk(hunks[-1].old_start, old_end, hunks[-1].new_start, new_end)
        else:
            old_end, new_end = b, d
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

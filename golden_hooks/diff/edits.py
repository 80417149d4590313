"""A delta as a set of edits, which can be recognised in other files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from golden_hooks.diff.delta import Delta, Hunk
from golden_hooks.diff.excerpt import differing_lines
from golden_hooks.diff.words import changed_words
from golden_hooks.text import decode

COMPARED_LINES = 2000
"""A delta with more differing lines is one edit, equal only to one with the very same lines."""
_REPEATED = 3
_ODD_LINES = 5

Edit = tuple[str, str]
"""The words that went and the words that came."""


def is_too_long(delta: Delta) -> bool:
    return len(delta.hunks) > COMPARED_LINES or differing_lines(delta.hunks) > COMPARED_LINES


def edits(delta: Delta) -> dict[Edit, list[Hunk]]:
    """Each distinct edit of a text file, with the places where it is made."""
    if is_too_long(delta):
        removed = b"".join([line for hunk in delta.hunks for line in delta.removed(hunk)])
        added = b"".join([line for hunk in delta.hunks for line in delta.added(hunk)])
        return {(decode(removed), decode(added)): delta.hunks}
    found: dict[Edit, list[Hunk]] = {}
    for place in _places(delta.hunks):
        for edit in _word_edits(b"".join(delta.removed(place)), b"".join(delta.added(place))):
            found.setdefault(edit, []).append(place)
    return found


def oddities(places: Mapping[Edit, list[Hunk]]) -> list[Hunk]:
    """Where the rare edits are, if they are few and all the others repeat."""
    rare = joined(place for found in places.values() if len(found) < _REPEATED for place in found)
    return rare if differing_lines(rare) <= _ODD_LINES else []


def joined(places: Iterable[Hunk]) -> list[Hunk]:
    """Places in order, with neighbours made one hunk again."""
    hunks: list[Hunk] = []
    for place in sorted(set(places)):
        if hunks and (hunks[-1].old_end, hunks[-1].new_end) == (place.old_start, place.new_start):
            hunks[-1] = hunks[-1]._replace(old_end=place.old_end, new_end=place.new_end)
        else:
            hunks.append(place)
    return hunks


def _places(hunks: list[Hunk]) -> Iterator[Hunk]:
    """Line by line where the lines pair up, so that one odd line in a long hunk stands alone."""
    for hunk in hunks:
        old, new = range(hunk.old_start, hunk.old_end), range(hunk.new_start, hunk.new_end)
        if len(old) == len(new):
            yield from (Hunk(a, a + 1, b, b + 1) for a, b in zip(old, new, strict=True))
        else:
            yield hunk


@lru_cache(maxsize=1024)
def _word_edits(removed: bytes, added: bytes) -> tuple[Edit, ...]:
    old, new = decode(removed), decode(added)
    if not old or not new or old == new:
        return ((old, new),)
    return tuple(dict.fromkeys((old[c.old], new[c.new]) for c in changed_words(old, new)))

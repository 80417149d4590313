"""Find the lines that differ between two texts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import repeat
from operator import add, itemgetter, sub
from typing import NamedTuple

EXACT_LIMIT = 8 * 2**20
"""In bytes. Markers store digests of the hunks of texts up to this size, so those never change."""
_LARGE_DIFFERENCE = 20_000
_WINDOW = 2000
_HUNK_HEADER = rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@"


class Hunk(NamedTuple):
    """Old lines [old_start, old_end) became new lines [new_start, new_end), counted from 0."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def myers(old: bytes, new: bytes) -> list[Hunk]:
    """Git's hunks, with no context and no indent heuristic."""
    import pygit2

    # The patch keeps no reference to its inputs, so `old` and `new` must outlive it.
    patch = pygit2.Patch.create_from(
        old, new, flag=pygit2.enums.DiffOption.FORCE_TEXT, context_lines=0
    )
    # Reading the headers is many times faster than walking pygit2's hunk objects.
    headers = re.findall(_HUNK_HEADER, patch.data)
    # Column by column, as calls for each hunk would take longer than the diff itself.
    old_at, old_count, new_at, new_count = (list(map(itemgetter(n), headers)) for n in range(4))
    bounds = zip(*_spans(old_at, old_count), *_spans(new_at, new_count), strict=True)
    return list(map(tuple.__new__, repeat(Hunk), bounds))


def _spans(starts: list[bytes], counts: list[bytes]) -> tuple[list[int], list[int]]:
    """The starts and the ends on one side. An empty span is headed with the line before it."""
    lengths = [int(count) if count else 1 for count in counts]
    firsts = list(map(sub, map(int, starts), map(bool, lengths)))
    return firsts, list(map(add, firsts, lengths))


def differing_lines(hunks: Sequence[Hunk]) -> int:
    """A line and its replacement count as one."""
    return sum([b - a if b - a > d - c else d - c for a, b, c, d in hunks])


def rough_hunks(old: list[bytes], new: list[bytes]) -> list[Hunk] | None:
    """The first hunks of two texts that differ a lot, then all the rest as one; else None."""
    before, after = Counter(old), Counter(new)
    surplus = sum(count - min(count, after.get(line, 0)) for line, count in before.items())
    if max(surplus, surplus + len(new) - len(old)) <= _LARGE_DIFFERENCE:
        return None
    pairs = enumerate(zip(old, new, strict=False))
    start = next((at for at, (was, now) in pairs if was != now), min(len(old), len(new)))
    window = (b"".join(side[start : start + _WINDOW]) for side in (old, new))
    # The last hunk of a window may be an artefact of where that ends.
    *first, last = (Hunk(*(start + at for at in hunk)) for hunk in myers(*window))
    return [*first, Hunk(last.old_start, len(old), last.new_start, len(new))]

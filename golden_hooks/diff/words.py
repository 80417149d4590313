"""Find the words that differ between two texts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate, compress, count
from operator import ne
from typing import NamedTuple

from golden_hooks.diff.delta import Delta

SEARCH_LIMIT = 4000
"""A differing stretch of more characters than this counts as one change."""
_MARGIN = 64
# A number is one word, so that 1.20 -> 1.21 and 35.20 -> 35.21 are different edits.
_WORD = re.compile(r"\d{1,32}(?:[.,]\d{1,32}){1,4}|\w{1,48}|[ \t]{1,48}|.", re.DOTALL)
_SHORT = 64


class WordChange(NamedTuple):
    """The characters of the old text that were replaced, and those that replaced them."""

    old: slice
    new: slice


def changed_words(old: str, new: str, limit: int = SEARCH_LIMIT) -> list[WordChange]:
    """The word diff of two texts. A differing stretch longer than `limit` is one change."""
    if old == new:
        return []
    start = spare = 0
    if max(len(old), len(new)) > SEARCH_LIMIT:
        head, tail = shared_ends(old, new)
        if max(len(old), len(new)) - head - tail > limit:
            return [WordChange(slice(head, len(old) - tail), slice(head, len(new) - tail))]
        start, spare = max(head - _MARGIN, 0), max(tail - _MARGIN, 0)
    old_words = _WORD.findall(old, start, len(old) - spare)
    new_words = _WORD.findall(new, start, len(new) - spare)
    old_at = [*accumulate(map(len, old_words), initial=start)]
    new_at = [*accumulate(map(len, new_words), initial=start)]
    return [
        WordChange(slice(old_at[a], old_at[b]), slice(new_at[c], new_at[d]))
        for a, b, c, d in _differing_runs(old_words, new_words)
    ]


def _differing_runs(old: list[str], new: list[str]) -> list[tuple[int, ...]]:
    head, tail = shared_ends(old, new)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if set(old).isdisjoint(new):
        return [(head, head + len(old), head, head + len(new))]
    # One word to a line lets the line differ do the work.
    sides = ("".join(f"{word!a}\n" for word in words).encode() for words in (old, new))
    return [tuple(head + at for at in hunk) for hunk in Delta(*sides).hunks]


def shared_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """The lengths of the common prefix and the common suffix, which never overlap."""
    head = _shared_start(old, new)
    return head, _shared_start(old[head:][::-1], new[head:][::-1])


def _shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    low, high = 0, min(len(one), len(other))
    if high <= _SHORT:
        return next(compress(count(), map(ne, one, other)), high)
    # A binary search, because a line may be megabytes long.
    while low < high:
        middle = (low + high + 1) // 2
        if one[low:middle] == other[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low

"""Find the words that differ between two texts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate, compress, count
from operator import ne, sub
from typing import NamedTuple

from golden_hooks.diff.delta import myers

SEARCH_LIMIT = 4000
"""A differing stretch of more characters than this counts as one change."""
_MARGIN = 64
# A number is one word, so that 1.20 -> 1.21 and 35.20 -> 35.21 are different edits.
_WORDS = r"\d{1,32}(?:[.,]\d{1,32}){1,4}|\w{1,128}|[ \t]{1,128}|[-=~^*#.─━═]{3,128}|."
_WORD = re.compile(_WORDS, re.DOTALL)
ENCODED = r"(?=[A-Za-z+/]{0,40}\d)(?=[a-z\d+/]{0,40}[A-Z])[A-Za-z\d+/]{80,}=*"
"""Base64. It is one word too, because any parts that two such texts share are chance."""
_WORD_OR_ENCODED = re.compile(f"{ENCODED}|{_WORDS}", re.DOTALL)
_ENCODED_LENGTH = 80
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
    may_be_encoded = len(old) >= _ENCODED_LENGTH and (
        len(old) > SEARCH_LIMIT or max(map(len, old.split()), default=0) >= _ENCODED_LENGTH
    )
    split = (_WORD_OR_ENCODED if may_be_encoded else _WORD).findall
    old_words, new_words = split(old, start, len(old) - spare), split(new, start, len(new) - spare)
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
    if len(old) == len(new):
        places = list(compress(count(head), map(ne, old, new)))
        if 1 not in map(sub, places[1:], places):
            return [(at, at + 1, at, at + 1) for at in places]
    # One word to a line lets the line differ do the work.
    sides = ("\n".join([*map(ascii, words), ""]).encode() for words in (old, new))
    return [(head + a, head + b, head + c, head + d) for a, b, c, d in myers(*sides)]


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

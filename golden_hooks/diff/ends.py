"""How much two sequences have in common at either end."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress, count
from operator import ne

_SHORT = 64


def shared_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """The lengths of the equal start and the equal end, which do not overlap."""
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

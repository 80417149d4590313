"""Search a diff that is too long to be split into edits for the few lines that stand out.

Each pass counts over all changed lines at once, so the search is linear and costs about as much as
the diff itself.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, count, islice

from golden_hooks.diff.alignment import Step
from golden_hooks.diff.delta import Delta, Hunk

_FEW = 20
"""A pass that finds more rare things than this has found no rule, and so no exception."""
_SAMPLED_LINES = 500
_SIGNS = b"!\"#$%&'()*+,/:;<=>?@[]^`{|}~"
_SIGNS_AS_BLANKS = bytes.maketrans(_SIGNS, b" " * len(_SIGNS))

_Lines = Sequence[bytes]


def rare_steps(delta: Delta) -> list[Step]:
    """The changed lines that are unlike the others, in order."""
    texts = [text.removesuffix(b"\n") for text in (delta.all_removed, delta.all_added)]
    shapes = [text.translate(None, b"0123456789").split(b"\n") for text in texts]
    counts = list(map(Counter, shapes))
    # Where numbers change on most lines, as ids do, only the other words can stand out.
    if len(_surplus(*(text.split(b"\n", _SAMPLED_LINES)[:-1] for text in texts))) <= _FEW:
        lines = [text.split(b"\n") for text in texts]
        surplus = _surplus(*lines)
    else:
        surplus, lines = _surplus(*counts), shapes
    places: set[Hunk] = set()
    for side, sign in enumerate((-1, 1)):
        places.update(_places(delta.hunks, _rare_shapes(shapes[side], counts[side]), bool(side)))
        words = [word for word, more in surplus.items() if more * sign > 0]
        rows = _holders(words, lines[side]) if len(words) <= _FEW else ()
        for place in _places(delta.hunks, rows, bool(side)):
            if lines is shapes or _changes_any(delta, place, words):
                places.add(place)
    return [
        Step(place, "edited" if delta.removed(place) and delta.added(place) else "lone")
        for place in sorted(places)
        if delta.removed(place) != delta.added(place)
    ]


def _rare_shapes(shapes: _Lines, counts: Counter[bytes]) -> Iterable[int]:
    """The rows of the lines that, apart from their numbers, read like few others."""
    rare = {shape for shape, times in counts.items() if times <= _FEW}
    if not 0 < len(rare) <= _FEW:
        return ()
    return compress(count(), map(rare.__contains__, shapes))


def _surplus(removed: Iterable[bytes], added: Iterable[bytes]) -> dict[bytes, int]:
    """The words that one side has slightly more often, and by how much the new side is ahead."""
    old, new = (Counter(_words(b" ".join(side))) for side in (removed, added))
    differences = ((word, new[word] - old[word]) for word, _ in old.items() ^ new.items())
    return {word: more for word, more in differences if abs(more) <= _FEW}


def _holders(words: Iterable[bytes], lines: _Lines) -> Iterator[int]:
    """The rows that hold each word, if they are few."""
    for word in words:
        rows = (row for row, line in enumerate(lines) if word in line and word in _words(line))
        if len(found := list(islice(rows, _FEW + 1))) <= _FEW:
            yield from found


def _changes_any(delta: Delta, place: Hunk, words: Iterable[bytes]) -> bool:
    return not _surplus(delta.removed(place), delta.added(place)).keys().isdisjoint(words)


def _words(text: bytes) -> list[bytes]:
    return text.translate(_SIGNS_AS_BLANKS).split()


def _places(hunks: Sequence[Hunk], rows: Iterable[int], is_new: bool) -> Iterator[Hunk]:
    """The place of each row. Rows count the changed lines of one side, from 0."""
    if not (rows := list(rows)):
        return
    starts = [0, *accumulate([d - c if is_new else b - a for a, b, c, d in hunks])]
    for row in filter(starts[-1].__gt__, rows):
        at = bisect_right(starts, row) - 1
        (a, b, c, d), skipped = hunks[at], row - starts[at]
        old, new = min(a + skipped, b), min(c + skipped, d)
        is_paired = b - a == d - c
        yield Hunk(old, old + (is_paired or not is_new), new, new + (is_paired or is_new))

"""Say which old line became which new line, and which lines only moved or were laid out anew."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice, pairwise
from operator import itemgetter, ne
from typing import Literal, NamedTuple

from golden_hooks.diff.delta import Delta, Hunk, myers
from golden_hooks.diff.invisible import same_but_for_white_space

_ALIKE = 0.5
_PLAINLY_ALIKE = 0.7
_REACH = 8
"""How far from its own position a line looks for the line that it became."""
_PER_LINE = 0.02
"""How much more alike a line must be, for each line that it is further away."""
_COMPARED_BYTES = 400
_MOVED_LETTERS = 20
"""As in git's `--color-moved`, a shorter run of lines recurs by chance."""
_SEVERAL_WORDS = 4
_TRIED_PLACES = 4
_SHUFFLED_LINES = 6
_TOKEN = re.compile(rb"[\w\x80-\xff]+|\S")
_NO_LETTER = bytes(code for code in range(128) if not chr(code).isalnum())

How = Literal["edited", "lone", "moved", "wrapped"]


class Step(NamedTuple):
    """One edited line, a run of lines on one side only, or lines that break in other places."""

    place: Hunk
    how: How


def aligned(delta: Delta) -> Iterator[Step]:
    """Split the hunks into steps, in order. Each changed line is in exactly one."""
    old, new = delta.old_lines, delta.new_lines
    if delta.length >= _SHUFFLED_LINES and len(old) == len(new) and sorted(old) == sorted(new):
        yield from (Step(side, "moved") for hunk in delta.hunks for side in _sides(hunk))
        return
    unsettled = _maybe_moved(old, new, delta.hunks)
    parts = [
        part
        for hunk in delta.hunks
        for part in ((hunk,) if hunk in unsettled else _settled(old, new, hunk))
    ]
    moved = _moved(old, new, [part for part in parts if isinstance(part, Hunk)])
    for part in parts:
        if isinstance(part, Step):
            yield part
        elif not moved[0] and (part.old_start == part.old_end or part.new_start == part.new_end):
            yield Step(part, "lone")
        else:
            yield from _steps(old, new, part, moved)


def _sides(hunk: Hunk) -> list[Hunk]:
    a, b, c, d = hunk
    return [Hunk(a, b, c, c)] * (b > a) + [Hunk(b, b, c, d)] * (d > c)


def _maybe_moved(old: list[bytes], new: list[bytes], hunks: Sequence[Hunk]) -> set[Hunk]:
    """Where a line replaces one that is unlike it, and either also comes or goes elsewhere."""
    if not (single := [(a, c) for a, b, c, d in hunks if b - a == d - c == 1]):
        return set()
    went = {content(line) for a, b, c, d in hunks if c == d for line in old[a:b]}
    came = {content(line) for a, b, c, d in hunks if a == b for line in new[c:d]}
    return {
        Hunk(a, a + 1, c, c + 1)
        for a, c in single
        if (came and content(old[a]) in came) or (went and content(new[c]) in went)
        if _likeness(_tokens(old[a][:_COMPARED_BYTES]), _tokens(new[c][:_COMPARED_BYTES])) < _ALIKE
    }


def _settled(old: list[bytes], new: list[bytes], hunk: Hunk) -> Iterator[Step | Hunk]:
    """The steps that a hunk shows by itself, and between them the stretches that are still open."""
    a, b, c, d = hunk
    if a == b or c == d:
        yield hunk
        return
    if b - a == d - c == 1 and bool(old[a].strip()) == bool(new[c].strip()):
        yield Step(hunk, "edited")
        return
    before, after = [line.strip() for line in old[a:b]], [line.strip() for line in new[c:d]]
    if set(filter(None, before)).isdisjoint(after):
        gaps = [Hunk(0, b - a, 0, d - c)]
    else:
        gaps = myers(b"\n".join([*before, b""]), b"\n".join([*after, b""]))
    is_reflowed = b - a != d - c and any(x > w and z > y for w, x, y, z in gaps)
    if is_reflowed and same_but_for_white_space(b"\n".join(before), b"\n".join(after)):
        yield Step(hunk, "wrapped")
        return
    done = 0
    for w, x, y, z in [*gaps, (b - a, b - a, d - c, d - c)]:
        for at in range(done, w):
            yield Step(Hunk(a + at, a + at + 1, c + at + y - w, c + at + y - w + 1), "edited")
        if x > w or z > y:
            yield Hunk(a + w, a + x, c + y, c + z)
        done = x


def _moved(old: list[bytes], new: list[bytes], gaps: Sequence[Hunk]) -> tuple[set[int], set[int]]:
    """The old and the new lines of the runs that were removed in one place and added in another."""
    if not (any(b > a for a, b, _, _ in gaps) and any(d > c for _, _, c, d in gaps)):
        return set(), set()
    added = {at: content(new[at]) for _, _, c, d in gaps for at in range(c, d)}
    left: set[int] = set()
    came: set[int] = set()
    removed = (line for a, b, _, _ in gaps for line in old[a:b])
    if set(filter(None, added.values())).isdisjoint(map(content, removed)):
        return left, came
    places: dict[bytes, deque[int]] = defaultdict(deque)
    for at, text in added.items():
        places[text].append(at)
    for start, end, _, _ in gaps:
        at = start
        while at < end:
            free = places.get(content(old[at])) or deque()
            while free and free[0] in came:
                free.popleft()
            length, target = 0, 0
            for there in islice(free, _TRIED_PLACES):
                run = 0
                while at + run < end and added.get(there + run) == content(old[at + run]):
                    run += 1
                length, target = max((length, target), (run, there), key=lambda found: found[0])
            letters = len(b"".join(old[at : at + length]).translate(None, _NO_LETTER))
            is_whole = length == end - start or added.keys().isdisjoint(
                (target - 1, target + length)
            )
            if letters >= _MOVED_LETTERS or (letters and (is_whole or len(free) == 1)):
                left.update(range(at, at + length))
                came.update(range(target, target + length))
                for taken in range(target, target + length):
                    del added[taken]
            at += length or 1
    return left, came


def content(line: bytes) -> bytes:
    """A line without what follows from its place: its indentation, and a comma at its end."""
    return line.strip().removesuffix(b",")


def has_letters(line: bytes) -> bool:
    return bool(line.translate(None, _NO_LETTER))


def _steps(
    old: list[bytes], new: list[bytes], gap: Hunk, moved: tuple[set[int], set[int]]
) -> Iterator[Step]:
    a, b, c, d = gap
    before = [at for at in range(a, b) if at not in moved[0]]
    after = [at for at in range(c, d) if at not in moved[1]]
    pairs = _paired([old[at] for at in before], [new[at] for at in after])
    for old_at, new_at in [*((before[x], after[y]) for x, y in pairs), (b, d)]:
        for has_moved, run in groupby(range(a, old_at), moved[0].__contains__):
            start, a = a, a + len(list(run))
            yield Step(Hunk(start, a, c, c), "moved" if has_moved else "lone")
        for has_moved, run in groupby(range(c, new_at), moved[1].__contains__):
            start, c = c, c + len(list(run))
            yield Step(Hunk(a, a, start, c), "moved" if has_moved else "lone")
        if old_at < b:
            yield Step(Hunk(a, a + 1, c, c + 1), "edited")
            a, c = a + 1, c + 1


def _paired(old: list[bytes], new: list[bytes]) -> list[tuple[int, int]]:
    """Pair the most alike lines first, and never so that two pairs cross."""
    if not (old and new):
        return []
    if len(old) == len(new) == 1:
        return [(0, 0)] if old[0].strip() and new[0].strip() else []
    if len(old) == len(new) and all(map(_differ_in_one_word, old, new)):
        return [(at, at) for at in range(len(old))]
    before, after = ([_tokens(line[:_COMPARED_BYTES]) for line in side] for side in (old, new))
    surplus = len(new) - len(old)
    if not surplus and all(map(_PLAINLY_ALIKE.__le__, map(_likeness, before, after))):
        return [(at, at) for at in range(len(old))]
    candidates, rows = [], range(len(new))
    for x, tokens in filter(itemgetter(1), enumerate(before)):
        near = {*rows[max(x - _REACH, 0) : x + _REACH]}
        near.update(rows[max(x + surplus - _REACH, 0) : max(x + surplus + _REACH, 0)])
        for y in near:
            if (likeness := _likeness(tokens, after[y])) >= _ALIKE:
                distance = min(abs(y - x), abs(y - x - surplus))
                candidates.append((_PER_LINE * distance - likeness, abs(x - y), x, y))
    pairs = [(-1, -1), (len(old), len(new))]
    for _, _, x, y in sorted(candidates):
        at = bisect_left(pairs, (x, -1))
        if x < pairs[at][0] and pairs[at - 1][1] < y < pairs[at][1]:
            pairs.insert(at, (x, y))
    found = []
    for (x, y), (next_x, next_y) in pairwise(pairs):
        between = list(zip(range(x + 1, next_x), range(y + 1, next_y), strict=False))
        # Lines that stand in each other's place belong together, if they are built alike.
        sizes = [(len(before[one]), len(after[other])) for one, other in between]
        fit = all(was and now and (was == now or len(sizes) == 1) for was, now in sizes)
        found += [*between * (fit and next_x - x == next_y - y), (next_x, next_y)]
    return found[:-1]


def _differ_in_one_word(old: bytes, new: bytes) -> bool:
    """A quick test for the commonest edit, in lines that have several other words."""
    before, after = old.split(), new.split()
    return len(before) == len(after) >= _SEVERAL_WORDS and sum(map(ne, before, after)) == 1


@lru_cache(maxsize=4000)
def _tokens(line: bytes) -> frozenset[bytes]:
    """The tokens of a line, and one more for how many numbers it has, whatever their values."""
    tokens = frozenset(_TOKEN.findall(line))
    numbers = sum(map(bytes.isdigit, tokens))
    return tokens | {b"#" * numbers} if numbers else tokens


def _likeness(one: frozenset[bytes], other: frozenset[bytes]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)

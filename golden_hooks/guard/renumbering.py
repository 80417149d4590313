"""Pair the old values of one test with its new ones, although their numbers may have shifted."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from operator import attrgetter

from golden_hooks.diff.words import shared_ends
from golden_hooks.guard.model import Value

_Partners = dict[int, int]
"""For an old value's index, that of the new value in its place."""
_subject = attrgetter("subject")


def is_counted(old: Sequence[Value], new: Sequence[Value]) -> bool:
    """Whether both sides count without a gap. With a file for each value, not all are seen."""
    first = old[0].position
    sides = ([value.position for value in side] for side in (old, new))
    return not old[0].address.entry or all(
        numbers == list(range(first, first + len(numbers))) for numbers in sides
    )


def align(old: Sequence[Value], new: Sequence[Value]) -> _Partners | None:
    """Pair by asserted expression and by order; None if only the numbers can be trusted."""
    partners = _by_sole_subject(old, new)
    for key in (attrgetter("subject", "key"), _subject) if len(old) != len(new) else ():
        partners |= _within_gaps(old, new, partners, key)
    # What is left between the same two neighbours has taken each other's place.
    for olds, news in _gaps(old, new, partners):
        partners.update(zip(olds, news, strict=False))
    for at, to in partners.items():
        # A value that shifts must take its expression along, or it may now stand for another.
        has_shifted = old[at].address != new[to].address and old[at].key == new[to].key
        if has_shifted and old[at].subject != new[to].subject:
            return None
    return partners


def _by_sole_subject(old: Sequence[Value], new: Sequence[Value]) -> _Partners:
    pairs = _unique_matches([*map(_subject, old)], [*map(_subject, new)])
    return {at: to for at, to in pairs if old[at].subject is not None}


def _within_gaps(
    old: Sequence[Value],
    new: Sequence[Value],
    partners: _Partners,
    key: Callable[[Value], Hashable],
) -> _Partners:
    """Between the pairs so far, pair the values that have the same key, in order."""
    found: _Partners = {}
    for olds, news in _gaps(old, new, partners):
        wanted, offered = [key(old[at]) for at in olds], [key(new[to]) for to in news]
        found |= {olds[at]: news[to] for at, to in _common_subsequence(wanted, offered)}
    return found


def _gaps(
    old: Sequence[Value], new: Sequence[Value], partners: _Partners
) -> list[tuple[list[int], list[int]]]:
    """The unpaired indexes of both sides, grouped by the pair that they follow."""
    gaps: defaultdict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    paired_new = {to: to for to in partners.values()}
    for side, (values, paired) in enumerate(((old, partners), (new, paired_new))):
        behind = -1
        for at in range(len(values)):
            if at in paired:
                behind = paired[at]
            else:
                gaps[behind][side].append(at)
    return list(gaps.values())


def _common_subsequence(one: list[Hashable], other: list[Hashable]) -> list[tuple[int, int]]:
    """The indexes of equal items, in order. If one side contains the other, it finds them all.

    Otherwise it pairs the equal ends, and between them the unique items, as patience diff does.
    A longest common subsequence would take quadratic time.
    """
    if len(one) > len(other):
        return [(at, to) for to, at in _common_subsequence(other, one)]
    rest = iter(enumerate(other))
    places = [next((to for to, offered in rest if offered == item), -1) for item in one]
    if -1 not in places:
        return list(enumerate(places))
    head, tail = shared_ends(one, other)
    middle = _unique_matches(one[head : len(one) - tail], other[head : len(other) - tail])
    return [
        *((at, at) for at in range(head)),
        *((head + at, head + to) for at, to in _longest_increasing(middle)),
        *((len(one) - back, len(other) - back) for back in range(tail, 0, -1)),
    ]


def _unique_matches(one: list[Hashable], other: list[Hashable]) -> list[tuple[int, int]]:
    """The indexes of the items that each side has exactly once."""
    here, there = Counter(one), Counter(other)
    places = {item: to for to, item in enumerate(other)}
    return [(at, places[item]) for at, item in enumerate(one) if here[item] == there[item] == 1]


def _longest_increasing(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most pairs whose second indexes rise, as their first ones do."""
    tails: list[int] = []
    lengths = []
    for _, to in pairs:
        lengths.append(length := bisect_left(tails, to))
        tails[length : length + 1] = [to]
    kept: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(tails) - len(kept) - 1:
            kept.append(pair)
    return kept[::-1]

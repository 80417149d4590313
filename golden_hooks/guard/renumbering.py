"""Pair old and new values under names that count, although their numbers may have shifted."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count, takewhile
from operator import attrgetter

from golden_hooks.diff.words import shared_ends
from golden_hooks.guard.model import Address, Pair, Sides, Test, Value
from golden_hooks.guard.steps import OwnSteps, after_steps

_Partners = dict[int, int]
"""For an old value's index, that of the new value in its place."""
_Run = tuple[list[Value], list[Value]]
_Proof = Callable[[Value, Value], bool]
"""Whether an old and a new value are surely one expectation."""
_NUMBERS_IN_A_NAME = 3
_subject = attrgetter("subject")
_assertion = attrgetter("subject", "id", "mode")


def numbered_runs(sides: Sides) -> Iterator[_Run]:
    """The old and new values, in order, of each run of names that differ only in a count.

    Those are the values of one test, or the rows `case0`, `case1` where one is added.
    """
    tests: defaultdict[Test, _Run] = defaultdict(lambda: ([], []))
    for side, values in enumerate((sides.before, sides.after)):
        for value in values.values():
            if test := value.test:
                tests[test][side].append(value)
    for run in tests.values():
        if all(run) and [*map(_assertion, run[0])] != [*map(_assertion, run[1])]:
            old, new = (sorted(side, key=attrgetter("position")) for side in run)
            if _is_counted(old, new):
                yield old, new
    yield from (
        run for name in sides.after if name not in sides.before for run in _rows(sides, name)
    )


def _rows(sides: Sides, name: Address) -> Iterator[_Run]:
    """The runs in which `name` is the first new one, for each number in it."""

    def is_shared(address: Address) -> bool:
        return address in sides.before and address in sides.after

    text = name.entry or name.path
    for digits in list(re.finditer(r"[0-9]{1,9}", text))[-_NUMBERS_IN_A_NAME:]:
        last = int(digits[0])
        shared: list[Address] = []
        for width in {0, len(digits[0])}:  # `10` may follow `9` or `09`.
            spelled = partial(_with_numbers, name, digits, width)
            earlier = list(takewhile(is_shared, spelled(range(last - 1, -1, -1))))
            if len(earlier) > len(shared) and next(spelled([last])) == name:
                names, shared = spelled, earlier[::-1]
        # All entries of a file are seen, so theirs must count from the start. `404` is no count.
        if shared and (not name.entry or last - len(shared) <= 1):
            added = takewhile(sides.after.__contains__, names(count(last)))
            old, new = (
                [sides.before[one] for one in shared],
                [sides.after[one] for one in (*shared, *added)],
            )
            is_at_end = not any(is_shared(value.address) for value in new[len(shared) :])
            if is_at_end and (new[0].test is None or new[0].test != new[-1].test):
                yield old, new


def _with_numbers(
    name: Address, digits: re.Match[str], width: int, numbers: Iterable[int]
) -> Iterator[Address]:
    for number in numbers:
        text = f"{digits.string[: digits.start()]}{number:0{width}}{digits.string[digits.end() :]}"
        yield Address(name.path, text) if name.entry else Address(text)


def _is_counted(old: Sequence[Value], new: Sequence[Value]) -> bool:
    """Whether both sides count without a gap. With a file for each value, not all are seen."""
    first = old[0].position
    sides = ([value.position for value in side] for side in (old, new))
    return not old[0].address.entry or all(
        numbers == list(range(first, first + len(numbers))) for numbers in sides
    )


def pair(old: list[Value], new: list[Value], own: OwnSteps, is_proven: _Proof) -> list[Pair] | None:
    """The values of a run, paired in order as their steps leave them; None to go by number."""
    held = {value.key for value in new}
    expected = {value.address: after_steps(value, own, held) for value in old}
    subjects = [value.subject for value in new]
    # An assertion that is still there was not removed, whatever was approved.
    still_there = set(subjects) & _sole([value.subject for value in old])
    expected |= {
        one.address: expected[one.address] or one for one in old if one.subject in still_there
    }
    has_same_assertions = subjects == [value.subject for value in old] and all(expected.values())
    if has_same_assertions:
        return None
    unpaired = {value.address: value for value in new}
    partners = _take_recorded_partners(old, unpaired, own)
    for name, shifted in _shifted_along(old, new, partners, is_proven).items():
        partners[name] = unpaired.pop(shifted.address)
    others = [value for name, value in expected.items() if value and name not in partners]
    offered = list(unpaired.values())
    if (found := _align(others, offered, is_proven)) is None:
        return None
    partners |= {others[at].address: unpaired.pop(offered[to].address) for at, to in found.items()}
    # An approved removal does not approve a new value under the same number.
    rest: list[Pair] = [
        (one, unpaired.pop(one.address, None)) for one in old if one.address not in partners
    ]
    rest += [(None, one) for one in unpaired.values()]
    # An equal pair that is left over is out of order, so the others did not merely shift.
    if any(one and other and one.key == other.key and expected[one.address] for one, other in rest):
        return None
    return [*((one, partners[one.address]) for one in old if one.address in partners), *rest]


def _take_recorded_partners(
    old: list[Value], unpaired: dict[Address, Value], own: OwnSteps
) -> dict[Address, Value]:
    """Keep the pairs that a step records exactly, unless the asserted expression went elsewhere."""
    subjects = {value.subject for value in unpaired.values()}
    partners = {}
    for value in old:
        for step in own.get(value.address, ()):
            new = unpaired.get(step.end)
            if new and (step.old, step.new) == (value.id, new.id) and step.kind != "replacement":
                if value.subject == new.subject or value.subject not in subjects:
                    partners[value.address] = unpaired.pop(step.end)
                break
    return partners


def _shifted_along(
    old: list[Value], new: list[Value], recorded: Mapping[Address, Value], is_proven: _Proof
) -> dict[Address, Value]:
    """An approved shift proves that of the equal values next to it, however common they are."""
    places = {value.address: to for to, value in enumerate(new)}
    found, taken = dict(recorded), {value.address for value in recorded.values()}
    for at, value in enumerate(old):
        shift = places[recorded[value.address].address] - at if value.address in recorded else 0
        for indexes in (range(at - 1, -1, -1), range(at + 1, len(old))) if shift else ():
            for index in indexes:
                if not 0 <= index + shift < len(new):
                    break
                one, other = old[index], new[index + shift]
                is_open = one.address not in found and other.address not in taken
                if not is_open or _assertion(one) != _assertion(other) or is_proven(one, other):
                    break
                found[one.address] = other
                taken.add(other.address)
    return {name: value for name, value in found.items() if name not in recorded}


def _sole(subjects: list[str | None]) -> set[str]:
    return {subject for subject, count in Counter(subjects).items() if subject and count == 1}


def _align(old: Sequence[Value], new: Sequence[Value], is_proven: _Proof) -> _Partners | None:
    """Pair by asserted expression and by order; None if only the numbers can be trusted."""
    partners = _by_sole_subject(old, new)
    for key in (_assertion, _subject) if len(old) != len(new) else ():
        partners |= _within_gaps(old, new, partners, key)
    # What is left between the same two neighbours has taken each other's place.
    for olds, news in _gaps(old, new, partners):
        partners.update(zip(olds, news, strict=False))
    for at, to in partners.items():
        # A value that shifts must take its expression along, or it may now stand for another.
        has_shifted = old[at].address != new[to].address and old[at].key == new[to].key
        if has_shifted and old[at].subject != new[to].subject:
            return None
    return _without_chance(old, new, partners, is_proven)


def _without_chance(
    old: Sequence[Value], new: Sequence[Value], partners: _Partners, is_proven: _Proof
) -> _Partners:
    """Between the sure pairs, pair by order alone if a common value shifted and another arrived."""
    equal = {at: to for at, to in partners.items() if old[at].key == new[to].key}
    sure = {
        at: to
        for at, to in partners.items()
        if (at in equal and old[at].address == new[to].address) or is_proven(old[at], new[to])
    }
    taken = set(equal.values())
    for olds, news in _gaps(old, new, sure):
        arrived = {new[to].key for to in news if to not in taken}
        if any(len(arrived) > (old[at].key in arrived) for at in olds if at in equal):
            for at in olds:
                partners.pop(at, None)
            partners.update(zip(olds, news, strict=False))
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

"""Pair the old values of one test with its new ones, although their numbers may have shifted."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import zip_longest
from operator import attrgetter

from golden_hooks.guard.model import Step
from golden_hooks.guard.values import Version

Pairs = list[tuple[Version | None, Version | None]]
"""Each value of either side once, with its counterpart if it has one."""

_ALIGN_LIMIT = 2000
_TABLE_LIMIT = 10_000
_position, _subject = attrgetter("position"), attrgetter("subject")


def by_name(old: Sequence[Version], new: Sequence[Version]) -> Pairs:
    unpaired = {version.address: version for version in new}
    pairs: Pairs = [(version, unpaired.pop(version.address, None)) for version in old]
    return pairs + [(None, version) for version in unpaired.values()]


def align(old: list[Version], new: list[Version], steps: Sequence[Step]) -> Pairs | None:
    """Pairs by asserted expression and by order; None if only the numbers can be trusted.

    `steps` are those that name the test. They tell an edited value from a removed one.
    """
    old, new = (sorted(side, key=_position) for side in (old, new))
    if max(len(old), len(new)) > _ALIGN_LIMIT or not _is_counted(old, new):
        return None
    partner = _by_steps(old, new, steps) if steps else None
    if partner is None:
        if list(map(_subject, old)) == list(map(_subject, new)):
            return None
        partner = _by_sole_subject(old, new)
        for key in (_subject_and_value, _subject) if len(old) != len(new) else ():
            partner |= _in_order(old, new, partner, key)
        partner |= _in_gaps(old, new, partner)
    for at, to in partner.items():
        # A value that shifts must take its expression along, or it may now stand for another.
        shifted = old[at].address != new[to].address and old[at].value == new[to].value
        if shifted and _subject(old[at]) != _subject(new[to]):
            return None
    taken = set(partner.values())
    pairs: Pairs = [(it, new[partner[at]] if at in partner else None) for at, it in enumerate(old)]
    return pairs + [(None, it) for at, it in enumerate(new) if at not in taken]


def _is_counted(old: list[Version], new: list[Version]) -> bool:
    """A test counts its values without a gap. With a file for each, only changed ones are seen."""
    first = _position(old[0])
    sides = ([*map(_position, side)] for side in (old, new))
    return not old[0].address.entry or all(it == [*range(first, first + len(it))] for it in sides)


def _by_steps(
    old: list[Version], new: list[Version], steps: Sequence[Step]
) -> dict[int, int] | None:
    """The most pairs, in order, such that each old value stays, or steps edit or remove it."""
    if len(old) * len(new) > _TABLE_LIMIT:
        return None
    fates = [_reachable(version, steps) for version in old]
    subjects = set(map(_subject, new))

    def fits(at: int, to: int) -> bool:
        follows = _subject(old[at]) == _subject(new[to]) or _subject(old[at]) not in subjects
        return follows and new[to].id in fates[at]

    # For each number of new values used so far, the best pairs for the old ones so far.
    best: dict[int, tuple[tuple[int, int], ...]] = {0: ()}
    for at in range(len(old)):
        onward = dict(best) if None in fates[at] else {}
        for used, pairs in best.items():
            to = next((to for to in range(used, len(new)) if fits(at, to)), None)
            if to is not None and len(onward.get(to + 1, ())) <= len(pairs):
                onward[to + 1] = (*pairs, (at, to))
        best = onward
    if not best:
        return None
    most = max(best.values(), key=len)
    partner = dict(most)
    # An approved removal says nothing of a new value under the same name.
    unpaired = {it.address: to for to, it in enumerate(new) if to not in partner.values()}
    removed = (at for at, it in enumerate(old) if at not in partner and it.address in unpaired)
    return partner | {at: unpaired[old[at].address] for at in removed}


def _reachable(start: Version, steps: Sequence[Step]) -> set[str | None]:
    steps = [step for step in steps if step.may_be_about(start.address)]
    reached: set[str | None] = {start.id}
    while more := {step.new for step in steps if step.old and step.old in reached} - reached:
        reached |= more
    return reached


def _by_sole_subject(old: list[Version], new: list[Version]) -> dict[int, int]:
    counts = Counter(map(_subject, old)), Counter(map(_subject, new))
    sole = {it for it in counts[0] if it is not None and counts[0][it] == counts[1][it] == 1}
    places = {_subject(version): at for at, version in enumerate(new)}
    return {at: places[_subject(it)] for at, it in enumerate(old) if _subject(it) in sole}


def _in_order(
    old: list[Version],
    new: list[Version],
    partner: dict[int, int],
    key: Callable[[Version], Hashable],
) -> dict[int, int]:
    """Within each gap between the pairs so far, pair those that have the same key, in order."""
    found: dict[int, int] = {}
    for olds, news in _gaps(old, new, partner):
        wanted, offered = [key(old[at]) for at in olds], [key(new[at]) for at in news]
        found |= {olds[at]: news[to] for at, to in _common_run(wanted, offered)}
    return found


def _common_run(one: list[Hashable], other: list[Hashable]) -> list[tuple[int, int]]:
    """The positions of equal items, in order. It finds all of a side that the other contains."""
    if len(one) > len(other):
        return [(at, to) for to, at in _common_run(other, one)]
    rest = iter(enumerate(other))
    places = [next((to for to, it in rest if it == item), -1) for item in one]
    if -1 not in places:
        return list(enumerate(places))
    from difflib import SequenceMatcher

    blocks = SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
    return [(at + step, to + step) for at, to, size in blocks for step in range(size)]


def _in_gaps(old: list[Version], new: list[Version], partner: dict[int, int]) -> dict[int, int]:
    """What is left between the same two neighbours has taken each other's place."""
    pairs = (pair for olds, news in _gaps(old, new, partner) for pair in zip_longest(olds, news))
    return {at: to for at, to in pairs if at is not None and to is not None}


def _gaps(
    old: list[Version], new: list[Version], partner: dict[int, int]
) -> list[tuple[list[int], list[int]]]:
    """The unpaired positions of both sides, grouped by the pair that they follow."""
    gaps: defaultdict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, (size, paired) in enumerate(
        ((len(old), partner), (len(new), {to: to for to in partner.values()}))
    ):
        behind = -1
        for at in range(size):
            if at in paired:
                behind = paired[at]
            else:
                gaps[behind][side].append(at)
    return list(gaps.values())


def _subject_and_value(version: Version) -> Hashable:
    return _subject(version), version.value

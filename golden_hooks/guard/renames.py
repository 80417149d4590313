"""Tell a true rename from values that are equal by chance, or that were swapped."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain, product

from golden_hooks.diff.words import shared_ends
from golden_hooks.guard.model import Address, Value
from golden_hooks.guard.pairing import Renames, Unpaired, neighbourhood, own_name

_DISTINCTIVE_BYTES = 24
_WORD_OR_SIGN = re.compile(r"[^\W_]+|[\W_]")
_CUTS = 16
"""How many places to split two names are tried, from either end of the part that differs."""


def is_distinctive(value: Value) -> bool:
    """Whether an equal value is unlikely to be chance. `false` and `[]` are not distinctive."""
    content = value.content()
    return len(content) >= _DISTINCTIVE_BYTES or b"\n" in content.strip()


class OldValues:
    """The values before a change. One that several of them hold is common, however long it is."""

    def __init__(self, values: Iterable[Value]) -> None:
        self._values = values

    def is_unique(self, value: Value) -> bool:
        return self._holders[value.key] <= 1 and is_distinctive(value)

    @cached_property
    def _holders(self) -> Counter[tuple[str, str]]:
        return Counter(value.key for value in self._values)


class _Neighbours:
    """Some values, to be looked up by what they stand beside."""

    def __init__(self, rest: Unpaired, values: Iterable[Value]) -> None:
        self._keys: defaultdict[Hashable, set[tuple[str, str]]] = defaultdict(set)
        for value in values:
            for spot in _spots(rest, value):
                self._keys[spot, None].add(value.key)
                self._keys[spot, rest.assertion(value)].add(value.key)

    def differ(self, value: Value, spots: Iterable[Hashable], assertion: Hashable = None) -> bool:
        """Whether a different value stands at one of these spots.

        With `assertion`, only the values of that assertion count.
        """
        found = (self._keys.get((spot, assertion), ()) for spot in spots)
        return any(len(keys) > (value.key in keys) for keys in found)


def by_chance(rest: Unpaired, renames: Renames, before: OldValues) -> set[Address]:
    """The old names in `renames` that may as well have become another, different new value."""
    paired = {new.address for _, new in renames}
    unread = {*rest.succession.abandoned} - {old.address for old, _ in renames}
    has_rivals = bool(renames) and bool(unread or rest.added.keys() - paired)
    if not (has_rivals or any(rest.assertion(old) != rest.assertion(new) for old, new in renames)):
        return set()
    rivals = _Neighbours(rest, (new for new in rest.added.values() if new.address not in paired))
    everything = _Neighbours(rest, rest.added.values())
    left = _Neighbours(rest, (rest.gone[name] for name in unread if name in rest.gone))
    contradicted, doubtful, proven_tests = set(), [], set()
    for old, new in renames:
        spots, assertion = {*_spots(rest, old), *_spots(rest, new)}, rest.assertion(old)
        own = rest.assertion(new)
        is_renumbered = rest.is_same_test(old, new) and not old.subject
        # If either assertion now has another value, these two are equal only by chance.
        if (
            assertion != own
            and not is_renumbered
            and (
                (assertion and everything.differ(old, spots, assertion))
                or (own and left.differ(new, spots, own))
            )
        ):
            contradicted.add(old.address)
        elif not (rivals.differ(old, spots) or left.differ(new, _spots(rest, new))):
            continue
        elif _is_proven(rest, rivals, old, new) or before.is_unique(old):
            proven_tests.add((old.test, new.test))
        else:
            doubtful.append((old, new))
    # One value that proves a test's rename proves it for the test's other values too.
    return contradicted | {
        old.address
        for old, new in doubtful
        if not (old.test and new.test and (old.test, new.test) in proven_tests)
    }


def _is_proven(rest: Unpaired, rivals: _Neighbours, old: Value, new: Value) -> bool:
    """Whether their assertions, their tests or their names show two values to be one."""
    old_spots, new_spots = _spots(rest, old), _spots(rest, new)
    assertion = rest.assertion(old)
    is_same = bool(assertion) and assertion == rest.assertion(new)
    if is_same and not rivals.differ(old, (*old_spots, *new_spots), assertion):
        return True
    if rest.is_same_test(old, new) and ((is_same and old.subject) or is_distinctive(old)):
        return True
    # The same name in an unrelated file proves nothing if a rival stands at the old place.
    is_related = len({*old_spots} & {*new_spots}) > 1
    return own_name(old) == own_name(new) and (is_related or not rivals.differ(old, old_spots))


def swapped(values: Unpaired, renames: Renames) -> set[Address]:
    """The old names in `renames` whose values changed places with others during the rename."""
    reordered = _reordered_tests(renames)
    kept_entry = {new.address for old, new in renames if old.address.entry == new.address.entry}
    return {old.address for old, _ in _swaps_in_renamed_groups(values, renames)} | {
        old.address
        for old, new in renames
        if (old.test, new.test) in reordered or _name_moved_too(old, new, values.added, kept_entry)
    }


def unswapped(values: Unpaired, renames: Renames) -> Renames:
    """The values that changed places in `renames`, each paired with what now has its place."""
    return [*chain(_swaps_in_renamed_groups(values, renames), *_reordered_tests(renames).values())]


def _spots(rest: Unpaired, value: Value) -> list[Hashable]:
    """A value stands beside those of its file or folder, of its test file, and of its name."""
    place = rest.succession.places.get(value.address)
    return [own_name(value), neighbourhood(value), *([(place.group,)] if place else ())]


def _reordered_tests(renames: Renames) -> dict[Hashable, Renames]:
    """The renamed tests whose values changed order, each paired by position instead."""
    tests: defaultdict[Hashable, Renames] = defaultdict(list)
    for old, new in renames:
        if old.test and new.test and not (old.subject and old.subject == new.subject):
            tests[old.test, new.test].append((old, new))
    reordered = {}
    for test, own in tests.items():
        olds, news = (sorted(side, key=_position) for side in zip(*own, strict=True))
        if any(old.id != new.id for old, new in zip(olds, news, strict=True)):
            reordered[test] = list(zip(olds, news, strict=True))
    return reordered


def _name_moved_too(
    old: Value, new: Value, added: Mapping[Address, Value], kept_entry: set[Address]
) -> bool:
    """Whether the old name also stands in the new file or folder, with another value."""
    if old.test and new.test and old.test[1] == new.test[1]:
        return False  # It was only renumbered.
    start, end = old.address.path.split("/"), new.address.path.split("/")
    paths = ["/".join(end[:-kept] + start[-kept:]) for kept in range(1, len(start) + 1)]
    names = {Address(path, old.address.entry) for path in (new.address.path, *paths)}
    if old.address.entry != new.address.entry:
        names -= kept_entry  # Those came from another file, with their own values.
    return any(name in added and added[name].key != old.key for name in names)


def _swaps_in_renamed_groups(values: Unpaired, renames: Renames) -> Iterator[tuple[Value, Value]]:
    """Detect values that were swapped while a part of their names was renamed.

    A value went from `auth admin` to `login guest`, while `auth guest` is gone and `login admin`
    is new. So `auth` became `login`, and `auth admin` is paired with `login admin`.
    """
    gone = {(_unnumbered(old), old.position) for old in values.gone.values()}
    added = {(_unnumbered(new), new.position): new for new in values.added.values()}
    endings = sorted({name[::-1] for name, _ in added})
    for old, new in renames:
        for own, other in _crossed_names(_unnumbered(old), _unnumbered(new), endings):
            partner = added.get((own, old.position))
            if partner and partner.key != old.key and (other, new.position) in gone:
                yield old, partner
                break


def _crossed_names(old: str, new: str, endings: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Split both names in the part where they differ, and give each the other's ending.

    `endings` are all the new names, reversed and sorted.
    """
    head, tail = shared_ends(old, new)
    # A crossed name ends as both names do. After a plain move no second new name does.
    ending = new[::-1][:tail]
    second = bisect_left(endings, ending) + 1
    if second == len(endings) or not endings[second].startswith(ending):
        return
    for at, to in product(_cuts(old, head, tail), _cuts(new, head, tail)):
        one, other = new[:to] + old[at:], old[:at] + new[to:]
        if one not in (old, new):
            yield one, other
            yield other, one


def _cuts(name: str, head: int, tail: int) -> list[int]:
    ends = accumulate(map(len, _WORD_OR_SIGN.findall(name)))
    cuts = [at for at in ends if head <= at <= len(name) - tail]
    return sorted({*cuts[:_CUTS], *cuts[-_CUTS:]})


def _unnumbered(value: Value) -> str:
    path, entry = value.test or value.address
    return f"{path}\0{entry}\0"


def _position(value: Value) -> int:
    return value.position

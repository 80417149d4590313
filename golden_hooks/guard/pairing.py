"""Pair the values whose names are gone with those under new names."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, product
from zlib import crc32

from golden_hooks.common import layout
from golden_hooks.diff.words import shared_ends
from golden_hooks.guard.model import Address, Value

Renames = list[tuple[Value, Value]]
_Key = Callable[[Value], Hashable]

_ALIKE = 0.5
"""The share of lines that two values must have in common to be shown as one rename."""
_CANDIDATES = 8
"""A line that more new values hold than this does not help to choose among them."""
_SAMPLED_LINES = 200
_DISTINCTIVE_BYTES = 24
_WORD_OR_SIGN = re.compile(r"[^\W_]+|[\W_]")
_CUTS = 16
"""How many places to split two names are tried, from either end of the part that differs."""


class Unpaired:
    """The values that have no partner yet, and ways to pair them off."""

    def __init__(
        self, redirects: Mapping[str, str], gone: Iterable[Value], added: Iterable[Value]
    ) -> None:
        self.redirects = redirects
        self.gone = {value.address: value for value in gone}
        self.added = {value.address: value for value in added}
        self.pairs: Renames = []

    def copy(self) -> Unpaired:
        return Unpaired(self.redirects, self.gone.values(), self.added.values())

    def pair(self, old: Value, new: Value) -> None:
        if old.address in self.gone and new.address in self.added and self._may_move(old, new):
            self.pairs.append((self.gone.pop(old.address), self.added.pop(new.address)))

    def pair_sole(self, key: _Key) -> None:
        """Pair where exactly one value of each side has a key. A false key pairs nothing."""
        for olds, news in self._groups(key):
            if len(olds) == len(news) == 1:
                self.pair(olds[0], news[0])

    def pair_in_order(self, key: _Key) -> None:
        """Pair the values that share a key, first with first."""
        for olds, news in self._groups(key):
            waiting = deque(news)
            for old in olds:
                if new := next((new for new in waiting if self._may_move(old, new)), None):
                    waiting.remove(new)
                    self.pair(old, new)

    def pair_runs(self, unit: _Key, *, in_place: bool = False) -> None:
        """Pair a whole test or file with the only one that holds the same values in order.

        With `in_place`, a unit is paired only with itself, so a twin elsewhere does not count.
        """
        shared = {old.key for old in self.gone.values()} & {new.key for new in self.added.values()}
        runs: defaultdict[Hashable, tuple[list[list[Value]], list[list[Value]]]]
        runs = defaultdict(lambda: ([], []))
        for side, values in enumerate((self.gone, self.added)):
            units: defaultdict[Hashable, list[Value]] = defaultdict(list)
            for value in values.values():
                if value.key in shared:
                    units[unit(value)].append(value)
            for name, run in units.items():
                runs[in_place and name, *(value.key for value in run)][side].append(run)
        for olds, news in runs.values():
            if len(olds) == len(news) == 1:
                for old, new in zip(olds[0], news[0], strict=True):
                    self.pair(old, new)

    def pair_alike(self, key: _Key) -> None:
        """Pair the values that share most of their lines, the most alike first."""
        for olds, news in self._groups(key):
            samples = [_line_sample(new) for new in news]
            holders: defaultdict[int, list[int]] = defaultdict(list)
            for to, sample in enumerate(samples):
                for line in sample:
                    holders[line].append(to)
            scored = []
            for at, old in enumerate(olds):
                sample = _line_sample(old)
                votes = Counter(to for line in sample for to in holders[line][:_CANDIDATES])
                for to, _ in votes.most_common(_CANDIDATES):
                    if (likeness := _likeness(sample, samples[to])) >= _ALIKE:
                        scored.append((-likeness, at, to))
            for _, at, to in sorted(scored):
                self.pair(olds[at], news[to])

    def _groups(self, key: _Key) -> Iterator[tuple[list[Value], list[Value]]]:
        groups: defaultdict[Hashable, tuple[list[Value], list[Value]]]
        groups = defaultdict(lambda: ([], []))
        for side, values in enumerate((self.gone, self.added) if self.gone and self.added else ()):
            for value in values.values():
                if found := key(value):
                    groups[found][side].append(value)
        return (group for group in groups.values() if all(group))

    def _may_move(self, old: Value, new: Value) -> bool:
        """Whether a value still does the same job in the new file."""
        path, target = old.address.path, new.address.path
        if path == target:
            return True
        if layout.CONFIG in (path, target) or self.redirects.get(path, target) != target:
            return False
        source, destination = layout.baseline_file(path), layout.baseline_file(target)
        if source is None:
            return True
        return source.inner == destination.inner if destination else source.inner != layout.META


def equal_values(values: Unpaired) -> Renames:
    """Pair equal values where no other pairing is possible, or their names or order decide."""
    rest = values.copy()
    rest.pair_sole(lambda value: value.key)
    rest.pair_sole(lambda value: (value.key, _file_name(value), value.address.entry))
    rest.pair_sole(lambda value: (value.key, _folder(value), value.address.entry))
    rest.pair_in_order(lambda value: (value.key, value.address.entry))
    rest.pair_sole(lambda value: value.subject and (value.key, value.subject))
    rest.pair_runs(lambda value: value.test or value.address.path)
    rest.pair_runs(lambda value: value.address.path)
    rest.pair_runs(lambda value: value.address.path, in_place=True)
    rest.pair_sole(lambda value: value.key)
    return rest.pairs


def swapped(values: Unpaired, renames: Renames) -> set[Address]:
    """The old names in `renames` whose values changed places with others during the rename."""
    reordered = _reordered_tests(renames)
    kept_entry = {new.address for old, new in renames if old.address.entry == new.address.entry}
    return {old.address for old, _ in _swaps_in_renamed_groups(values, renames)} | {
        old.address
        for old, new in renames
        if (old.test, new.test) in reordered or _name_moved_too(old, new, values.added, kept_entry)
    }


def successors(values: Unpaired) -> Renames:
    """Pair each gone value with the new one that most likely took its place.

    This frees nothing. It lets a rename with an edit be shown, and approved, as one diff.
    """
    rest, equal = values.copy(), equal_values(values)
    swaps = _swaps_in_renamed_groups(values, equal)
    for old, new in chain(swaps, *_reordered_tests(equal).values()):
        rest.pair(old, new)
    rest.pair_sole(lambda value: (_role(value), _file_name(value), value.address.entry))
    rest.pair_sole(lambda value: value.address.entry and (_role(value), value.address.entry))
    rest.pair_sole(lambda value: (_role(value), *_last_parts(value), value.address.entry))
    rest.pair_in_order(lambda value: value.address.entry and value.key)
    rest.pair_sole(lambda value: (value.address.path, value.subject or value.id))
    rest.pair_alike(_role)
    rest.pair_in_order(lambda value: value.address.entry and value.address.path)
    rest.pair_sole(_role)
    # An entry may also move between a snapshot file and its test's source.
    rest.pair_alike(lambda value: bool(value.address.entry))
    rest.pair_sole(lambda value: bool(value.address.entry))
    return rest.pairs


def is_distinctive(value: Value) -> bool:
    """Whether an equal value is unlikely to be chance. `false` and `[]` are not distinctive."""
    content = value.content()
    return len(content) >= _DISTINCTIVE_BYTES or b"\n" in content.strip()


def are_alike(one: Value, other: Value) -> bool:
    return _likeness(_line_sample(one), _line_sample(other)) >= _ALIKE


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


def _folder(value: Value) -> str:
    return posixpath.dirname(value.address.path)


def _file_name(value: Value) -> str:
    return posixpath.basename(value.address.path)


def _last_parts(value: Value) -> list[str]:
    return value.address.path.split("/")[-2:]


def _role(value: Value) -> Hashable:
    """Only values of one kind succeed each other: the same suffix, or part of a baseline."""
    path = value.address.path
    file = layout.baseline_file(path)
    return file.inner if file else posixpath.splitext(path)[1], bool(value.address.entry)


def _likeness(one: set[int], other: set[int]) -> float:
    return len(one & other) / max(len(one), len(other), 1)


def _line_sample(value: Value) -> set[int]:
    """The smallest hashes of its lines (MinHash)."""
    return set(sorted(set(map(crc32, value.content().splitlines())))[:_SAMPLED_LINES])

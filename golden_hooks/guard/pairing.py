"""Pair the values whose names are gone with those under new names."""

from __future__ import annotations

import copy
import posixpath
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from zlib import crc32

from golden_hooks.common import layout
from golden_hooks.expectations.jest import runner_neutral
from golden_hooks.expectations.platforms import qualifiers
from golden_hooks.guard.model import Succession, Value

Renames = list[tuple[Value, Value]]
_Key = Callable[[Value], Hashable]

_ALIKE = 0.5
"""The share of lines that two values must have in common to be shown as one rename."""
_CANDIDATES = 8
"""A line that more new values hold than this does not help to choose among them."""
_SAMPLED_LINES = 200
_SAMPLED_BYTES = 100_000


class Unpaired:
    """The values that have no partner yet, and ways to pair them off."""

    def __init__(
        self,
        redirects: Mapping[str, str],
        gone: Iterable[Value],
        added: Iterable[Value],
        succession: Succession = Succession(),  # noqa: B008 (it cannot be changed)
    ) -> None:
        self.redirects, self.succession = redirects, succession
        self.gone = {value.address: value for value in gone}
        """The values whose names are gone, and those that the change abandons."""
        self.added = {value.address: value for value in added}
        self.pairs: Renames = []
        self._is_by_place = False

    def copy(self, gone: Iterable[Value] | None = None) -> Unpaired:
        gone = self.gone.values() if gone is None else gone
        return Unpaired(self.redirects, gone, self.added.values(), self.succession)

    def by_place(self) -> Unpaired:
        """A view of these values that pairs them only within one test file.

        An abandoned value can be paired only through this view.
        """
        view = copy.copy(self)
        view._is_by_place = True
        return view

    def assertion(self, value: Value) -> Hashable:
        """What the test compares with the value, if that is known."""
        place = self.succession.places.get(value.address)
        return value.subject or (place and place.assertion)

    def test(self, value: Value) -> Hashable:
        """The same for an old and a new value if their tests' code is alike. None if unknown."""
        place = self.succession.places.get(value.address)
        return place and place.test

    def is_same_test(self, old: Value, new: Value) -> bool:
        return bool(self.test(old)) and self.test(old) == self.test(new)

    def is_read(self, new: Value) -> bool:
        """Whether a new value is known to be read by a test that an old one may have had."""
        place = self.succession.places.get(new.address)
        return place is not None and bool(place.test or place.assertion)

    def has_heir(self, old: Value) -> bool:
        """Whether the very assertion that read a value now reads a new one."""
        own = self.test(old), self.assertion(old)
        return bool(own[1] and (own[0] or not old.subject)) and own in self._new_assertions

    @cached_property
    def _new_assertions(self) -> set[Hashable]:
        # A value that its test had before has only shifted, as when an assertion is removed.
        held = {(self.test(old), old.key) for old in self.gone.values()}
        return {
            (self.test(new), self.assertion(new))
            for new in self.added.values()
            if (self.test(new), new.key) not in held
        }

    def pair(self, old: Value, new: Value) -> None:
        if old.address in self.gone and new.address in self.added and self._may_move(old, new):
            self.pairs.append((self.gone.pop(old.address), self.added.pop(new.address)))

    def pair_all(self, found: Renames) -> None:
        for old, new in found:
            self.pair(old, new)

    def take_pairs(self) -> Renames:
        taken, self.pairs = self.pairs, []
        return taken

    def pair_sole(self, key: _Key) -> None:
        """Pair where exactly one value of each side has a key. A false key pairs nothing."""
        for olds, news in self._groups(key):
            if len(olds) == len(news) == 1:
                self.pair(olds[0], news[0])

    def pair_in_order(self, key: _Key, last: Callable[[Value], bool] | None = None) -> None:
        """Pair the values that share a key, first with first. `last` puts some new ones last."""
        for olds, news in self._groups(key):
            waiting = deque(sorted(news, key=last) if last else news)
            for old in olds:
                if new := next((new for new in waiting if self._may_move(old, new)), None):
                    waiting.remove(new)
                    self.pair(old, new)

    def pair_runs(self, unit: _Key) -> None:
        """Pair a whole test or file with the only one that holds the same values in order."""
        shared = {old.key for old in self.gone.values()} & {new.key for new in self.added.values()}
        runs: defaultdict[Hashable, tuple[list[list[Value]], list[list[Value]]]]
        runs = defaultdict(lambda: ([], []))
        for side, values in enumerate((self.gone, self.added)):
            units: defaultdict[Hashable, list[Value]] = defaultdict(list)
            for value in values.values():
                if value.key in shared and self._scope(value):
                    units[unit(value)].append(value)
            for run in units.values():
                runs[tuple(value.key for value in run)][side].append(run)
        for olds, news in runs.values():
            if len(olds) == len(news) == 1:
                for old, new in zip(olds[0], news[0], strict=True):
                    self.pair(old, new)

    def pair_alike(self, key: _Key) -> None:
        """Pair the values that share most of their lines, the most alike first."""
        for olds, offered in self._groups(key):
            # An equal value is left over only if it could not prove a rename.
            held = {old.key for old in olds}
            news = [new for new in offered if new.key not in held]
            for at, to in most_alike(*([*map(_line_sample, side)] for side in (olds, news))):
                self.pair(olds[at], news[to])

    def _groups(self, key: _Key) -> Iterator[tuple[list[Value], list[Value]]]:
        groups: defaultdict[Hashable, tuple[list[Value], list[Value]]]
        groups = defaultdict(lambda: ([], []))
        may_pair = self.gone and self.added and (self.succession.places or not self._is_by_place)
        for side, values in enumerate((self.gone, self.added) if may_pair else ()):
            for value in values.values():
                if (scope := self._scope(value)) and (found := key(value)):
                    groups[scope, found][side].append(value)
        return (group for group in groups.values() if all(group))

    def _scope(self, value: Value) -> Hashable:
        """Only values with the same scope are paired. False for one that this view leaves out."""
        if not self._is_by_place:
            return value.address not in self.succession.abandoned
        place = self.succession.places.get(value.address)
        return place and (place.group,)

    def _may_move(self, old: Value, new: Value) -> bool:
        """Whether a value still does the same job in the new file."""
        path, target = old.address.path, new.address.path
        if path == target:
            return True
        if old.address in self.succession.abandoned:
            # The first snapshot for another platform replaces nothing.
            one, other = qualifiers(path), qualifiers(target)
            return one <= other or other <= one
        if layout.CONFIG in (path, target) or self.redirects.get(path, target) != target:
            return False
        source, destination = layout.baseline_file(path), layout.baseline_file(target)
        if source is None:
            return True
        return source.inner == destination.inner if destination else source.inner != layout.META


def equal_values(values: Unpaired) -> Renames:
    """Pair equal values. Among several, their assertions, their names or their order decide."""
    rest = values.copy()
    _pair_by_test(rest, lambda value: value.key)
    rest.pair_sole(lambda value: value.key)
    rest.pair_sole(lambda value: (value.key, _file_name(value), _entry(value)))
    rest.pair_sole(lambda value: (value.key, _folder(value), _entry(value)))
    rest.pair_in_order(lambda value: value.address.entry and (value.key, _entry(value)))
    rest.pair_sole(lambda value: value.subject and (value.key, value.subject))
    rest.pair_runs(lambda value: value.test or value.address.path)
    rest.pair_runs(lambda value: value.address.path)
    rest.by_place().pair_in_order(lambda value: (value.key, *own_name(value)))
    rest.by_place().pair_in_order(lambda value: value.key)
    rest.pair_in_order(lambda value: (value.key, neighbourhood(value)))
    rest.pair_in_order(lambda value: value.key)
    return rest.pairs


def pair_successors(rest: Unpaired) -> None:
    """Pair each old value with a new one that its test, its name or its lines point to."""
    local = rest.by_place()
    local.pair_in_order(lambda value: (_variant(value), *own_name(value)))
    _pair_by_test(rest, _variant)
    rest.pair_sole(lambda value: (_role(value), _file_name(value), _entry(value)))
    rest.pair_sole(lambda value: value.address.entry and (_role(value), _entry(value)))
    rest.pair_sole(lambda value: (_role(value), *_last_parts(value), _entry(value)))
    rest.pair_sole(lambda value: value.subject and (value.address.path, value.subject))
    local.pair_alike(_variant)
    rest.pair_alike(_role)
    # Of several new values, one that differs is what the reviewer must see.
    gone, added = ({value.key for value in side.values()} for side in (rest.gone, rest.added))

    def is_known(new: Value) -> bool:
        return new.key in gone

    for key in (_variant, _role, lambda value: True):
        local.pair_in_order(key, last=is_known)
    # Any entry of its file will do. Another file will only for a value that may have moved.
    rest.pair_in_order(
        lambda value: (value.address.entry or value.key in added) and neighbourhood(value),
        last=is_known,
    )
    # An entry may also move between a snapshot file and its test's source.
    rest.pair_alike(lambda value: bool(value.address.entry))


def _pair_by_test(rest: Unpaired, key: _Key) -> None:
    """Pair the values that share a key, and their test, their assertion or both."""
    for traits in ((rest.test, rest.assertion), (rest.test,), (rest.assertion,)):

        def with_traits(value: Value, traits: Sequence[_Key] = traits) -> Hashable:
            own = tuple(trait(value) for trait in traits)
            return all(own) and (key(value), own)

        rest.by_place().pair_in_order(with_traits)


def pair_guesses(rest: Unpaired) -> None:
    """Pair what is left, if there is only one way. A rename with an edit is then one diff."""
    places = rest.succession.places
    # Where the sources of both are known, they have shown that these are different tests.
    if not all(name in places for side in (rest.gone, rest.added) for name in side):
        rest.pair_sole(_role)
        rest.pair_sole(lambda value: bool(value.address.entry))


def most_alike(olds: Sequence[set[int]], news: Sequence[set[int]]) -> list[tuple[int, int]]:
    """The indexes of the samples that share most of their hashes, the most alike first."""
    holders: defaultdict[int, list[int]] = defaultdict(list)
    for to, sample in enumerate(news):
        for line in sample:
            holders[line].append(to)
    scored = []
    for at, sample in enumerate(olds):
        votes = Counter(to for line in sample for to in holders[line][:_CANDIDATES])
        for to, _ in votes.most_common(_CANDIDATES):
            if (likeness := _likeness(sample, news[to])) >= _ALIKE:
                scored.append((-likeness, at, to))
    return [(at, to) for _, at, to in sorted(scored)]


def sample_of_code(code: bytes, strings: Iterable[bytes] = ()) -> set[int]:
    """A sample of its runs of three words, which survive reformatting better than lines do."""
    found = re.findall(rb"\w+", code[:_SAMPLED_BYTES])
    return _sample_of([*(b" ".join(found[at : at + 3]) for at in range(len(found))), *strings])


def _sample_of(parts: Iterable[bytes]) -> set[int]:
    """The smallest hashes of these lines or words (MinHash)."""
    return set(sorted(set(map(crc32, parts)))[:_SAMPLED_LINES])


def neighbourhood(value: Value) -> tuple[str, bool]:
    """What stands beside a value: the other entries of its file, or the files of its folder."""
    path, entry = value.address
    return (path, True) if entry else (posixpath.dirname(path), False)


def own_name(value: Value) -> tuple[str, bool]:
    """The part of a value's name that stays when its file, or its folder, is moved."""
    return (_entry(value), True) if value.address.entry else (_file_name(value), False)


def are_alike(one: Value, other: Value) -> bool:
    return _likeness(_line_sample(one), _line_sample(other)) >= _ALIKE


def _folder(value: Value) -> str:
    return posixpath.dirname(value.address.path)


def _file_name(value: Value) -> str:
    return posixpath.basename(value.address.path)


def _entry(value: Value) -> str:
    return runner_neutral(value.address.entry)


def _variant(value: Value) -> Hashable:
    """The kind of file and the platform. A test may have a value for each."""
    return _role(value), qualifiers(value.address.path)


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
    return _sample_of(value.content().splitlines())

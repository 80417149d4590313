"""Pair what is gone with what has arrived: free renames, and likely ones with an edit."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, chain

from golden_hooks.common import layout
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard import namesakes
from golden_hooks.guard.values import Version

Renames = list[tuple[Version, Version]]

_ALIKE = 0.5
_TELLING_LINE_LIMIT = 8
"""A line that more candidates hold than this says nothing of which one is meant."""
_SAMPLED_LINES = 200


def may_move(after: Snapshot, path: str, target: str) -> bool:
    """Whether a value does the same job at `target` that it did at `path`."""
    if path == target:
        return True
    if layout.CONFIG in (path, target) or redirected(after, path) not in (None, target):
        return False
    source, destination = layout.baseline_file(path), layout.baseline_file(target)
    if source is None:
        return True
    return source.inner == destination.inner if destination else source.inner != layout.META


def redirected(snapshot: Snapshot, path: str) -> str | None:
    """What a test now reads at `path`, if a link or a submodule has taken a folder's place."""
    for folder in accumulate(path.split("/")[:-1], posixpath.join):
        if (entry := snapshot.entry(folder)) and not entry.is_file:
            target = snapshot.link_target(folder)
            return posixpath.normpath(target + path[len(folder) :]) if target else path
    return None


def free_renames(after: Snapshot, gone: Iterable[Version], arrived: Iterable[Version]) -> Renames:
    """Pair equal values, unless the move hides that they changed places."""
    gone, new = list(gone), {version.address: version for version in arrived}
    pairs = _equal_values(after, gone, new.values())
    reordered = _reordered_tests(pairs)
    swapped = {old.address for old, _ in namesakes.renamed_along(pairs, gone, new.values())}
    return [
        (old, its)
        for old, its in pairs
        if (old.test, its.test) not in reordered
        and old.address not in swapped
        and not namesakes.moved_along(old, its, new)
    ]


def _equal_values(after: Snapshot, gone: Iterable[Version], arrived: Iterable[Version]) -> Renames:
    """Pair them where no other pairing is possible, or the names and the order tell."""
    matcher = _Matcher(after, gone, arrived)
    matcher.pair_sole(lambda it: it.value)
    matcher.pair_sole(lambda it: (it.value, _file_name(it), it.address.entry))
    matcher.pair_sole(lambda it: (it.value, _folder(it), it.address.entry))
    matcher.pair_in_order(lambda it: (it.value, it.address.entry), lambda it: True)
    matcher.pair_sole(lambda it: it.subject and (it.value, it.subject))
    matcher.pair_runs(lambda it: it.test or it.address.path)
    matcher.pair_runs(lambda it: it.address.path)
    matcher.pair_runs(lambda it: it.address.path, in_place=True)
    matcher.pair_sole(lambda it: it.value)
    return matcher.pairs


def _reordered_tests(pairs: Renames) -> dict[Hashable, Renames]:
    """Rule 7 across a move: the tests whose values changed places without their expressions.

    Each has its old values beside those that now stand in their places.
    """
    tests: defaultdict[Hashable, Renames] = defaultdict(list)
    for old, new in pairs:
        if old.test and new.test and not (old.subject and old.subject == new.subject):
            tests[old.test, new.test].append((old, new))

    def by_place(own: Renames) -> Renames:
        olds, news = (sorted(side, key=lambda it: it.position) for side in zip(*own, strict=True))
        return list(zip(olds, news, strict=True))

    placed = ((test, by_place(own)) for test, own in tests.items())
    return {test: own for test, own in placed if any(old.id != new.id for old, new in own)}


def likely_renames(after: Snapshot, gone: Iterable[Version], arrived: Iterable[Version]) -> Renames:
    """Pair each gone value with a new one beside it or like it, so that a rename hides no edit."""
    gone, arrived = list(gone), list(arrived)
    matcher = _Matcher(after, gone, arrived)
    equal = _equal_values(after, gone, arrived)
    swaps = namesakes.renamed_along(equal, gone, arrived)
    for old, new in chain(swaps, *_reordered_tests(equal).values()):
        matcher.pair(old, new)
    matcher.pair_sole(lambda it: (_role(it), _file_name(it), it.address.entry))
    matcher.pair_sole(lambda it: it.address.entry and (_role(it), it.address.entry))
    matcher.pair_sole(lambda it: (_role(it), *it.address.path.split("/")[-2:], it.address.entry))
    matcher.pair_in_order(lambda it: it.value, lambda it: bool(it.address.entry))
    matcher.pair_sole(lambda it: (it.address.path, it.subject or it.id))
    matcher.pair_alike()
    matcher.pair_in_order(lambda it: it.address.path, lambda it: bool(it.address.entry))
    matcher.pair_sole(_role)
    return matcher.pairs


class _Matcher:
    def __init__(self, after: Snapshot, gone: Iterable[Version], arrived: Iterable[Version]):
        self._after = after
        self._gone = {version.address: version for version in gone}
        self._arrived = {version.address: version for version in arrived}
        self.pairs: Renames = []

    def pair(self, old: Version, new: Version) -> None:
        if old.address in self._gone and new.address in self._arrived and self._may(old, new):
            self.pairs.append((self._gone.pop(old.address), self._arrived.pop(new.address)))

    def pair_sole(self, key: Callable[[Version], Hashable]) -> None:
        """Pair where exactly one of each side has a key."""
        for olds, news in self._buckets(key):
            if len(olds) == len(news) == 1:
                self.pair(olds[0], news[0])

    def pair_in_order(
        self, key: Callable[[Version], Hashable], wanted: Callable[[Version], bool]
    ) -> None:
        """Pair those that have a key in common, first with first."""
        for olds, news in self._buckets(lambda it: wanted(it) and key(it)):
            waiting = news[::-1]
            for old in olds:
                fits = (at for at in reversed(range(len(waiting))) if self._may(old, waiting[at]))
                if (at := next(fits, None)) is not None:
                    self.pair(old, waiting.pop(at))

    def pair_runs(self, unit: Callable[[Version], Hashable], *, in_place: bool = False) -> None:
        """Pair a whole test or file with the only one that holds the same values in order.

        With `in_place`, each is paired only with itself, so a twin elsewhere does not count.
        """
        shared = {it.value for it in self._gone.values()} & {
            a.value for a in self._arrived.values()
        }
        runs: defaultdict[Hashable, tuple[list[list[Version]], list[list[Version]]]]
        runs = defaultdict(lambda: ([], []))
        for number, side in enumerate((self._gone, self._arrived)):
            units: defaultdict[Hashable, list[Version]] = defaultdict(list)
            for version in side.values():
                if version.value in shared:
                    units[unit(version)].append(version)
            for own, run in units.items():
                runs[in_place and own, *(version.value for version in run)][number].append(run)
        for olds, news in runs.values():
            if len(olds) == len(news) == 1:
                for old, new in zip(olds[0], news[0], strict=True):
                    self.pair(old, new)

    def pair_alike(self) -> None:
        """Pair those that share most of their lines, the most alike first."""
        for olds, news in self._buckets(_role):
            lines = [_line_hashes(new) for new in news]
            holders: defaultdict[int, list[int]] = defaultdict(list)
            for at, own in enumerate(lines):
                for line in own:
                    holders[line].append(at)
            scored = []
            for number, old in enumerate(olds):
                own = _line_hashes(old)
                votes = Counter(at for it in own for at in holders[it][:_TELLING_LINE_LIMIT])
                for at, _ in votes.most_common(_TELLING_LINE_LIMIT):
                    likeness = len(own & lines[at]) / max(len(own), len(lines[at]))
                    scored += [(-likeness, number, at)] if likeness >= _ALIKE else []
            for _, number, at in sorted(scored):
                self.pair(olds[number], news[at])

    def _buckets(
        self, key: Callable[[Version], Hashable]
    ) -> Iterator[tuple[list[Version], list[Version]]]:
        buckets: defaultdict[Hashable, tuple[list[Version], list[Version]]]
        buckets = defaultdict(lambda: ([], []))
        for number, side in enumerate((self._gone, self._arrived)):
            for version in side.values() if self._gone and self._arrived else ():
                if found := key(version):
                    buckets[found][number].append(version)
        return (bucket for bucket in buckets.values() if all(bucket))

    def _may(self, old: Version, new: Version) -> bool:
        return may_move(self._after, old.address.path, new.address.path)


def _folder(version: Version) -> str:
    return posixpath.dirname(version.address.path)


def _file_name(version: Version) -> str:
    return posixpath.basename(version.address.path)


def _role(version: Version) -> Sequence[object]:
    path = version.address.path
    file = layout.baseline_file(path)
    return file.inner if file else posixpath.splitext(path)[1], bool(version.address.entry)


def _line_hashes(version: Version) -> set[int]:
    """A sample of its lines, which alike values draw alike."""
    from zlib import crc32

    return set(sorted(set(map(crc32, version.content().splitlines())))[:_SAMPLED_LINES])

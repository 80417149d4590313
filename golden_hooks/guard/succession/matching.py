"""Match the tests that lose snapshots with those that gain some, and join their files in groups."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator

from golden_hooks.expectations.declared_tests import DeclaredTest, words
from golden_hooks.guard.pairing import most_alike, sample_of_code

_Twins = tuple[list[DeclaredTest], list[DeclaredTest]]


class MatchedTests:
    def __init__(
        self,
        olds: Collection[DeclaredTest],
        news: Collection[DeclaredTest],
        related_files: Iterable[tuple[str, str]],
    ) -> None:
        self._parents: dict[str, str] = {}
        self.identity: dict[DeclaredTest, Hashable] = {}
        """The same for an old test and the new one that it most likely became."""
        self.sure: dict[DeclaredTest, Hashable] = {}
        """The same for them only if their own titles, or else their code, are the same."""
        self._join(related_files)
        self._join(self._moves(olds, news))
        groups: defaultdict[str, _Twins] = defaultdict(lambda: ([], []))
        for side, tests in enumerate((olds, news)):
            for test in _in_order(tests):
                groups[self.group(test.source.path)][side].append(test)
        for group, own in groups.items():
            self._match_titles(group, *own)
            self._match_equal(group, *self._unmatched(own))
            self._match_alike(*self._unmatched(own))

    def group(self, path: str) -> str:
        """One name for all the files that tests moved between (union-find)."""
        while (parent := self._parents.get(path, path)) != path:
            self._parents[path] = self._parents.get(parent, parent)
            path = parent
        return path

    def _join(self, pairs: Iterable[tuple[str, str]]) -> None:
        for old, new in list(pairs):
            self._parents[self.group(old)] = self.group(new)

    def _moves(
        self, olds: Collection[DeclaredTest], news: Collection[DeclaredTest]
    ) -> Iterator[tuple[str, str]]:
        """For each test that is not found in its own file, a file that gained its title or code."""
        had, has = (
            {(trait, self.group(test.source.path)) for test in side for trait in _traits(test)}
            for side in (olds, news)
        )
        arrived = {
            trait: test.source.path
            for test in _in_order(news)
            for trait in _traits(test)
            if (trait, self.group(test.source.path)) not in had
        }
        for test in _in_order(olds):
            traits, path = _traits(test), test.source.path
            if not any((trait, self.group(path)) in has for trait in traits):
                yield from ((path, arrived[trait]) for trait in traits if trait in arrived)

    def _unmatched(self, tests: _Twins) -> _Twins:
        olds, news = ([test for test in side if test not in self.identity] for side in tests)
        return olds, news

    def _match_equal(self, group: str, olds: list[DeclaredTest], news: list[DeclaredTest]) -> None:
        """Tests with the same code are told apart by their order, if as many go as come."""
        by_code: defaultdict[int, _Twins] = defaultdict(lambda: ([], []))
        for side, tests in enumerate((olds, news)):
            for test in tests:
                by_code[test.body_id][side].append(test)
        for body, twins in by_code.items():
            is_ranked = len(twins[0]) == len(twins[1])
            for tests in twins if all(twins) else ():
                for rank, test in enumerate(tests):
                    self.identity[test] = self.sure[test] = group, body, rank * is_ranked

    def _match_titles(self, group: str, olds: list[DeclaredTest], news: list[DeclaredTest]) -> None:
        """A test keeps its own title when the group or the file around it is renamed."""
        by_title: defaultdict[str, _Twins] = defaultdict(lambda: ([], []))
        for side, tests in enumerate((olds, news)):
            for test in tests:
                by_title[test.titles[-1]][side].append(test)
        for title, (old, new) in by_title.items():
            if len(old) != 1 or len(new) != 1:
                continue
            # If its old group is still there, a test of that title in another may be a stranger.
            if old[0].titles == new[0].titles or old[0].titles[:-1] not in new[0].source.groups:
                for test in (*old, *new):
                    self.identity[test] = self.sure[test] = group, title

    def _match_alike(self, olds: list[DeclaredTest], news: list[DeclaredTest]) -> None:
        titled = {test.titles: to for to, test in enumerate(news)}
        found = [(at, titled[test.titles]) for at, test in enumerate(olds) if test.titles in titled]
        if olds and news:
            found += most_alike(*([*map(_sample, side)] for side in (olds, news)))
        for at, to in found:
            if olds[at] not in self.identity and news[to] not in self.identity:
                self.identity[olds[at]] = self.identity[news[to]] = olds[at]


def _sample(test: DeclaredTest) -> set[int]:
    """Its short strings count too, since tests often differ in nothing else."""
    labels = (" ".join(label) for label in test.source.labels(test))
    return sample_of_code(test.code, (label.encode(errors="surrogateescape") for label in labels))


def _in_order(tests: Iterable[DeclaredTest]) -> list[DeclaredTest]:
    return sorted(tests, key=lambda test: (test.source.path, test.span))


def _traits(test: DeclaredTest) -> list[Hashable]:
    """What a test is recognised by in another file: its titles, or its code."""
    return [words(test.label), test.body_id]

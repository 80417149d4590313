"""Find the snapshots that a change to their tests abandons, and their possible successors."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Hashable, Iterator, Mapping
from functools import cache, partial

from golden_hooks.common import layout
from golden_hooks.expectations.declared_tests import DeclaredTest, Words, words
from golden_hooks.expectations.inline.stopped_tests import stopped_inline_tests
from golden_hooks.expectations.inline.table import source_language
from golden_hooks.expectations.model import Expectation
from golden_hooks.expectations.ownership import is_renamed_within_test
from golden_hooks.expectations.platforms import qualifiers
from golden_hooks.guard.allowed import REMOVED_TESTS
from golden_hooks.guard.model import Address, Place, Value
from golden_hooks.guard.renames import is_distinctive
from golden_hooks.guard.succession.changed_tests import Reading
from golden_hooks.guard.succession.matching import MatchedTests
from golden_hooks.guard.succession.moved_files import MovedFiles
from golden_hooks.guard.succession.new_cases import NewCases
from golden_hooks.guard.succession.search import Search
from golden_hooks.guard.succession.sites import AFTER, BEFORE, each_once

_MOST_CANDIDATES = 8
_TestsByName = dict[Address, DeclaredTest | None]


def follow_tests(search: Search) -> None:
    """Place the values that their tests stop reading, and the new ones that tests read."""
    olds: dict[Address, Reading] = {}
    deleted: set[Address] = set()
    still_read: defaultdict[Hashable, list[tuple[Address, Reading]]] = defaultdict(list)
    for name, reading, fate in search.tests.fates(_candidates(search), partial(_outlines, search)):
        if fate != "read":
            olds[name] = reading
            is_gone = fate in ("gone", "relabelled") and REMOVED_TESTS in search.sides.allow
            if is_gone and search.tests.only_removes(reading.owner.source, reading.owner.test):
                deleted.add(name)
        else:
            still_read[_test_of(reading)].append((name, reading))
    inline = [*_stopped_inline(search), *(old for old in search.removed if old.file.inline)]
    if not (olds or inline or still_read):
        return
    news = {
        new.address: found
        for new in search.new
        if not new.file.inline
        and (found := search.tests.reading(AFTER, new.address.path, new.outline))
        and _runs(found.owner.test)
    }
    olds.update(_renamed_within_tests(still_read, news, search.moved))
    search.preferred.update(_shifted_assertions(still_read, news))
    olds = {name: olds[name] for name in olds if search.existed(name)}
    for old, new in search.twins.items():
        if old in olds and not search.tests.is_read_at(new.path, olds[old]):
            search.carried[old] = new
            news.pop(new, None)
    _carry_into_skipped_tests(search, inline)
    inline = [search.before[value.address] for value in inline if value.address in search.before]
    if olds or inline:
        search.abandoned.update(name for name in olds if name in search.after)
        revived = dict(_newly_read(search, olds))
        _place(search, olds, news | revived, inline, deleted)
        _revive(search, olds, revived)


def _newly_read(search: Search, olds: Container[Address]) -> Iterator[tuple[Address, Reading]]:
    """The snapshots that were there before the change, and that a test now starts to read."""
    sites = search.tests.sites
    own = (files for one in sites.sources for files in sites.near(one) or sites.distant(one))
    files = each_once([_candidates(search), *own])
    for name, reading in search.tests.newly_read(files, partial(_outlines, search)):
        if name not in olds and search.existed(name) and name in search.after:
            yield name, reading


def _revive(search: Search, olds: Collection[Address], found: Mapping[Address, Reading]) -> None:
    """Choose those of `found` that may succeed one of `olds`.

    Their names are not new, so a mistake here could excuse a rewrite or a removal. Unless it is
    surely the same assertion that reads one, it counts only where it can do nothing but refuse.
    """
    assertions = {search.places[name].assertion for name in olds} - {None}
    keys = {search.before[name].key for name in olds} | {old.key for old in search.removed}
    for name, reading in found.items():
        key = search.after[name].key
        is_stale = key == search.before[name].key and not search.tests.was_skipped(name, reading)
        if (is_stale and key not in keys) or search.places[name].assertion in assertions:
            search.revived.add(name)
        else:
            del search.places[name]


def _renamed_within_tests(
    still_read: Mapping[Hashable, list[tuple[Address, Reading]]],
    news: Mapping[Address, Reading],
    moved: MovedFiles,
) -> Iterator[tuple[Address, Reading]]:
    """The snapshots that seem to be read still, but whose tests have given them other names."""
    heirs, cases = defaultdict(list), NewCases(moved)
    for name, heir in news.items():
        heirs[_test_of(heir)].append((name, heir))
    for test, own in heirs.items():
        nearest = _Nearest(own)
        for old_name, old in still_read.get(test, ()):
            if any(
                qualifiers(old_name.path) == qualifiers(name.path)
                and is_renamed_within_test(old.name, old.owner, heir.name, heir.owner)
                and not cases.stands_beside(old_name, old, name, heir)
                for name, heir in nearest.to(old)
            ):
                yield old_name, old


def _shifted_assertions(
    still_read: Mapping[Hashable, list[tuple[Address, Reading]]], news: Mapping[Address, Reading]
) -> Iterator[tuple[Address, Address]]:
    """Each new number that belongs to an old assertion, with that assertion's old number.

    A new first assertion that expects `false` takes over an old `false`, which may have flipped.
    """
    subjects = cache(_sole_subjects)
    earlier = {
        (test, old.name.text, subjects(old.owner.test).get(old.name.number)): name
        for test, own in still_read.items()
        for name, old in own
        if old.name.is_entry and not old.owner.rest
    }
    for name, heir in news.items():
        subject = subjects(heir.owner.test).get(heir.name.number)
        if subject and (old := earlier.get((_test_of(heir), heir.name.text, subject))):
            yield name, old


def _sole_subjects(test: DeclaredTest | None) -> dict[int, Words]:
    """By its number, each asserted expression that a test without rows has only once."""
    found = test.subjects if test and test.is_plain else []
    counts = Counter(found)
    return {number: subject for number, subject in enumerate(found, 1) if counts[subject] == 1}


class _Nearest:
    """Finds a few of one test's new names that are like an old one, so that rows stay linear."""

    def __init__(self, heirs: list[tuple[Address, Reading]]) -> None:
        self._heirs = heirs
        self._holders = defaultdict(list)
        for heir in heirs:
            for word in set(words(heir[1].name.text)):
                self._holders[word].append(heir)

    def to(self, old: Reading) -> list[tuple[Address, Reading]]:
        sharing = filter(None, map(self._holders.get, words(old.name.text)))
        return min(sharing, key=len, default=self._heirs)[:_MOST_CANDIDATES]


def _candidates(search: Search) -> list[str]:
    """The snapshot files that the change touches, or that lie near its tests or new files."""
    sites = search.tests.sites
    if not sites.earlier_sources:
        return []
    found = [[path for path, (old, _) in search.files.items() if old and not old.file.inline]]
    for source in sites.earlier_sources:
        found += [*sites.near(source), *sites.distant(source)]
    homes = {posixpath.dirname(new.address.path) for new in search.new if not new.address.entry}
    # A test that names a file by its path may have had one at the same place beside its old file.
    tails = defaultdict(list)
    for parts in (home.split("/") for home in sorted(homes)):
        for at in range(len(parts)):
            tails["/".join(parts[:at])].append("/".join(parts[at:]))
    for old, new in search.moved.renamed(sites.sources) if homes else ():
        start, was = posixpath.dirname(new), posixpath.dirname(old)
        found += (sites.files_in(layout.join(was, tail)) for tail in tails.get(start, ()))
    return each_once([*found, *map(sites.files_in, sorted(homes))])


def _outlines(search: Search, path: str) -> list[Expectation] | None:
    outlines = [value.outline for value in search.values_in(path) if value.outline]
    return outlines or None


def _stopped_inline(search: Search) -> Iterator[Value]:
    """The inline snapshots whose tests no longer run, as after `it.skip`."""
    for path, (old, new) in search.sides.files.items():
        if old and new and new.file.inline:
            for _, snapshot in stopped_inline_tests(path, old.content(), new.content()):
                if value := search.after.get(Address(path, snapshot.name)):
                    search.abandoned.add(value.address)
                    yield value


def _carry_into_skipped_tests(search: Search, inline: list[Value]) -> None:
    """A test that is retitled and skipped at once still has its inline snapshots, unread."""
    unread = defaultdict(list)
    for value in reversed(inline):
        if value.address not in search.before:
            unread[value.address.path, value.key].append(value.address)
    for old in inline:
        if old.address not in search.after and (names := unread[old.address.path, old.key]):
            search.carried[old.address] = names.pop()


def _place(
    search: Search,
    olds: dict[Address, Reading],
    news: dict[Address, Reading],
    inline: list[Value],
    deleted: set[Address],
) -> None:
    """Join the test files that a test moved between, and give each value its file's group."""
    added = [new for new in search.new if new.file.inline and _runs(_test_around(search, new))]
    inlines = inline, added
    tests: list[_TestsByName] = [
        {name: reading.owner.test for name, reading in stored.items()}
        | {value.address: _test_around(search, value) for value in values}
        for stored, values in zip((olds, news), inlines, strict=True)
    ]
    matched = MatchedTests(
        {*filter(None, tests[BEFORE].values())},
        {*filter(None, tests[AFTER].values())},
        [*search.moved.renamed(search.tests.sites.sources), *_sharing_a_value(search, *tests)],
    )
    for name, reading in (olds | news).items():
        test, source, rest = reading.owner.test, reading.owner.source.path, reading.owner.rest
        sure = test and matched.sure.get(test)
        search.places[name] = Place(
            group=matched.group(source),
            assertion=sure and (sure, reading.name.number, rest, reading.explicit_name),
            test=test and matched.identity.get(test),
            is_deleted=name in deleted,
        )
    for side, values in enumerate(inlines):
        for value in values:
            test = tests[side][value.address]
            search.places[value.address] = Place(
                group=matched.group(value.address.path),
                test=test and matched.identity.get(test),
                is_deleted=_has_lost_its_test(search, value, test),
            )


def _sharing_a_value(
    search: Search, olds: _TestsByName, news: _TestsByName
) -> Iterator[tuple[str, str]]:
    """The test files between which a distinctive value moved, and so perhaps its whole test."""
    arrived = {search.after[name].key: test for name, test in news.items()}
    for name, test in olds.items():
        heir = arrived.get(search.before[name].key)
        if (
            test
            and heir
            and test.source.path != heir.source.path
            and is_distinctive(search.before[name])
        ):
            yield test.source.path, heir.source.path


def _test_around(search: Search, inline: Value) -> DeclaredTest | None:
    path = inline.address.path
    if not (inline.outline and source_language(path)):
        return None
    source = search.tests.source(BEFORE if inline.address in search.before else AFTER, path)
    return source.test_at(inline.outline.span[0]) if source else None


def _has_lost_its_test(search: Search, inline: Value, test: DeclaredTest | None) -> bool:
    path = inline.address.path
    if inline.address in search.after or search.change.paths[path].new is None:
        return inline.address not in search.after
    source = search.tests.source(AFTER, path) if test else None
    if not (test and source) or source.has_syntax_error:
        return False
    is_gone = test.titles not in search.tests.suite(AFTER, (path,)).declared
    return is_gone and search.tests.only_removes(test.source, test)


def _runs(test: DeclaredTest | None) -> bool:
    """A new value in a skipped test takes no other's place."""
    return test is None or test.state == "runs"


def _test_of(reading: Reading) -> Hashable:
    source, test = reading.owner.source, reading.owner.test
    return source.path, test and source.outermost(test).titles

"""Find the expectations that a change abandons, and the new ones that may take their place.

The tests' sources tell that for a renamed test. The names alone tell it where a tool spells them
differently, or prefers a more specific one.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache

from golden_hooks.expectations import table
from golden_hooks.expectations.declared_tests import DeclaredTest
from golden_hooks.expectations.inline.stopped_tests import stopped_inline_tests
from golden_hooks.expectations.inline.table import source_language
from golden_hooks.expectations.jest import other_runners_files, runner_neutral
from golden_hooks.expectations.model import Expectation
from golden_hooks.expectations.ownership import is_renamed_within_test
from golden_hooks.expectations.platforms import general_names
from golden_hooks.git.change import Change
from golden_hooks.guard.allowed import REMOVED_TESTS
from golden_hooks.guard.model import Address, Place, Sides, Succession, Value
from golden_hooks.guard.scope import Guard, is_foreign
from golden_hooks.guard.succession.changed_tests import Reading, changed_tests
from golden_hooks.guard.succession.matching import MatchedTests
from golden_hooks.guard.succession.moved_files import MovedFiles
from golden_hooks.guard.succession.sites import AFTER, BEFORE, each_once
from golden_hooks.guard.values import FileVersion, ValueStore


def with_succession(change: Change, guard: Guard, store: ValueStore, sides: Sides) -> Sides:
    """The sides with their succession, and with the unchanged files that it refers to."""
    return _Search(change, guard, store, sides).run()


class _Search:
    def __init__(self, change: Change, guard: Guard, store: ValueStore, sides: Sides) -> None:
        self._change, self._guard, self._store, self._sides = change, guard, store, sides
        self._before, self._after = dict(sides.before), dict(sides.after)
        self._files = dict(sides.files)
        self._new, self._removed = (
            [value for name, value in one.items() if name not in other and is_foreign(name.path)]
            for one, other in ((sides.after, sides.before), (sides.before, sides.after))
        )
        self._tests, self._moved = changed_tests(change, guard), MovedFiles(change, guard)
        self._sites = self._tests.sites
        self._places: dict[Address, Place] = {}
        self._abandoned: set[Address] = set()
        self._values_in = cache(self._load)
        self._spellings = cache(self._entries_by_spelling)
        self._modules = cache(self._insta_files_by_module)

    def run(self) -> Sides:
        self._follow_tests()
        self._follow_names()
        preferred = {new.address: old for new in self._new if (old := self._general_name(new))}
        return self._sides._replace(
            before=self._before,
            after=self._after,
            files=self._files,
            succession=Succession(self._places, self._abandoned, preferred),
        )

    # What the sources tell

    def _follow_tests(self) -> None:
        """Place the values that their tests stop reading, and the new ones that tests read."""
        olds: dict[Address, Reading] = {}
        deleted: set[Address] = set()
        still_read: defaultdict[Hashable, list[tuple[Address, Reading]]] = defaultdict(list)
        for name, reading, fate in self._tests.fates(self._candidates(), self._outlines):
            if fate != "read":
                olds[name] = reading
                deleted |= {name} if fate in ("gone", "relabelled") else set()
            elif reading.owner.by_title and not reading.owner.rest:
                still_read[_test_of(reading)].append((name, reading))
        inline = [*self._stopped_inline(), *(old for old in self._removed if old.file.inline)]
        if not (olds or inline or still_read):
            return
        news = {
            new.address: found
            for new in self._new
            if not new.file.inline
            and (found := self._tests.reading(AFTER, new.address.path, new.outline))
        }
        for heir in news.values():
            earlier = still_read.get(_test_of(heir), [])
            first = earlier[0][1] if earlier else None
            if first and is_renamed_within_test(first.name, first.owner, heir.name, heir.owner):
                olds |= still_read.pop(_test_of(heir))
        olds = {name: olds[name] for name in olds if self._is_left(name)}
        if olds or inline:
            self._abandoned.update(name for name in olds if name in self._after)
            self._place(olds, news, inline, deleted)

    def _candidates(self) -> list[str]:
        """The snapshot files that the change touches, or that lie near its tests or new files."""
        sites = self._sites
        if not sites.earlier_sources:
            return []
        found = [[path for path, (old, _) in self._files.items() if old and not old.file.inline]]
        for source in sites.earlier_sources:
            found += [*sites.near(source), *sites.distant(source)]
        homes = {posixpath.dirname(new.address.path) for new in self._new if not new.address.entry}
        return each_once([*found, *map(sites.files_in, sorted(homes))])

    def _outlines(self, path: str) -> list[Expectation] | None:
        outlines = [value.outline for value in self._values_in(path) if value.outline]
        return outlines or None

    def _stopped_inline(self) -> Iterator[Value]:
        """The inline snapshots whose tests no longer run, as after `it.skip`."""
        for path, (old, new) in self._sides.files.items():
            if old and new and new.file.inline:
                for _, snapshot in stopped_inline_tests(path, old.content(), new.content()):
                    if value := self._after.get(Address(path, snapshot.name)):
                        self._abandoned.add(value.address)
                        yield value

    def _place(
        self,
        olds: dict[Address, Reading],
        news: dict[Address, Reading],
        inline: list[Value],
        deleted: set[Address],
    ) -> None:
        """Join the test files that a test moved between, and give each value its file's group."""
        inlines = (inline, [new for new in self._new if new.file.inline])
        tests: list[dict[Address, DeclaredTest | None]] = [
            {name: reading.owner.test for name, reading in stored.items()}
            | {value.address: self._test_around(value) for value in values}
            for stored, values in zip((olds, news), inlines, strict=True)
        ]
        matched = MatchedTests(
            {*filter(None, tests[BEFORE].values())},
            {*filter(None, tests[AFTER].values())},
            self._moved.renamed(self._sites.sources),
        )
        for name, reading in (olds | news).items():
            test, source, rest = reading.owner.test, reading.owner.source.path, reading.owner.rest
            # Files that are named by a row alone may be of several tests, each with its folder.
            folder = "" if reading.owner.by_title else posixpath.dirname(reading.site.tail)
            code = test and matched.code.get(test)
            self._places[name] = Place(
                group=(matched.group(source), folder),
                assertion=code and (code, reading.name.number, rest, reading.explicit_name),
                test=test and matched.identity.get(test),
                is_deleted=name in deleted,
            )
        for side, values in enumerate(inlines):
            for value in values:
                test = tests[side][value.address]
                self._places[value.address] = Place(
                    group=(matched.group(value.address.path), ""),
                    test=test and matched.identity.get(test),
                    is_deleted=self._has_lost_its_test(value, test),
                )

    def _test_around(self, inline: Value) -> DeclaredTest | None:
        path = inline.address.path
        if not (inline.outline and source_language(path)):
            return None
        source = self._tests.source(AFTER if inline.address in self._after else BEFORE, path)
        return source.test_at(inline.outline.span[0]) if source else None

    def _has_lost_its_test(self, inline: Value, test: DeclaredTest | None) -> bool:
        path = inline.address.path
        if inline.address in self._after or self._change.paths[path].new is None:
            return inline.address not in self._after
        source = self._tests.source(AFTER, path) if test else None
        if not (test and source) or source.has_syntax_error:
            return False
        return test.titles not in self._tests.suite(AFTER, (path,)).declared

    # What the names tell

    def _follow_names(self) -> None:
        """Place each new value with the one that its name was made from, if that is left."""
        renamed = self._moved.renamed_inputs(new.address for new in self._new)
        for new in self._new:
            earlier = [*self._respelled(new), *renamed.get(new.address, ())]
            left = (name for name in earlier if name not in self._places and self._is_left(name))
            if old := next(left, None):
                self._places[old] = self._places[new.address] = Place(old, assertion=old)
                self._abandoned |= {old} & self._after.keys()
        for value in self._removed if REMOVED_TESTS in self._sides.allow else ():
            if value.address not in self._places and self._moved.lost_its_input(value.address):
                self._places[value.address] = Place(value.address, is_deleted=True)

    def _respelled(self, new: Value) -> Iterator[Address]:
        """Its name as another runner spells it, or as insta did before the crate was renamed."""
        path, entry = new.address
        if new.file.inline or new.outline is None:
            return
        for other in other_runners_files(path) if entry else ():
            yield from self._spellings(other).get(runner_neutral(entry), ())
        folder, name = posixpath.split(path)
        if not entry and "__" in name:
            sources = table.test_sources(path, self._store.data(new.file.entry))
            for other in self._modules(folder).get(name.partition("__")[2], ()):
                if sources == table.test_sources(other, self._change.before.read(other) or b""):
                    yield Address(other)

    def _entries_by_spelling(self, path: str) -> dict[str, list[Address]]:
        found = defaultdict(list)
        for value in self._values_in(path):
            found[runner_neutral(value.address.entry)].append(value.address)
        return found

    def _insta_files_by_module(self, folder: str) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._sites.files_in(folder):
            if path not in self._change.paths:
                found[posixpath.basename(path).partition("__")[2]].append(path)
        return found

    def _general_name(self, new: Value) -> Address | None:
        for path in () if new.file.inline else general_names(new.address.path):
            name = new.address._replace(path=path)
            if self._values_in(path) and name in self._before and name in self._after:
                return name
        return None

    # Reading

    def _is_left(self, name: Address) -> bool:
        """Whether an old value is removed or stays as it was. An updated one is still read."""
        self._values_in(name.path)
        old = self._before.get(name)
        return old is not None and self._after.get(name, old).key == old.key

    def _load(self, path: str) -> list[Value]:
        """The old values of a snapshot file. If it is unchanged, they join both sides."""
        if path in self._files:
            old = self._files[path][0]
            values = [] if not old or old.file.inline else self._store.values(old.file) or [old]
            return [value for value in values if value.address in self._before]
        entry = None if path in self._change.paths else self._change.after.entry(path)
        if not (entry and entry.is_file and self._guard.covers_afterwards(path)):
            return []
        whole = self._store.whole(FileVersion(path, entry, inline=False))
        values = (table.may_have_reader(path) and self._store.values(whole.file)) or [whole]
        self._files[path] = whole, whole
        for side in (self._before, self._after):
            side.update((value.address, value) for value in values)
        return values


def _test_of(reading: Reading) -> Hashable:
    return reading.owner.source.path, reading.owner.test and reading.owner.test.titles

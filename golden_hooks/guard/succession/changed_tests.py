"""Which of a change's tests reads each stored snapshot, and whether it still does afterwards."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

from golden_hooks.expectations import table
from golden_hooks.expectations.declared_tests import DeclaredTest, SourceFile
from golden_hooks.expectations.model import Expectation, UnreadableFile
from golden_hooks.expectations.ownership import Fate, Owner, StoredName, Suite, fate
from golden_hooks.git.change import Change
from golden_hooks.guard.model import Address
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.succession.sites import AFTER, BEFORE, Site, as_key, sites_of

_EntriesOf = Callable[[str], list[Expectation] | None]


class Reading(NamedTuple):
    """A snapshot, and the test that reads it on one side of a change."""

    site: Site
    name: StoredName
    owner: Owner
    entry: Expectation | None

    @property
    def explicit_name(self) -> str | None:
        """The name, if the test spells all of it out."""
        return None if self.owner.by_title else self.name.text


class ChangedTests:
    def __init__(self, change: Change, guard: Guard) -> None:
        self._change = change
        self.sites = sites_of(change, guard)
        self.source = cache(self._parse)
        """One version of a source file; None if there is none, or it cannot be parsed."""
        self.suite = cache(self._suite)
        self._may_lose_tests = cache(self._any_loses_tests)

    def fates(
        self, paths: Iterable[str], entries_of: _EntriesOf
    ) -> Iterator[tuple[Address, Reading, Fate]]:
        """For each snapshot in these files that a changed test read, what becomes of it."""
        for path in paths:
            sites = self.sites.of(path)
            if not any(self._may_lose_tests(site.sources) for site in sites):
                continue
            for name, reading in self._readings(BEFORE, path, entries_of):
                if self._may_lose_tests(reading.site.sources):
                    yield name, reading, self._fate(path, reading)

    def newly_read(
        self, paths: Iterable[str], entries_of: _EntriesOf
    ) -> Iterator[tuple[Address, Reading]]:
        """The snapshots in these files that a changed test reads only after the change."""
        for path in filter(self.sites.of, paths):
            for name, now in self._readings(AFTER, path, entries_of):
                if not now.owner.score or (now.owner.test and now.owner.test.state != "runs"):
                    continue
                was = self.reading(BEFORE, path, now.entry)
                if not was or was.owner.score < now.owner.score or self.was_skipped(name, now):
                    # It is new to its test if undoing the change would abandon it.
                    after, before = (self.suite(side, now.site.sources) for side in (AFTER, BEFORE))
                    if fate(now.name, now.owner, after, before) != "read":
                        yield name, now

    def was_skipped(self, name: Address, now: Reading) -> bool:
        """Whether a snapshot had a test before the change, but one that did not run."""
        was = self.reading(BEFORE, name.path, now.entry)
        return bool(was and was.owner.test and was.owner.test.state != "runs")

    def _readings(
        self, side: int, path: str, entries_of: _EntriesOf
    ) -> Iterator[tuple[Address, Reading]]:
        site = self.sites.of(path)[0]
        # insta has a file for each value, so the name is enough.
        is_named = site.names_source and not site.sources[0].endswith(".rs")
        entries = entries_of(path) if is_named and table.may_have_reader(path) else None
        for entry in [None] if entries is None else entries:
            if reading := self.reading(side, path, entry):
                yield Address(path, entry.name if entry else ""), reading

    def reading(self, side: int, path: str, entry: Expectation | None) -> Reading | None:
        """The changed test that reads this file, or this entry of it, on one side."""
        named = StoredName.of_entry(entry) if entry and entry.name else None
        for site in self.sites.of(path):
            if named and not site.names_source:
                break
            name, suite = named or StoredName.of_file(site.tail), self.suite(side, site.sources)
            owner = suite.owner(name)
            if site.names_source and suite.sources:
                if owner or _owns_all_its_files(suite.sources[0], path):
                    return Reading(site, name, owner or Owner(suite.sources[0], None), entry)
            elif not owner and (source := self._named_in_header(side, path, suite)):
                return Reading(site, name, Owner(source, None), entry)
            # Only Go and insta name a file after a test alone. Elsewhere a title fits by chance.
            elif owner and (not owner.by_title or owner.source.language in ("go", "rust")):
                return Reading(site, name, owner, entry)
        return None

    def _named_in_header(self, side: int, path: str, suite: Suite) -> SourceFile | None:
        """The source that an insta file names. A macro or `format!` may have made its name."""
        if not (path.endswith(".snap") and "__" in posixpath.basename(path)):
            return None
        files = self._change.after if side == AFTER else self._change.before
        named = table.test_sources(path, files.read(path) or b"")
        return next((one for one in suite.sources if one.path.endswith(named)), None)

    def only_removes(self, old: SourceFile, test: DeclaredTest | None) -> bool:
        """Whether a test or its row is deleted, and does not go on with an assertion less."""
        new = self.source(AFTER, old.path)
        if new is None or test is None:
            return True
        if not self.suite(AFTER, (old.path,)).declared <= self.suite(BEFORE, (old.path,)).declared:
            return False  # It may have been retitled.
        return len(new.titled(test.titles, test).assertions) >= len(test.assertions)

    def is_read_at(self, path: str, old: Reading) -> bool:
        """Whether a snapshot that moved to this file with its name is still read by its test."""
        heir = self.reading(AFTER, path, old.entry)
        if heir is None:
            return False
        before, after = self.suite(BEFORE, old.site.sources), self.suite(AFTER, heir.site.sources)
        return fate(heir.name, old.owner, before, after) == "read"

    def _fate(self, path: str, reading: Reading) -> Fate:
        site, name, owner, _ = reading
        if owner.test and owner.test.state != "runs":
            return "read"  # It was not read before either, so this change abandons nothing.
        is_insta = owner.source.language == "rust"
        # insta's name holds the module, so the same test in another file has another snapshot.
        sources = (owner.source.path,) if is_insta and "__" in name.text else site.sources
        found = fate(name, owner, self.suite(BEFORE, sources), self.suite(AFTER, sources))
        if found == "relabelled" or (found == "gone" and owner.label):
            found = "read" if self._keeps_its_words(reading, sources) else found
        return "read" if found != "read" and is_insta and self._is_others(path, owner) else found

    def _keeps_its_words(self, reading: Reading, sources: tuple[str, ...]) -> bool:
        """Whether a row or a name is only written otherwise now, or in a file beside the test."""
        _, name, owner, _ = reading
        label = owner.rest or tuple(word for word in owner.label if word != name.suffix)
        after = self.source(AFTER, owner.source.path)
        if after is None or (owner.test and owner.test.titles not in after.running):
            return False
        if all(after.word_counts[word] >= owner.source.word_counts[word] for word in label):
            return True
        beside = self.sites.in_folder(posixpath.dirname(owner.source.path))
        had, has = (self.suite(side, beside).uses(label) for side in (BEFORE, AFTER))
        return has >= had > self.suite(AFTER, sources).uses(label)

    def _is_others(self, path: str, owner: Owner) -> bool:
        """Whether insta's header names another module, which has a test of the same name."""
        named = table.test_sources(path, self._change.before.read(path) or b"")
        files = set(map(posixpath.basename, named))
        return bool(files) and posixpath.basename(owner.source.path) not in files

    def _any_loses_tests(self, sources: tuple[str, ...]) -> bool:
        """False if these files only gain tests, or one can no longer be read and may hold any."""
        pairs = {path: [self.source(side, path) for side in (BEFORE, AFTER)] for path in sources}
        if any(new is None and self._change.paths[path].new for path, (_, new) in pairs.items()):
            return False
        return any(old and not (new and new.extends(old)) for old, new in pairs.values())

    def _parse(self, side: int, path: str) -> SourceFile | None:
        if self._change.paths[path][side]:
            with suppress(UnreadableFile):
                return SourceFile(path, self.sites.read(side, path))
        return None

    def _suite(self, side: int, sources: tuple[str, ...]) -> Suite:
        return Suite([source for path in sources if (source := self.source(side, path))])


changed_tests = lru_cache(maxsize=2)(ChangedTests)
"""Cached, because a change is judged several times, and then searched for warnings."""


def _owns_all_its_files(source: SourceFile, path: str) -> bool:
    """Whether a snapshot that is named after this file is its own, though no test in it fits."""
    is_named_in_full = as_key(posixpath.basename(source.path)) in as_key(path)
    return is_named_in_full or (bool(source.tests) and b"partial class" not in source.data)

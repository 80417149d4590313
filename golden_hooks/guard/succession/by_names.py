"""Find the successors that names alone point to, where no test's source has to change."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from golden_hooks.expectations import table
from golden_hooks.expectations.jest import other_runners_files, runner_neutral
from golden_hooks.expectations.platforms import general_names, qualifiers
from golden_hooks.guard.allowed import REMOVED_TESTS
from golden_hooks.guard.model import Address, Place, Value
from golden_hooks.guard.succession.search import Search
from golden_hooks.guard.succession.sites import AFTER

_TELLS_ITS_SOURCE = r"(.+\.[cm]?[jt]sx?)\.snap|(.+)\.ambr|([^.]+)\..+\.(?:verified|approved)\.\w+"
_ASKS_PLATFORM = rb"GOOS|GOARCH|\.platform\b|cfg!|IsOSPlatform"


def follow_names(search: Search) -> None:
    """Place each new value with the one that its name was made from, if there was one."""
    respelled, relocated = _Respellings(search), _Relocations(search)
    renamed = search.moved.renamed_inputs(new.address for new in search.new)
    moved_from = {new: old for old, new in search.twins.items()}
    for new in search.new:
        if new.address in moved_from:
            continue
        for name in (*respelled.of(new), *renamed.get(new.address, ()), *relocated.of(new)):
            old = moved_from.get(name, name)
            if old != name:
                search.carried[old] = name
            elif old in search.places or not search.existed(old):
                continue
            search.places[old] = search.places[new.address] = Place(old, assertion=old)
            search.abandoned |= {old} & search.after.keys()
            break
        if general := _general_name(search, new):
            search.preferred[new.address] = general
    _follow_inputs_back(search)
    for value in search.removed if REMOVED_TESTS in search.sides.allow else ():
        if value.address not in search.places and search.moved.lost_its_input(value.address):
            search.places[value.address] = Place(value.address, is_deleted=True)


def _follow_inputs_back(search: Search) -> None:
    """An input that takes an earlier name again has the snapshot that was left under that."""
    for name, old in search.moved.inherited_snapshots().items():
        is_open = name not in search.places and old not in search.places
        if is_open and search.existed(name) and search.existed(old):
            search.places[old] = search.places[name] = Place(old, assertion=old)
            search.abandoned.add(old)
            search.revived.add(name)


def _general_name(search: Search, new: Value) -> Address | None:
    for path in () if new.file.inline else general_names(new.address.path):
        name = new.address._replace(path=path)
        if search.values_in(path) and name in search.before and name in search.after:
            return None if _is_a_name_of_its_own(search, new.address.path) else name
    return None


def _is_a_name_of_its_own(search: Search, path: str) -> bool:
    """Whether the platform's word is part of a test's title or row, as in `TestInstall_Linux`."""
    name = posixpath.basename(path).partition(".")[0]
    suites = (search.tests.suite(AFTER, site.sources) for site in search.tests.sites.of(path))
    return bool(qualifiers(name)) and any(
        suite.spells_out(name)
        and not any(re.search(_ASKS_PLATFORM, one.data) for one in suite.sources)
        for suite in suites
    )


class _Relocations:
    """Finds where a snapshot was kept before its tool was told to use another folder."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._others = cache(self._other_files)

    def of(self, new: Value) -> Iterator[Address]:
        path = new.address.path
        if not new.file.inline and self._search.change.paths[path].old is None:
            yield from (new.address._replace(path=other) for other in self._others(path))

    def _other_files(self, path: str) -> list[str]:
        """The files of the same name, if that name tells a test file, and there is only one."""
        search, name = self._search, posixpath.basename(path)
        told = re.fullmatch(_TELLS_ITS_SOURCE, name)
        sites = (site for site in search.tests.sites.of(path) if site.names_source)
        if not told or any(None in search.change.paths[one] for s in sites for one in s.sources):
            return []  # A new or moved test file has snapshots of its own.
        same = [other for other in self._files[name] if other != path]
        source = next(filter(None, told.groups()))
        return same if sum(not search.guard.covers(one) for one in self._files[source]) == 1 else []

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        """Every file by its name, and by that without its suffix."""
        found = defaultdict(list)
        for path in self._search.change.after.paths():
            name = path.rpartition("/")[2]
            for key in {name, name.rpartition(".")[0]}:
                found[key].append(path)
        return found


class _Respellings:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._entries, self._files = cache(self._by_spelling), cache(self._by_module)

    def of(self, new: Value) -> Iterator[Address]:
        """Its name as another runner spells it, or as insta did before the crate was renamed."""
        path, entry = new.address
        if new.file.inline or new.outline is None:
            return
        for other in other_runners_files(path) if entry else ():
            yield from self._entries(other).get(runner_neutral(entry), ())
        folder, name = posixpath.split(path)
        if not entry and "__" in name:
            sources = table.test_sources(path, new.store.data(new.file.entry))
            for other in self._files(folder).get((name.partition("__")[2]), ()):
                data = self._search.change.before.read(other) or b""
                if sources == table.test_sources(other, data):
                    yield Address(other)

    def _by_spelling(self, path: str) -> dict[str, list[Address]]:
        found = defaultdict(list)
        for value in self._search.values_in(path):
            found[runner_neutral(value.address.entry)].append(value.address)
        return found

    def _by_module(self, folder: str) -> dict[str, list[str]]:
        """insta's unchanged files in a folder, by their names without the crate's."""
        found = defaultdict(list)
        for path in self._search.tests.sites.files_in(folder):
            if path not in self._search.change.paths:
                found[posixpath.basename(path).partition("__")[2]].append(path)
        return found

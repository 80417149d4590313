"""Find the stored snapshots of the test files that a change touches, and what it does to them.

Every hook run imports this module, so no source is read until a snapshot is found near it.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from golden_hooks.common import layout
from golden_hooks.expectations.inline.table import source_language
from golden_hooks.expectations.model import Expectation, UnreadableFile
from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.guard.model import Address
from golden_hooks.guard.scope import Guard, is_foreign

if TYPE_CHECKING:
    from golden_hooks.expectations.declared_tests import SourceFile
    from golden_hooks.expectations.ownership import Fate, Owner, StoredName, Suite

BEFORE, AFTER = 0, 1
_OTHER_SOURCES = (".cs", ".vb", ".java", ".kt", ".groovy", ".scala", ".swift", ".php", ".cpp")
_NAMED_BY_FILE = (
    *("__snapshots__", "__Snapshots__", "__screenshots__", "__image_snapshots__"),
    *("snapshots", "testdata"),
)
"""The folders beside a test file in which tools name a file or a folder after it."""
_SHARED = {".go": ("testdata", ".snapshots"), ".rs": ("snapshots",)}
"""The folders in which all test files beside them keep their snapshots."""
_TOOL_FOLDERS = (*_NAMED_BY_FILE, ".snapshots", "__file_snapshots__")
_LAST_PARTS = 4
"""How many of the last parts of a snapshot's path may name its test file."""


class Site(NamedTuple):
    """Which test files a snapshot file belongs to."""

    sources: tuple[str, ...]
    """The changed ones that could read it, on either side of the change."""
    tail: str
    """The end of its path, which the test has named."""
    names_source: bool
    """Whether its path names the test file. If not, it only lies in that file's folder."""


class Reading(NamedTuple):
    """A test that reads a snapshot on one side of a change."""

    site: Site
    name: StoredName
    owner: Owner
    entry: Expectation | None

    @property
    def explicit_name(self) -> str | None:
        """The name, if the test spells all of it out."""
        return None if self.owner.by_title else self.name.text


class ChangedTests:
    """The source files that a change touches."""

    def __init__(self, change: Change, guard: Guard) -> None:
        self._change, self._guard = change, guard
        self.paths = [
            path
            for path, sides in change.paths.items()
            if is_source(path) and not guard.covers(path)
            if all(entry.is_file for entry in sides if entry)
        ]
        self.source = cache(self._source)
        """One version of a source file; None if there is none, or it cannot be parsed."""
        self.suite = cache(self._suite)
        self._sites = cache(lambda path: list(self._find_sites(path)))
        self._listed = cache(self._guarded_files)
        self._named, self._is_sole = cache(self._find_named), cache(self._is_sole_file)
        self._tool_folders = cache(self._find_tool_folders)
        self._only_grows = cache(self._keeps_its_tests)

    def snapshot_files(self, source: str) -> list[str]:
        """The guarded files that are there after the change, where tools keep this source's."""
        folder, name = posixpath.split(source)
        stem, suffix = posixpath.splitext(name)
        prefixes = [layout.join(folder, f"{shared}/") for shared in _SHARED.get(suffix, ())]
        prefixes += [layout.join(folder, f"{stem}.")] * _is_test(source)
        for home in self._tool_folders(folder):
            prefixes += {f"{home}/{stem}", f"{home}/{stem.replace('.', '-')}"}
        found = [files for prefix in prefixes if (files := self._listed(prefix))]
        return found[0] if len(found) == 1 else [path for files in found for path in files]

    def distant_files(self, source: str) -> list[str]:
        """Those in a folder that the project chose, which are named after the file or a class."""
        if not _is_test(source) or source.endswith((".go", ".rs")):
            return []
        name = posixpath.basename(source)
        start = name if source_language(source) == "javascript" else posixpath.splitext(name)[0]
        names = sorted({start, *self._classes.get(source, ())})
        return [path for name in names for path in self._named(name)]

    def files_in(self, folder: str) -> list[str]:
        """The guarded files that are directly in a folder after the change."""
        listed = self._listed(layout.join(folder, ""))
        return [path for path in listed if posixpath.dirname(path) == folder]

    def fates(
        self, paths: Iterable[str], entries_of: Callable[[str], list[Expectation] | None]
    ) -> Iterator[tuple[Address, Reading, Fate]]:
        """For each snapshot in these files that a changed test read, what becomes of it."""
        for path in paths:
            sites = self._sites(path)
            if all(self._only_grows(site.sources) for site in sites):
                continue
            # insta has a file for each value, so the name is enough.
            is_named = sites[0].names_source and not sites[0].sources[0].endswith(".rs")
            entries = entries_of(path) if is_named and _may_have_entries(path) else None
            for entry in [None] if entries is None else entries:
                if reading := self.reading(BEFORE, path, entry):
                    name = Address(path, entry.name if entry else "")
                    yield name, reading, self._fate(path, reading)

    def reading(self, side: int, path: str, entry: Expectation | None) -> Reading | None:
        """The changed test that reads this file, or this entry of it, on one side."""
        from golden_hooks.expectations.ownership import Owner, StoredName

        for site in self._sites(path):
            if entry and entry.name and not site.names_source:
                break
            name = (
                StoredName.of_entry(entry)
                if entry and entry.name
                else StoredName.of_file(site.tail)
            )
            suite = self.suite(side, site.sources)
            owner = suite.owner(name)
            if site.names_source and suite.sources:
                whole = Owner(suite.sources[0], None)
                if owner or _owns_all_its_files(whole.source, path):
                    return Reading(site, name, owner or whole, entry)
            # Only Go and insta name a file after a test alone. Elsewhere a title fits by chance.
            elif owner and (not owner.by_title or owner.source.language in ("go", "rust")):
                return Reading(site, name, owner, entry)
        return None

    def _fate(self, path: str, reading: Reading) -> Fate:
        """What the change does to a snapshot that this test read before it."""
        from golden_hooks.expectations.ownership import fate

        site, name, owner, _ = reading
        if owner.test and owner.test.state != "runs":
            return "read"  # It was not read before either, so this change abandons nothing.
        sources = site.sources
        if owner.source.language == "rust" and "__" in name.text:
            sources = (owner.source.path,)  # The name holds its module.
        if any(self._change.paths[one].new and not self.source(AFTER, one) for one in sources):
            return "read"
        found = fate(name, owner, self.suite(BEFORE, sources), self.suite(AFTER, sources))
        return "read" if found != "read" and self._names_another(path, owner) else found

    def is_deleted(self, path: str, offset: int) -> bool:
        """Whether the change deletes the test at this offset of a source, or the whole file."""
        if self._change.paths[path].new is None:
            return True
        old, new = (
            self.source(side, path) if is_source(path) else None for side in (BEFORE, AFTER)
        )
        test = old.test_at(offset) if old else None
        if not (test and new) or new.has_syntax_error:
            return False
        return test.titles not in self.suite(AFTER, (path,)).declared

    def _keeps_its_tests(self, sources: tuple[str, ...]) -> bool:
        """Whether these files only gain tests. Then no name needs to be looked at."""
        for path in sources:
            old, new = (self.source(side, path) for side in (BEFORE, AFTER))
            if old and not (new and new.extends(old)):
                return False
        return True

    def _names_another(self, path: str, owner: Owner) -> bool:
        """Whether insta's header names another module of the folder, with a test of that name."""
        from golden_hooks.expectations.table import test_sources

        if owner.source.language != "rust":
            return False
        folder = posixpath.dirname(owner.source.path)
        named = test_sources(path, self._change.before.read(path) or b"")
        others = {layout.join(folder, posixpath.basename(one)) for one in named}
        return bool(others) and owner.source.path not in others

    # Which test files a snapshot file belongs to

    def _find_sites(self, path: str) -> Iterator[Site]:
        """The sites to try, the surest first."""
        parts = re.sub(r"\.(?:verified|approved)\.[^/]*$", ".", path).split("/")
        own = path.split("/")
        for at in reversed(range(max(len(parts) - _LAST_PARTS, 0), len(parts))):
            is_file = at == len(parts) - 1
            homes = ["/".join(parts[:at])]
            homes += ["/".join(parts[: at - 1])] if at and parts[at - 1] in _NAMED_BY_FILE else []
            tail = "/".join(own[at + (not is_file) :])
            for key in _keys(parts[at], is_file=is_file):
                near = [one for home in homes for one in self._by_key.get((home, key), ())]
                if sources := near or self._distant(key):
                    yield Site(tuple(sources), tail, names_source=True)
        for at in reversed(range(max(len(parts) - _LAST_PARTS - 1, 0), len(parts))):
            if sources := self._by_key.get(("/".join(parts[:at]), ""), []):
                tail = "/".join(own[at + (own[at] in _TOOL_FOLDERS) :])
                yield Site(tuple(sources), tail, names_source=False)

    @cached_property
    def _by_key(self) -> dict[tuple[str | None, str], list[str]]:
        """The sources by their folder, or None for any, and by each name that tools give them."""
        found: dict[tuple[str | None, str], list[str]] = defaultdict(list)
        for path in self.paths:
            folder, name = posixpath.split(path)
            names = (name, posixpath.splitext(name)[0], *self._classes.get(path, ()))
            found[folder, ""].append(path)
            for key in set(map(_as_key, names)):
                found[folder, key].append(path)
                found[None, key] += [path] * _is_test(path)
        return found

    def _distant(self, key: str) -> list[str]:
        """The sources of this name in any folder, if the name cannot mean another file."""
        sources = self._by_key.get((None, key), [])
        if not 0 < len(sources) <= 2 or source_language(sources[0]) == "rust":
            return []
        return sources if self._is_sole(tuple(sources)) else []

    def _is_sole_file(self, sources: tuple[str, ...]) -> bool:
        names = {posixpath.basename(source) for source in sources}
        found = (path for name in names for path, _ in self._change.after.containing(name))
        others = (path for path in found if posixpath.basename(path) in names)
        is_one_file = all(
            sum(bool(self._change.paths[one][side]) for one in sources) <= 1
            for side in (BEFORE, AFTER)
        )
        return is_one_file and all(path in sources for path in others)

    @cached_property
    def _classes(self) -> dict[str, set[str]]:
        """The classes of each test file, if the project has files that are named after one."""
        after = self._change.after
        tests = [
            one for one in self.paths if _is_test(one) and source_language(one) in (None, "python")
        ]
        if not tests or not any(
            any(islice(after.containing(word), 1)) for word in (".verified.", ".approved.")
        ):
            return {}
        from golden_hooks.expectations.declared_tests import class_names

        return {
            path: {name for side in (BEFORE, AFTER) for name in class_names(self.read(side, path))}
            for path in tests
        }

    # Reading

    def read(self, side: int, path: str) -> bytes:
        with suppress(OversizedBlobError):
            entry = self._change.paths[path][side]
            return self._change.after.content(entry) if entry else b""
        return b""

    def _source(self, side: int, path: str) -> SourceFile | None:
        from golden_hooks.expectations.declared_tests import read_tests

        with suppress(UnreadableFile):
            return (
                read_tests(path, self.read(side, path)) if self._change.paths[path][side] else None
            )
        return None

    def _suite(self, side: int, sources: tuple[str, ...]) -> Suite:
        from golden_hooks.expectations.ownership import Suite

        return Suite([source for path in sources if (source := self.source(side, path))])

    def _find_tool_folders(self, folder: str) -> list[str]:
        found = (layout.join(folder, name) for name in _NAMED_BY_FILE)
        return [one for one in found if any(self._change.after.starting_with(f"{one}/"))]

    def _find_named(self, name: str) -> list[str]:
        found = self._change.after.containing(name, markers=False)
        return self._guarded(path for path, _ in found if f"/{name}" in f"/{path}")

    def _guarded_files(self, prefix: str) -> list[str]:
        return self._guarded(path for path, _ in self._change.after.starting_with(prefix))

    def _guarded(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if is_foreign(path) and self._guard.covers_afterwards(path)]


def is_source(path: str) -> bool:
    return bool(source_language(path)) or (path.endswith(_OTHER_SOURCES) and _is_test(path))


def _is_test(path: str) -> bool:
    lowered = path.lower()
    return any(word in lowered for word in ("test", "spec", "e2e", "approv", "verif"))


def _may_have_entries(path: str) -> bool:
    from golden_hooks.expectations.table import may_have_reader

    return may_have_reader(path)


def _as_key(name: str) -> str:
    return name.lower().replace("-", ".")


def _keys(part: str, *, is_file: bool) -> list[str]:
    """The names of test files that a part of a snapshot's path may begin with, longest first."""
    whole = re.match(r".+?[.-](?:[cm]?[jt]sx?|py|go)(?=[.-]|$)", part)
    if whole and (not is_file or whole.end() < len(part) - 1):
        return [_as_key(whole[0])]
    if is_file and "__" in part and part.endswith(".snap"):
        return [_as_key(module) for module in reversed(part.split("__")[:-1])]
    ends = [sign.start() for sign in re.finditer(r"[.-]" if is_file else r"[.-]|$", part)]
    return [_as_key(part[:end]) for end in reversed(ends) if end]


def _owns_all_its_files(source: SourceFile, path: str) -> bool:
    """Whether a snapshot that is named after this file is its own, though no test in it fits."""
    is_named_in_full = _as_key(posixpath.basename(source.path)) in _as_key(path)
    return is_named_in_full or (bool(source.tests) and b"partial class" not in source.data)

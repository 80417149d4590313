"""Where tools keep a test file's snapshots, and which changed test files a snapshot belongs to.

Every hook run imports this module, so it goes by paths, and reads a source only for its classes.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache

from golden_hooks.common import layout
from golden_hooks.expectations.inline.table import source_language
from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.guard.scope import Guard

BEFORE, AFTER = 0, 1
_OTHER_SOURCES = (".cs", ".java", ".kt", ".groovy", ".scala", ".swift", ".php", ".cpp")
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
_ANY_NAME = ""


class Site:
    """The changed test files that could read a snapshot file, on either side of the change."""

    def __init__(self, sources: tuple[str, ...], tail: str, *, names_source: bool) -> None:
        self.sources = sources
        self.tail = tail
        """The end of the snapshot's path, which the test has named."""
        self.names_source = names_source
        """Whether its path names the test file. If not, it only lies in that file's folder."""


class Sites:
    def __init__(self, change: Change, guard: Guard) -> None:
        self._change, self._guard = change, guard
        self.sources = [
            path
            for path, sides in change.paths.items()
            if _is_source(path) and not guard.covers(path)
            if all(entry.is_file for entry in sides if entry)
        ]
        """The source files that the change adds, edits or deletes."""
        self.earlier_sources = [path for path in self.sources if change.paths[path].old]
        self.of = cache(lambda path: list(self._sites_of(path)))
        """The sites of a snapshot file, the surest first."""
        self._starting_with, self._named = cache(self._list_prefix), cache(self._list_name)
        self._tool_folders, self._distant = cache(self._list_tool_folders), cache(self._sole)

    def read(self, side: int, path: str) -> bytes:
        """One version of a changed file; empty if there is none, or it is too large to hold."""
        with suppress(OversizedBlobError):
            entry = self._change.paths[path][side]
            return self._change.after.content(entry) if entry else b""
        return b""

    # From a test file to its snapshots

    def near(self, source: str) -> list[list[str]]:
        """The guarded files after the change in each place where a tool keeps this source's."""
        folder, name = posixpath.split(source)
        stem, suffix = posixpath.splitext(name)
        prefixes = [layout.join(folder, f"{shared}/") for shared in _SHARED.get(suffix, ())]
        prefixes += [layout.join(folder, f"{stem}.")] * _is_test(source)
        for home in self._tool_folders(folder):
            prefixes += sorted({f"{home}/{stem}", f"{home}/{stem.replace('.', '-')}"})
        return [files for prefix in prefixes if (files := self._starting_with(prefix))]

    def distant(self, source: str) -> list[list[str]]:
        """Those in a folder that the project chose, which are named after the file or a class."""
        if not _is_test(source) or source.endswith((".go", ".rs")):
            return []
        name = posixpath.basename(source)
        start = name if source_language(source) == "javascript" else posixpath.splitext(name)[0]
        names = sorted({start, *self._classes.get(source, ())})
        return [files for name in names if (files := self._named(name))]

    def files_in(self, folder: str) -> list[str]:
        """The guarded files that are directly in a folder after the change."""
        listed = self._starting_with(folder and f"{folder}/")
        return [path for path in listed if posixpath.dirname(path) == folder]

    def _list_tool_folders(self, folder: str) -> list[str]:
        found = (layout.join(folder, name) for name in _NAMED_BY_FILE)
        return [one for one in found if any(self._change.after.starting_with(f"{one}/"))]

    def _list_name(self, name: str) -> list[str]:
        found = self._change.after.containing(name, markers=False)
        return self._guard.covered_among(item for item in found if f"/{name}" in f"/{item[0]}")

    def _list_prefix(self, prefix: str) -> list[str]:
        return self._guard.covered_among(self._change.after.starting_with(prefix))

    # From a snapshot to its test files

    def in_folder(self, folder: str) -> tuple[str, ...]:
        """The changed sources that are directly in a folder."""
        return self._by_key.get((folder, _ANY_NAME), ())

    def _sites_of(self, path: str) -> Iterator[Site]:
        parts = path.split("/")
        for at in reversed(range(max(len(parts) - _LAST_PARTS, 0), len(parts))):
            is_file = at == len(parts) - 1
            homes = ["/".join(parts[:at])]
            homes += ["/".join(parts[: at - 1])] if at and parts[at - 1] in _NAMED_BY_FILE else []
            for key in _keys(parts[at], is_file=is_file):
                near = sum((self._by_key.get((home, key), ()) for home in homes), ())
                if sources := near or self._distant(key):
                    yield Site(sources, "/".join(parts[at + (not is_file) :]), names_source=True)
        for at in reversed(range(max(len(parts) - _LAST_PARTS - 1, 0), len(parts))):
            if sources := self.in_folder("/".join(parts[:at])):
                tail = "/".join(parts[at + (parts[at] in _TOOL_FOLDERS) :])
                yield Site(sources, tail, names_source=False)

    @cached_property
    def _by_key(self) -> dict[tuple[str | None, str], tuple[str, ...]]:
        """The sources by their folder, or None for any, and by each name that tools give them."""
        found: dict[tuple[str | None, str], list[str]] = defaultdict(list)
        for path in self.sources:
            folder, name = posixpath.split(path)
            names = (name, posixpath.splitext(name)[0], *self._classes.get(path, ()))
            found[folder, _ANY_NAME].append(path)
            for key in set(map(as_key, names)):
                found[folder, key].append(path)
                found[None, key] += [path] * (_is_test(path) and not path.endswith(".rs"))
        return {key: tuple(paths) for key, paths in found.items()}

    def _sole(self, key: str) -> tuple[str, ...]:
        """The source of this name in any folder, if the name cannot mean another file."""
        sources, change = self._by_key.get((None, key), ()), self._change
        for side in (BEFORE, AFTER):
            if sum(change.paths[path][side] is not None for path in sources) > 1:
                return ()
        names = set(map(posixpath.basename, sources))
        found = (path for name in names for path, _ in change.after.containing(name))
        has_twin = any(posixpath.basename(path) in names and path not in sources for path in found)
        return () if has_twin else sources

    @cached_property
    def _classes(self) -> dict[str, set[str]]:
        """The classes of each test file, if the project has files that are named after one."""
        tests = [
            path
            for path in self.sources
            if _is_test(path) and source_language(path) in (None, "python")
        ]
        marks = (self._change.after.containing(mark) for mark in (".verified.", ".approved."))
        if not (tests and any(map(any, marks))):
            return {}
        from golden_hooks.expectations.declared_tests import class_names

        return {
            path: {name for side in (BEFORE, AFTER) for name in class_names(self.read(side, path))}
            for path in tests
        }


sites_of = lru_cache(maxsize=2)(Sites)
"""Cached, because the judge and the search for warnings list the same places."""


def each_once(lists: Iterable[list[str]]) -> list[str]:
    """The files of these lists. Many sources share one list, which is then read once."""
    distinct = {id(files): files for files in lists}
    return list(dict.fromkeys(path for files in distinct.values() for path in files))


def as_key(name: str) -> str:
    """A file's name as any tool may spell it. jest-image-snapshot writes `a-test-js`."""
    return name.lower().replace("-", ".")


def _is_source(path: str) -> bool:
    return bool(source_language(path)) or (path.endswith(_OTHER_SOURCES) and _is_test(path))


def _is_test(path: str) -> bool:
    lowered = path.lower()
    return any(word in lowered for word in ("test", "spec", "e2e", "approv", "verif"))


@lru_cache(maxsize=256)  # Many snapshots share their folders.
def _keys(part: str, *, is_file: bool) -> list[str]:
    """The names of test files that a part of a snapshot's path may begin with, longest first."""
    part = re.sub(r"\.(?:verified|approved)\..*", ".", part)
    whole = re.match(r".+?[.-](?:[cm]?[jt]sx?|py|go)(?=[.-]|$)", part)
    if whole and (not is_file or whole.end() < len(part) - 1):
        return [as_key(whole[0])]
    if is_file and "__" in part and part.endswith(".snap"):
        return [as_key(module) for module in reversed(part.split("__")[:-1]) if module]
    ends = [sign.start() for sign in re.finditer(r"[.-]" if is_file else r"[.-]|$", part)]
    return [as_key(part[:end]) for end in reversed(ends) if end]

"""The repository's files, indexed for discovery: grouped by folder, with the tests' source."""

from __future__ import annotations

import os
import re
import stat
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from golden_hooks.common.globs import PathList
from golden_hooks.common.text import file_text
from golden_hooks.config import names
from golden_hooks.expectations.inline.table import Readers, count_snapshots

# These bound the time on a large repository.
_TESTS_READ = 2000
_TEXT_READ = 8_000_000
_FILE_READ = 200_000
_MANIFESTS_READ = 200
_MANIFESTS = frozenset(
    {"Cargo.toml", "go.mod", "package.json", "pyproject.toml", "setup.py", "setup.cfg", "tox.ini"}
)


class Clue(NamedTuple):
    """A reason to think that one file is an expected output."""

    path: str
    shape: str
    """A glob for files like this one, without its leading folders, such as `*.expected`."""
    evidence: str
    is_strong: bool = True
    """Whether this clue is enough by itself, without other files of the same shape."""


class FileSurvey:
    def __init__(
        self,
        top: str,
        files: PathList,
        settled: Collection[str],
        declined: Collection[str],
        *,
        readers: Callable[[str], Readers] = lambda path: Readers(built_in=False),
    ) -> None:
        self._top = top
        self._naming: dict[str, PathList] = {}
        self.files = files
        self.readers = readers
        """How the config reads a file that it does not guard as a whole."""
        self.settled = settled
        """The files that are guarded, pending, excluded or declined already."""
        self.declined = declined
        """The files that the team has chosen not to guard, and that a new glob must not match."""
        folders = defaultdict(list)
        for path in files.paths:
            folder, _, name = path.rpartition("/")
            folders[folder].append(name)
        self._roots = {
            folder: names.test_root(folder)
            for folder in folders
            if not (names.is_vendored(folder) or names.holds_recordings(folder))
        }
        self.folders = {folder: folders[folder] for folder in self._roots}
        self.test_folders = {f: folders[f] for f, root in self._roots.items() if root}

    def read(self, path: str, limit: int = _FILE_READ) -> str:
        return file_text(read_start(os.path.join(self._top, path), limit) or b"", "replace")

    def is_read_by_case(self, path: str) -> bool:
        """Whether the config guards the expected output within this file."""
        return bool(count_snapshots([(path, self.read(path).encode())], self.readers).total)

    @cached_property
    def tests(self) -> dict[str, str]:
        """The source of the tests and their helpers. Those near the most data are read first."""
        data: defaultdict[str, int] = defaultdict(int)
        for folder, found in self.test_folders.items():
            for above in ancestors(folder):
                data[above] += len(found)

        ranked = sorted((is_data, -data[at], path) for at, path, is_data in self._test_sources())
        texts, left = {}, _TEXT_READ
        for _, _, path in ranked[:_TESTS_READ]:
            texts[path] = self.read(path)
            if (left := left - len(texts[path])) < 0:
                break
        return texts

    @cached_property
    def input_folders(self) -> dict[str, str]:
        """Maps each folder that contains a folder of inputs to that subfolder."""
        found = {}
        for folder in sorted({above for inner in self.folders for above in ancestors(inner)}):
            parent, _, name = folder.rpartition("/")
            is_input = "".join(names.role_words(name)) in names.INPUT
            if is_input and (name != "src" or names.test_root(parent)):
                found[parent] = folder
        return found

    def tests_naming(self, suffix: str) -> PathList:
        """The tests with a string that ends in this file suffix, or is it."""
        if suffix not in self._naming:
            spelling = re.compile(f"""{re.escape(suffix)}(?<=[."'`]{re.escape(suffix)})["'`$]""")
            self._naming[suffix] = PathList(t for t in self.tests if spelling.search(self.tests[t]))
        return self._naming[suffix]

    def manifest_listing(self, tool: str) -> str | None:
        return next((path for path, text in self._manifests.items() if tool in text), None)

    @cached_property
    def _manifests(self) -> dict[str, str]:
        paths = [
            join(folder, name)
            for folder, found in self.folders.items()
            for name in found
            if name in _MANIFESTS or name.startswith("requirements")
        ]
        return {path: self.read(path) for path in sorted(paths, key=len)[:_MANIFESTS_READ]}

    def _test_sources(self) -> Iterator[tuple[str, str, bool]]:
        """Each test source's folder and path, and whether it is probably test data instead."""
        for folder, found in self.folders.items():
            root = self._roots[folder]
            # Source files not named like tests are data if there are many, or they are nested deep.
            holds_data = len(found) > 100 or folder.count("/", len(root or folder)) > 1
            for name in filter(names.is_code if root else names.is_test_code, found):
                if (path := join(folder, name)) not in self.settled:
                    yield folder, path, holds_data and not names.is_test_code(name)


def read_start(location: str, limit: int) -> bytes | None:
    """A file's first `limit` bytes; None for a link, or a missing or unreadable file."""
    try:
        if stat.S_ISREG((status := os.lstat(location)).st_mode):
            with open(location, "rb", buffering=0) as stream:
                return stream.read(min(limit, status.st_size))
    except OSError:
        pass
    return None


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def ancestors(folder: str) -> Iterator[str]:
    """The folder itself and each of its parents, ending with "" for the top."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""

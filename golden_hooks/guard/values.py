"""Read the expectations of a file from git, holding only a bounded amount of it in memory."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from golden_hooks.expectations import table
from golden_hooks.expectations.inline import table as inline_table
from golden_hooks.expectations.model import Expectation, ReaderFailure, UnreadableFile
from golden_hooks.git import lfs
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.git.rawdiff import PathChanges
from golden_hooks.git.snapshot import Entry, Snapshot
from golden_hooks.guard.model import PLAIN_MODE, Address

_KEPT_BYTES = 16 * 1024 * 1024
_WORTH_PRELOADING = 200


class FileVersion(NamedTuple):
    path: str
    entry: Entry
    inline: bool
    """It is a test file, of which only the inline snapshots are guarded."""


class FileContent(NamedTuple):
    data: bytes
    expectations: dict[str, Expectation] | None
    """None if the whole file is one expectation."""
    fault: str | None = None
    """Why its reader could not read it."""
    reader_failed: bool = False


class Version(NamedTuple):
    """One value of one expectation. Its bytes are read when they are needed."""

    address: Address
    id: str
    """The blob id of the value."""
    mode: str
    file: FileVersion
    store: VersionStore
    outline: Expectation | None = None
    """What its reader found, less the value; None if it is the whole file."""

    def content(self) -> bytes:
        if self.outline is None:
            return self.store.data(self.file.entry)
        return (self.store.content(self.file).expectations or {})[self.address.entry].value

    @property
    def value(self) -> tuple[str, str]:
        """Equal for equal values, wherever they stand."""
        return self.id, self.mode

    @property
    def position(self) -> int:
        """Its number in its test."""
        return self.outline.position if self.outline else 0

    @property
    def subject(self) -> str | None:
        """The expression that it is asserted of, if the reader can tell."""
        return self.outline.subject if self.outline else None

    @property
    def test(self) -> tuple[str, str] | None:
        """The test that numbers it: in its file or, with one value to a file, in its folder."""
        if self.outline is None or self.outline.test is None:
            return None
        path, entry = self.address
        return path if entry else path.rpartition("/")[0], self.outline.test


class VersionStore:
    """Each file is read and parsed once, for as long as it is among the most recent."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._recent: dict[Entry, tuple[bytes, dict[FileVersion, FileContent]]] = {}
        self._size = 0

    def whole(self, file: FileVersion) -> Version:
        return Version(Address(file.path), file.entry.oid, file.entry.mode, file, self)

    def versions(self, file: FileVersion) -> list[Version] | None:
        """The expectations of a file; None if the whole file is one."""
        found = self.content(file).expectations
        if found is None:
            return None
        blob_id = self._snapshot.repo.objects.blob_id
        return [
            Version(
                Address(file.path, name),
                blob_id(len(it.value), [it.value]),
                PLAIN_MODE,
                file,
                self,
                it._replace(value=b""),
            )
            for name, it in found.items()
        ]

    def content(self, file: FileVersion) -> FileContent:
        data = self.data(file.entry)
        parsed = self._recent[file.entry][1]
        if file not in parsed:
            parsed[file] = parse_file(file, data)
        return parsed[file]

    def data(self, entry: Entry) -> bytes:
        """A file's bytes. One that is too large to hold reads as its LFS pointer."""
        if not (known := self._recent.pop(entry, None)):
            known = self._read(entry), {}
            self._size += len(known[0])
        self._recent[entry] = known
        while self._size > _KEPT_BYTES and len(self._recent) > 2:
            self._size -= len(self._recent.pop(next(iter(self._recent)))[0])
        return known[0]

    def preloading(self, paths: PathChanges) -> Iterator[str]:
        """Each path, once its files are in memory. Read one by one, each would be a wait."""
        first_use: dict[Entry, str] = {}
        for path, sides in paths.items():
            for entry in sides:
                if entry and entry.is_file and entry not in self._recent:
                    first_use.setdefault(entry, path)
        if len(first_use) < _WORTH_PRELOADING:
            yield from paths
            return
        oids = [entry.oid for entry in first_use]
        with closing(self._snapshot.repo.objects.read_ahead(oids)) as contents:
            for path, sides in paths.items():
                due = [it for it in dict.fromkeys(sides) if it and first_use.get(it) == path]
                for entry, data in zip(due, contents, strict=False):
                    if entry not in self._recent:
                        self._recent[entry] = data, {}
                        self._size += len(data)
                yield path

    def same_content(self, one: Entry, other: Entry) -> bool:
        """Whether two files differ only in that one is an LFS pointer to the other."""
        if one.mode != other.mode or not one.is_file:
            return False
        data = self.data(one), self.data(other)
        if not any(map(lfs.is_pointer, data)):
            return False
        first, second = (lfs.parse_pointer(it) or lfs.pointer_to([it]) for it in data)
        return first == second

    def _read(self, entry: Entry) -> bytes:
        try:
            return self._snapshot.content(entry)
        except OversizedBlobError as error:
            chunks = self._snapshot.repo.objects.opening(entry.oid, error.size)
            return lfs.pointer_to(chunks).as_bytes()


def parse_file(file: FileVersion, data: bytes) -> FileContent:
    path = file.path
    try:
        if file.inline:
            readable = file.entry.is_file and inline_table.has_trigger(path, data)
            found: list[Expectation] | None = (
                inline_table.inline_expectations(path, data) if readable else []
            )
        else:
            readable = file.entry.is_file and not lfs.is_pointer(data)
            found = table.stored_expectations(path, data) if readable else None
    except UnreadableFile as error:
        return FileContent(data, None, str(error), isinstance(error, ReaderFailure))
    return FileContent(data, None if found is None else {it.name: it for it in found})

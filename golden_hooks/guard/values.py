"""Read the values on both sides of a change from git, with a bounded amount in memory."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from golden_hooks.common import layout, system
from golden_hooks.expectations import table
from golden_hooks.expectations.inline import table as inline_table
from golden_hooks.expectations.model import Expectation, UnreadableFile
from golden_hooks.git import lfs
from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.git.snapshot import Entry, Snapshot
from golden_hooks.guard import verdict
from golden_hooks.guard.allowed import REMOVED_TESTS
from golden_hooks.guard.model import PLAIN_MODE, Address, Pair, Sides, Value
from golden_hooks.guard.pairing import Unpaired
from golden_hooks.guard.renames import OldValues, is_distinctive
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.succession.unchecked import abandons_snapshots

if TYPE_CHECKING:
    from golden_hooks.expectations.inline.workers import Batch

_KEPT_BYTES = 16 * 1024 * 1024
_WORTH_PRELOADING = 200
_PARSED_ALONE = 500_000
"""The bytes of tests that take about as long to parse as other processes take to start."""
_BATCH_BYTES = 200_000
_MOST_WORKERS = 8


class FileVersion(NamedTuple):
    path: str
    entry: Entry
    inline: bool
    """Whether it is a test's source, of which only the inline snapshots are guarded."""
    readers: inline_table.Readers = inline_table.BUILT_IN

    @classmethod
    def under(cls, guard: Guard, path: str, entry: Entry) -> FileVersion:
        """The file as this guard reads it."""
        if guard.covers(path):
            return cls(path, entry, False)
        return cls(path, entry, True, guard.readers(path))


class FileContent(NamedTuple):
    data: bytes
    expectations: dict[str, Expectation] | None
    """None if the whole file is one expectation."""
    fault: str | None = None
    """Why its reader could not read it."""
    fault_kind: type[UnreadableFile] | None = None


_Files = list[tuple[FileVersion, bytes]]


class ValueStore:
    """Reads and parses files, and keeps the most recently used ones in memory."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._recent: dict[Entry, tuple[bytes, dict[FileVersion, FileContent]]] = {}
        self._size = 0

    def whole(self, file: FileVersion) -> Value:
        return Value(Address(file.path), file.entry.oid, file.entry.mode, file, self)

    def values(self, file: FileVersion) -> list[Value] | None:
        """The expectations of a file; None if the whole file is one."""
        found = self.content(file).expectations
        if found is None:
            return None
        return [
            Value(
                Address(file.path, name),
                self.id_of(expectation.value),
                PLAIN_MODE,
                file,
                self,
                Expectation(name, b"", *expectation[2:]),
            )
            for name, expectation in found.items()
        ]

    def id_of(self, content: bytes) -> str:
        return self._snapshot.repo.objects.blob_id(len(content), [content])

    def content_of(self, value: Value) -> bytes:
        if value.outline is None:
            return self.data(value.file.entry)
        return (self.content(value.file).expectations or {})[value.address.entry].value

    def content(self, file: FileVersion) -> FileContent:
        data = self.data(file.entry)
        parsed = self._recent[file.entry][1]
        if file not in parsed:
            parsed[file] = parse_file(file, data)
        return parsed[file]

    def data(self, entry: Entry) -> bytes:
        """A file's bytes. One that is too large to hold reads as its LFS pointer."""
        if known := self._recent.pop(entry, None):
            self._recent[entry] = known
            return known[0]
        self._keep(entry, data := self._read(entry))
        return data

    def _keep(self, entry: Entry, data: bytes) -> None:
        self._recent[entry] = data, {}
        self._size += len(data)
        while self._size > _KEPT_BYTES and len(self._recent) > 2:
            self._size -= len(self._recent.pop(next(iter(self._recent)))[0])

    def preloading(self, paths: Mapping[str, Sequence[Entry | None]]) -> Iterator[str]:
        """Yield each key, such as a path, once its files are in memory. Git streams them."""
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
                due = [
                    side for side in dict.fromkeys(sides) if side and first_use.get(side) == path
                ]
                for entry, data in zip(due, contents, strict=False):
                    if entry not in self._recent:
                        self._keep(entry, data)
                yield path

    def parsing_ahead(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        """Yield the same files. If many have inline snapshots, all cores parse them."""
        pairs, held, size = iter(pairs), [], 0
        for pair in pairs:
            held.append(pair)
            size += (unparsed := sum(len(data) for _, data in self._unparsed(pair)))
            if size > _PARSED_ALONE and system.cpu_count() > 1:
                break
            # A run of tests is held back until it is known whether other cores will help.
            if not unparsed or size > _PARSED_ALONE:
                yield from held
                held.clear()
        else:
            yield from held
            return
        from golden_hooks.expectations.inline.workers import read_batches

        count = min(system.cpu_count(), _MOST_WORKERS)
        for (batch, files), answers in read_batches(self._batches(chain(held, pairs)), count):
            for (file, data), found in zip(files, answers, strict=False):
                if found is not None and file.entry in self._recent:
                    self._recent[file.entry][1][file] = _by_name(data, found)
            yield from batch

    def _batches(self, pairs: Iterator[Pair]) -> Iterator[tuple[tuple[list[Pair], _Files], Batch]]:
        """Both sides of a file stay in one batch, because they share most of the work."""
        for first in pairs:
            batch, files, size = [], [], 0
            for pair in chain([first], pairs):
                batch.append(pair)
                files += self._unparsed(pair)
                size += sum(len(self.data(side.file.entry)) for side in pair if side)
                if size > _BATCH_BYTES:
                    break
            yield (batch, files), [(file.path, data, file.readers) for file, data in files]

    def _unparsed(self, pair: Pair) -> _Files:
        """The versions of a test that may hold inline snapshots, and have not been read."""
        files = (
            side.file for side in pair if side and side.file.inline and side.file.entry.is_file
        )
        unparsed = []
        for file in files:
            data = self.data(file.entry)
            if file in (parsed := self._recent[file.entry][1]):
                continue
            if inline_table.has_trigger(file.path, data, file.readers):
                unparsed.append((file, data))
            else:
                parsed[file] = _by_name(data, [])  # So it is searched only once.
        return unparsed

    def same_content(self, one: Entry, other: Entry) -> bool:
        """Whether two files differ only in that one is an LFS pointer to the other."""
        if one.mode != other.mode or not one.is_file:
            return False
        data = self.data(one), self.data(other)
        if not any(map(lfs.is_pointer, data)):
            return False
        first, second = (lfs.parse_pointer(side) or lfs.pointer_to([side]) for side in data)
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
            found: list[Expectation] | None = (
                inline_table.inline_expectations(path, data, file.readers)
                if file.entry.is_file
                else []
            )
        else:
            readable = file.entry.is_file and not lfs.is_pointer(data)
            found = table.stored_expectations(path, data) if readable else None
    except UnreadableFile as error:
        return FileContent(data, None, str(error), type(error))
    return _by_name(data, found)


def _by_name(data: bytes, found: list[Expectation] | None) -> FileContent:
    return FileContent(data, None if found is None else {one.name: one for one in found})


def read_sides(
    change: Change,
    guard: Guard,
    store: ValueStore,
    *,
    only: Collection[str] | None = None,
    named: Collection[str] = (),
) -> Sides:
    """Read the guarded files of a change, or `only` some of them.

    A file that moved byte for byte is not read, unless it is `named` by a step.
    """
    paths = [
        path for path in change.paths if (only is None or path in only) and guard.reaches(path)
    ]
    deleted = (path for path in paths if change.paths[path].new is None)
    redirects = {path: target for path in deleted if (target := redirect_of(change, path))}
    unnamed = [path for path in paths if path not in named]
    moved = _moved_files(change, guard, store, unnamed, redirects)
    unread = {*moved, *moved.values()}
    before: dict[Address, Value] = {}
    after: dict[Address, Value] = {}
    files: dict[str, Pair] = {}

    def versions(path: str) -> Pair:
        old, new = (
            entry and store.whole(FileVersion.under(guard, path, entry))
            for entry in change.paths[path]
        )
        files[path] = old, new
        return old, new

    loaded = store.preloading({path: change.paths[path] for path in paths if path not in unread})
    for old, new in store.parsing_ahead(map(versions, loaded)):
        old_values, new_values = _values_of(old, new)
        before.update((value.address, value) for value in old_values)
        after.update((value.address, value) for value in new_values)
    new_names = [value for address, value in after.items() if address not in before]
    sides = Sides(
        before=before,
        after=after,
        files=files,
        moved_files=moved,
        overriding={value.address for value in new_names if _overrides(change, guard, value)}
        | _variants_after_a_move(change, new_names),
        unguarded={path for path in files if not guard.reaches_afterwards(path)},
        redirects=redirects,
        allow=guard.allow,
    )
    may_be_allowed = REMOVED_TESTS in guard.allow and before.keys() - after.keys()
    may_have_heirs = bool(new_names or may_be_allowed)
    if change.before.commit is None or not (may_have_heirs or abandons_snapshots(change, guard)):
        return sides
    # Imported late, because most changes add no expectation.
    from golden_hooks.guard.succession import by_names, by_tests, search

    found = search.Search(change, guard, store, sides)
    by_tests.follow_tests(found)
    by_names.follow_names(found)
    return found.result() if may_have_heirs or found.revived else sides


def redirect_of(change: Change, path: str) -> str | None:
    """What a test now reads at `path`, if a link or a submodule took the place of its folder."""
    for folder in layout.prefixes(posixpath.dirname(path)):
        entry = change.paths[folder].new if folder in change.paths else None
        if entry and not entry.is_file:
            target = change.after.link_target(folder)
            return posixpath.normpath(target + path[len(folder) :]) if target else path
    return None


def _moved_files(
    change: Change, guard: Guard, store: ValueStore, paths: Sequence[str], redirects: dict[str, str]
) -> dict[str, str]:
    """Apply the rule of free renames to whole files."""
    gone, added = [], []
    for path in paths:
        old, new = change.paths[path]
        if old and not new:
            gone.append(store.whole(FileVersion.under(guard, path, old)))
        elif new and not old and guard.reaches_afterwards(path):
            added.append(store.whole(FileVersion.under(guard, path, new)))
    moves = verdict.free_renames(Unpaired(redirects, gone, added), OldValues(gone))
    if len(moves) < len(added):
        # Another new file may be the true successor. Only their tests can tell, once it is read.
        moves = [(old, new) for old, new in moves if is_distinctive(old)]
    return {
        old.file.path: new.file.path
        for old, new in moves
        # The same bytes are the same expectations only if the same reader reads them.
        if _reading(old.file) == _reading(new.file)
    }


def _reading(file: FileVersion) -> Hashable:
    """What decides how a file's inline snapshots are read."""
    suffix = posixpath.splitext(file.path)[1]
    return file.inline and (suffix, inline_table.formats_for(file.path), file.readers)


def _values_of(old: Value | None, new: Value | None) -> tuple[list[Value], list[Value]]:
    """The expectations in two versions of a file. If either cannot be read, each is one value."""
    if old and new and not old.file.inline:
        if old.store.same_content(old.file.entry, new.file.entry):
            return [], []
        if old.mode != new.mode:
            return [old], [new]
    old_values, new_values = (file.store.values(file.file) if file else [] for file in (old, new))
    if old_values is None or new_values is None:
        return [old] if old else [], [new] if new else []
    if old and new:
        return _without_quiet_steps(old_values, new_values)
    return old_values, new_values


def _variants_after_a_move(change: Change, new_names: Sequence[Value]) -> set[Address]:
    """The new files of variants, if the change also removes one: its baseline may have moved.

    Those that a rename explains are paired, and so are no additions.
    """

    def is_variant(path: str) -> bool:
        file = layout.baseline_file(path)
        return file is not None and file.inner.startswith(layout.VARIANTS)

    found = {value.address for value in new_names if is_variant(value.address.path)}
    removed = (path for path, (_, new) in change.paths.items() if new is None)
    return found if found and any(map(is_variant, removed)) else set()


def _without_quiet_steps(old: list[Value], new: list[Value]) -> tuple[list[Value], list[Value]]:
    """Leave out the steps that are only expected to succeed, so that editing them is free.

    They all count if the file's failing steps differ, because a failure may have been recorded
    for a step that was edited too. See `Expectation.outcome`.
    """
    both = [*old, *new]
    if not any(map(_outcome, both)):
        return old, new
    failing = [{(v.address, v.id) for v in side if _outcome(v) == "unusual"} for side in (old, new)]
    if failing[0] != failing[1]:
        return old, new
    with_output = {value.test for value in both if _outcome(value) != "usual"}
    return [v for v in old if v.test in with_output], [v for v in new if v.test in with_output]


def _outcome(value: Value) -> str | None:
    return value.outline.outcome if value.outline else None


def _overrides(change: Change, guard: Guard, value: Value) -> bool:
    """Whether adding this expectation changes what is expected already."""
    path = value.address.path
    if path == layout.CONFIG:
        # Trailers are weaker than marker files, so even a first config must declare them.
        return guard.config.guard.trailers
    if value.outline and value.outline.overrides:
        return True
    is_new_file = change.paths[path].old is None and not value.file.inline
    return is_new_file and any(map(change.before.entry, table.overridden_files(path)))

"""Snapshots of many commits, which look up a path without listing every file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache, partial

from golden_hooks.git.rawdiff import PathChanges
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Entry, Listing, Snapshot

_FOLDER = b"40000"


class Trees:
    """Looks up paths in commits by reading only the tree objects along each path, with a cache."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self._children = lru_cache(maxsize=256)(self._read)
        self._root = lru_cache(maxsize=256)(self._root_of)

    def snapshot(self, commit: str) -> Snapshot:
        return Snapshot(self.repo, commit, _TreeListing(self, commit))

    def entry(self, commit: str, path: str) -> Entry | None:
        found = self._find(commit, path)
        return Entry(found[0].decode(), found[1]) if found and found[0] != _FOLDER else None

    def has_folder(self, commit: str, path: str) -> bool:
        found = self._find(commit, path)
        return found is not None and found[0] == _FOLDER

    def starting_with(self, commit: str, prefix: str) -> Iterator[tuple[str, Entry]]:
        """The files whose paths start with `prefix`, in the order of `git ls-tree -r`."""
        folder, slash, start = prefix.rpartition("/")
        found = self._find(commit, folder) if slash else (_FOLDER, self._root(commit))
        if found and found[0] == _FOLDER:
            yield from self._files(found[1], folder + slash, os.fsencode(start))

    def _files(self, tree: str, folder: str, start: bytes = b"") -> Iterator[tuple[str, Entry]]:
        for name, (mode, oid) in self._children(tree).items():
            if name.startswith(start):
                path = folder + os.fsdecode(name)
                if mode == _FOLDER:
                    yield from self._files(oid.hex(), f"{path}/")
                else:
                    yield path, Entry(mode.decode(), oid.hex())

    def _find(self, commit: str, path: str) -> tuple[bytes, str] | None:
        mode, oid = _FOLDER, self._root(commit)
        for name in os.fsencode(path).split(b"/"):
            found = self._children(oid).get(name) if mode == _FOLDER else None
            if found is None:
                return None
            mode, oid = found[0], found[1].hex()
        return mode, oid

    def _root_of(self, commit: str) -> str:
        return self.repo.objects.read(commit).partition(b"\n")[0].removeprefix(b"tree ").decode()

    def _read(self, tree: str) -> dict[bytes, tuple[bytes, bytes]]:
        record = rb"(?s)0*(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2)
        records = re.findall(record, self.repo.objects.read(tree))
        return {name: (mode, oid) for mode, name, oid in records}


class SuccessiveTrees:
    """Snapshots of a line of commits. Git lists the files once, and changes patch that list."""

    def __init__(self, repo: Repository, start: str) -> None:
        self._repo = repo
        self._base = self._last = Listing(repo.begin("ls-tree", "-r", "-z", start), 2)
        self._base_commit = self._last_commit = start
        self._pending: dict[str, Entry | None] = {}

    def advance(self, commit: str, paths: PathChanges) -> Snapshot:
        """The snapshot of the next commit, which changes these paths."""
        if self._last.is_loaded and self._last is not self._base:
            # Each list refers to the one that it patches, so all of them would stay in memory.
            self._base.unload(partial(self._repo.run, "ls-tree", "-r", "-z", self._base_commit))
            self._base, self._base_commit, self._pending = self._last, self._last_commit, {}
        self._pending = self._pending | {path: sides.new for path, sides in paths.items()}
        self._last = Listing(partial(self._base.patched, self._pending), 2)
        self._last_commit = commit
        return Snapshot(self._repo, commit, self._last)


class _TreeListing(Listing):
    def __init__(self, trees: Trees, commit: str) -> None:
        super().__init__(lambda: trees.repo.run("ls-tree", "-r", "-z", commit), 2)
        self._trees, self._commit = trees, commit

    def entry(self, path: str) -> Entry | None:
        return self._trees.entry(self._commit, path)

    def starting_with(self, prefix: str) -> Iterator[tuple[str, Entry]]:
        if self.is_loaded or not prefix:
            return super().starting_with(prefix)
        return self._trees.starting_with(self._commit, prefix)

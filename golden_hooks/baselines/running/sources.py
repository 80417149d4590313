"""Read a pinned file or folder as the judged snapshot records it."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Iterator

from golden_hooks.baselines.running import disk
from golden_hooks.baselines.running.folders import Files, Symlink
from golden_hooks.common import layout
from golden_hooks.common.files import is_inside
from golden_hooks.git import lfs
from golden_hooks.git.snapshot import SUBMODULE, SYMLINK, Entry, Snapshot
from golden_hooks.git.worktree import converted_on_checkout, is_ignored
from golden_hooks.options import Options

_LINK_LIMIT = 40


class NotTrusted(Exception):
    """The source is not in the commit, and an untrusted change may not read from disk."""


class Sources:
    def __init__(self, snapshot: Snapshot, options: Options, checkout: Callable[[], str]) -> None:
        self._snapshot = snapshot
        self._options = options
        self._checkout = checkout
        self.notes: list[str] = []

    def contents(self, source: str, mode: str) -> Iterator[bytes | Files]:
        """Yield the source as git records it, then as checked out if that may differ."""
        path, in_submodule = self._resolve(source)
        entries = self._entries(path, mode)
        if not entries:
            yield self._from_disk(path, mode, in_submodule)
            return
        blobs = self._snapshot.repo.objects.read_many([entry.oid for entry in entries.values()])
        files: dict[str, bytes | Symlink] = {}
        for (name, entry), data in zip(entries.items(), blobs, strict=True):
            if entry.mode == SYMLINK:
                files[name] = Symlink(data)
            else:
                files[name] = (
                    self._snapshot.checked_out(name, entry) if lfs.is_pointer(data) else data
                )
        yield _shaped(files, path, mode)
        regular = [name for name, entry in entries.items() if entry.is_file]
        if converted := converted_on_checkout(self._snapshot.repo, regular):
            files |= {name: self._snapshot.checked_out(name, entries[name]) for name in converted}
            yield _shaped(files, path, mode)

    def _entries(self, path: str, mode: str) -> dict[str, Entry]:
        if mode == "file":
            entry = self._snapshot.entry(path)
            return {path: entry} if entry and entry.is_file else {}
        prefix = f"{path}/" if path else ""
        return {
            name: entry
            for name, entry in self._snapshot.starting_with(prefix)
            if entry.mode != SUBMODULE and disk.is_pinnable(name[len(prefix) :])
        }

    def _resolve(self, source: str) -> tuple[str, bool]:
        """Follow the snapshot's own links. Also says whether the path enters a submodule."""
        path = source
        for _ in range(_LINK_LIMIT):
            steps = path.split("/")
            for count in range(1, len(steps) + 1):
                entry = self._snapshot.entry("/".join(steps[:count]))
                if entry and not entry.is_file:
                    break
            else:
                return path, False
            if entry.mode == SUBMODULE:
                return path, True
            target = os.fsdecode(self._snapshot.content(entry)).replace("\0", "")
            joined = posixpath.join(*steps[: count - 1], target, *steps[count:])
            path = self._snapshot.repo.relative(joined) if os.path.isabs(joined) else joined
            path = "" if (normal := posixpath.normpath(path)) == "." else normal
        raise disk.missing_source(source, "is a loop of links")

    def _from_disk(self, path: str, mode: str, in_submodule: bool) -> bytes | Files:
        if self._options.untrusted:
            raise NotTrusted
        repo = self._snapshot.repo
        place = repo.absolute(path)
        disk.require_permitted(repo, place, self._options.allow_outside)
        if in_submodule:
            checkout = self._checkout()
            place = os.path.join(checkout, path)
            if not is_inside(place, checkout):
                disk.require_permitted(repo, place, self._options.allow_outside)
            return disk.read_source(place, mode, path)
        content = disk.read_source(place, mode, path)
        if disk.is_outside(repo, place):
            self.notes.append(f"{path} is outside the repository and was read from disk")
            return content
        # A rule such as `out/*` ignores a folder's files, but not the folder.
        first = "" if isinstance(content, bytes) else min(content, default="")
        if not is_ignored(repo, layout.join(path, first)):
            raise disk.missing_source(path, "is not in the commit", "stage it with git add")
        self.notes.append(f"{path} is ignored by git and was read from disk")
        return content


def _shaped(files: Files, path: str, mode: str) -> bytes | Files:
    if mode == "dir":
        return {name[len(path) :].lstrip("/"): content for name, content in files.items()}
    content = files[path]
    return content.target if isinstance(content, Symlink) else content

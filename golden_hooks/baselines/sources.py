"""Read the file or folder that a baseline pins (its source), from disk or from a git snapshot.

Sources have a size limit, and one outside the repository needs the user's permission.
"""

from __future__ import annotations

import os
import posixpath
import stat
from collections.abc import Callable, Iterable, Iterator

from golden_hooks.baselines.faults import BaselineFault, too_large
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.output.folders import Files, Symlink
from golden_hooks.common import layout
from golden_hooks.common.files import is_inside
from golden_hooks.common.process import OUTPUT_LIMIT
from golden_hooks.common.text import shell_word
from golden_hooks.git import lfs
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import SUBMODULE, SYMLINK, Entry, Snapshot
from golden_hooks.git.worktree import converted_on_checkout, is_ignored
from golden_hooks.options import Options

ALLOW_OUTSIDE = "golden-hooks.allowOutside"
_NEVER_PINNED = (".git", layout.GOLDEN)
_LINK_LIMIT = 40


def is_outside(repo: Repository, path: str) -> bool:
    """Whether a path is outside the work tree. `.git` counts, as it can hold credentials."""
    steps = os.path.relpath(os.path.realpath(path), repo.top) if is_inside(path, repo.top) else None
    return steps is None or ".git" in steps.lower().split(os.sep)


def require_permitted(repo: Repository, path: str, allow_outside: bool) -> None:
    real = os.path.realpath(path)
    if not allow_outside and is_outside(repo, real) and real not in repo.settings(ALLOW_OUTSIDE):
        raise BaselineFault(
            "source-outside",
            f"the source {real} is outside the repository",
            f"pass --allow-outside, or run: git config --add {ALLOW_OUTSIDE} {shell_word(real)}",
        )


def missing_source(path: str, why: str, fix: str = "") -> BaselineFault:
    return BaselineFault(
        "source-missing",
        f"the source {path} {why}",
        fix or "restore or build it, or correct the path",
    )


def read_file(path: str, shown: str) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
            raise missing_source(shown, "is not a regular file", "pin a folder with --dir")
        if status.st_size > OUTPUT_LIMIT:
            raise too_large(shown)
        with open(path, "rb") as stream:
            return stream.read()
    except FileNotFoundError as error:
        raise missing_source(shown, "does not exist") from error
    except OSError as error:
        raise missing_source(shown, f"cannot be read: {error.strerror}") from error


def walk(folder: str, shown: str) -> list[str]:
    """List the files and links beneath a folder. Links are not followed."""
    if not os.path.isdir(folder):
        why = "is not a folder" if os.path.exists(folder) else "does not exist"
        raise missing_source(shown, why)
    try:
        return list(_walk(folder))
    except OSError as error:
        raise missing_source(shown, f"cannot be read: {error.strerror}") from error


def _walk(top: str) -> Iterator[str]:
    pending = [""]
    while pending:
        inner = pending.pop()
        with os.scandir(os.path.join(top, inner)) as entries:
            for entry in entries:
                if entry.name in _NEVER_PINNED:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(layout.join(inner, entry.name))
                else:
                    yield layout.join(inner, entry.name)


def is_pinnable(name: str) -> bool:
    return not any(step in _NEVER_PINNED for step in name.split("/"))


def read_files(folder: str, names: Iterable[str], shown: str) -> dict[str, bytes | Symlink]:
    files: dict[str, bytes | Symlink] = {}
    size = 0
    for name in names:
        path = os.path.join(folder, name)
        if os.path.islink(path):
            files[name] = Symlink(os.fsencode(os.readlink(path)))
        else:
            files[name] = data = read_file(path, f"{shown}/{name}")
            size += len(data)
        if size > OUTPUT_LIMIT:
            raise too_large(shown)
    return files


def read_source(path: str, mode: str, shown: str) -> bytes | dict[str, bytes | Symlink]:
    return read_files(path, walk(path, shown), shown) if mode == "dir" else read_file(path, shown)


class NotTrusted(Exception):
    """The source is not in the commit, and an untrusted change may not read from disk."""


class Sources:
    """Reads sources from a snapshot, or from disk if git does not record them."""

    def __init__(self, snapshot: Snapshot, options: Options, checkout: Callable[[], str]) -> None:
        self._snapshot = snapshot
        self._options = options
        self._checkout = checkout
        self.notes: list[str] = []

    def contents(self, source: str, meta: Meta) -> Iterator[bytes | Files]:
        """Yield the source as git records it, then as checked out if that may differ."""
        path, in_submodule = self._resolve(source)
        mode = meta.mode
        entries = {} if meta.generated and mode == "dir" else self._entries(path, mode)
        if not entries:
            yield self._from_disk(path, meta, in_submodule)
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
        yield _as_source(files, path, mode)
        regular = [name for name, entry in entries.items() if entry.is_file]
        if converted := converted_on_checkout(self._snapshot.repo, regular):
            files |= {name: self._snapshot.checked_out(name, entries[name]) for name in converted}
            yield _as_source(files, path, mode)

    def _entries(self, path: str, mode: str) -> dict[str, Entry]:
        if mode == "file":
            entry = self._snapshot.entry(path)
            return {path: entry} if entry and entry.is_file else {}
        prefix = f"{path}/" if path else ""
        return {
            name: entry
            for name, entry in self._snapshot.starting_with(prefix)
            if entry.mode != SUBMODULE and is_pinnable(name[len(prefix) :])
        }

    def _resolve(self, source: str) -> tuple[str, bool]:
        """Follow the snapshot's links. Returns the path, and whether it is in a submodule."""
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
        raise missing_source(source, "is a loop of links")

    def _from_disk(self, path: str, meta: Meta, in_submodule: bool) -> bytes | Files:
        if self._options.untrusted:
            raise NotTrusted
        repo, mode = self._snapshot.repo, meta.mode
        place = repo.absolute(path)
        require_permitted(repo, place, self._options.allow_outside)
        if in_submodule:
            checkout = self._checkout()
            place = os.path.join(checkout, path)
            if not is_inside(place, checkout):
                require_permitted(repo, place, self._options.allow_outside)
            return read_source(place, mode, path)
        content = read_source(place, mode, path)
        if is_outside(repo, place):
            self.notes.append(f"{path} is outside the repository and was read from disk")
            return content
        # A rule such as `out/*` ignores a folder's files, but not the folder.
        first = "" if isinstance(content, bytes) else min(content, default="")
        is_built = meta.generated and mode == "dir"
        if not (is_built or is_ignored(repo, layout.join(path, first))):
            raise missing_source(path, "is not in the commit", "stage it with git add")
        self.notes.append(f"{path} is ignored by git and was read from disk")
        return content


def _as_source(files: Files, path: str, mode: str) -> bytes | Files:
    if mode == "dir":
        return {name[len(path) :].lstrip("/"): content for name, content in files.items()}
    content = files[path]
    return content.target if isinstance(content, Symlink) else content

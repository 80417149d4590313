"""Detect and undo changes to a folder, without following symbolic links."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Container
from typing import NamedTuple

from golden_hooks.common import system


class Stamp(NamedTuple):
    """The metadata by which a change to a file is detected without reading it."""

    mode: int
    size: int = 0
    mtime_ns: int = 0
    ctime_ns: int = 0
    """A program can put the mtime back, but not this."""


Stamps = dict[str, Stamp]


def scan(root: str, skipped: Container[str] = (), names: Container[str] = ()) -> Stamps:
    """Stamp everything under `root` by relative path, except these paths and these `names`."""
    found: Stamps = {}
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        with os.scandir(os.path.join(root, prefix)) as entries:
            for entry in entries:
                if (name := prefix + entry.name) in skipped or entry.name in names:
                    continue
                found[name] = own = _stamp(entry.stat(follow_symlinks=False))
                if stat.S_ISDIR(own.mode):
                    waiting.append(f"{name}/")
    return found


def stamp(path: str) -> Stamp:
    return _stamp(os.lstat(path))


def _stamp(info: os.stat_result) -> Stamp:
    if stat.S_ISDIR(info.st_mode):
        return Stamp(info.st_mode)
    # Calling the class would run Python code for each file of a scan.
    return tuple.__new__(Stamp, (info.st_mode, info.st_size, info.st_mtime_ns, info.st_ctime_ns))


def touched(before: Stamps, after: Stamps) -> list[str]:
    return sorted({name for name, _ in before.items() ^ after.items()})


def copy(source: str, target: str) -> None:
    if os.path.isdir(source) and not os.path.islink(source):
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def restore(root: str, original: str, before: Stamps, now: Stamps) -> Stamps:
    """Undo what happened between two scans of a copy of `original`. Returns its new stamps."""
    if os.path.islink(root):
        raise NotADirectoryError(root)
    names = touched(before, now)
    # Remove first: afterwards a restored link may have replaced a folder.
    for name in filter(now.__contains__, reversed(names)):
        remove(os.path.join(root, name))
    lost = [name for name in names if name in before]
    for name in lost:
        if not os.path.lexists(target := os.path.join(root, name)):
            copy(os.path.join(original, name), target)
    return scan(root) if lost else before


def remove(path: str) -> None:
    """Delete a file or folder, even if it is read-only."""
    if not os.path.lexists(path):
        return
    if system.is_link(path) or not os.path.isdir(path):
        os.unlink(path)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        os.chmod(path, 0o700)
        for folder, folders, files in os.walk(path):
            for inner in (os.path.join(folder, name) for name in folders + files):
                if not os.path.islink(inner):
                    os.chmod(inner, 0o700)
        shutil.rmtree(path)

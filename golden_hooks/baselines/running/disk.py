"""Read a source from disk, with a size limit. A path outside the repository needs permission."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator

from golden_hooks.baselines.format.faults import too_large
from golden_hooks.baselines.output.faults import BaselineFault
from golden_hooks.baselines.running.folders import Symlink
from golden_hooks.common import layout
from golden_hooks.common.files import is_inside
from golden_hooks.common.process import OUTPUT_LIMIT
from golden_hooks.common.text import shell_word
from golden_hooks.git.repository import Repository

ALLOW_OUTSIDE = "golden-hooks.allowOutside"
_NEVER_PINNED = (".git", layout.GOLDEN)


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
    """The files and links beneath a folder. Links are not followed."""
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

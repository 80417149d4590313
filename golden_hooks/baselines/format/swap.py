"""Replace a baseline's files atomically: after a crash, all are old or all are new."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping

from golden_hooks.common import layout, system
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.files import write_atomically

_PREFIX = ".swap-"


class FolderExists(Exception):
    """Another process created the folder first."""


def replace_files(folder: str, files: Mapping[str, bytes | None], *, is_new: bool = False) -> None:
    """Write these files (None removes one) and keep the folder's others."""
    with _scratch_beside(folder) as scratch:
        fresh = os.path.join(scratch, "new")
        if os.path.isdir(folder):
            _copy_others(folder, fresh, files)
        for file, data in files.items():
            if data is not None:
                write_atomically(os.path.join(fresh, file), data)
        if is_new:
            _create(fresh, folder, scratch)
        else:
            _move_in(fresh, folder, scratch)


def _copy_others(folder: str, fresh: str, files: Collection[str]) -> None:
    """Copy all but these files, and leave out a link or a folder that stands in their way."""
    taken = {way for file in files for way in layout.prefixes(file)}
    os.mkdir(fresh)
    for at, folders, names in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(at, name))]
        for name in (*names, *links):
            inner = system.relative_path(os.path.join(at, name), folder)
            is_beneath = any(way in files for way in layout.prefixes(inner))
            if inner not in taken and not is_beneath:
                os.makedirs(os.path.dirname(copy := os.path.join(fresh, inner)), exist_ok=True)
                shutil.copy2(os.path.join(at, name), copy, follow_symlinks=False)


def remove(folder: str) -> None:
    with _scratch_beside(folder) as scratch:
        os.rename(folder, os.path.join(scratch, "gone"))


def has_files(folder: str) -> bool:
    return os.path.isdir(folder) and any(not name.startswith(".") for name in os.listdir(folder))


@contextlib.contextmanager
def _scratch_beside(folder: str) -> Iterator[str]:
    """Provide a temporary folder beside `folder`, so that renames stay on one file system."""
    golden = os.path.dirname(folder)
    scratch = None
    try:
        scratch = tempfile.mkdtemp(prefix=_PREFIX, dir=golden)
        # Keep git from committing the scratch folder if this process is killed.
        with open(os.path.join(scratch, ".gitignore"), "wb") as stream:
            stream.write(b"*\n")
        yield scratch
        system.sync_folder(golden)
    except (OSError, GoldenHooksError) as error:
        cause = error.__cause__ or error
        raise GoldenHooksError(
            f"cannot write {folder}: {getattr(cause, 'strerror', None) or cause}",
            "check its permissions and the disk",
        ) from error
    finally:
        if scratch is not None:
            _put_back(scratch)
            _discard(scratch)


def recover(golden: str) -> None:
    """Undo a replacement that was killed between its two renames."""
    for name in os.listdir(golden):
        if name.startswith(_PREFIX):
            _put_back(os.path.join(golden, name))


def _discard(scratch: str) -> None:
    # Remove the .gitignore last, so that git never sees the other files.
    for inner in ("old", "new", "gone", ""):
        shutil.rmtree(os.path.join(scratch, inner).rstrip(os.sep), ignore_errors=True)


def sweep(golden: str) -> None:
    """Remove the scratch folders of killed writers, once they are too old to be in use."""
    with contextlib.suppress(OSError), os.scandir(golden) as entries:
        for entry in entries:
            is_scratch = entry.name.startswith(_PREFIX) and not entry.is_symlink()
            if is_scratch and time.time() - entry.stat().st_mtime > 3600:
                _discard(entry.path)


def _create(fresh: str, folder: str, scratch: str) -> None:
    try:
        os.rename(fresh, folder)  # This fails unless the folder is empty, so only one writer wins.
    except OSError:
        if has_files(folder):
            raise FolderExists from None
        _move_in(fresh, folder, scratch)


def _move_in(fresh: str, folder: str, scratch: str) -> None:
    parked = os.path.join(scratch, "old", os.path.basename(folder))
    if os.path.lexists(folder):
        if system.exchange(fresh, folder):
            return
        os.mkdir(os.path.dirname(parked))
        os.rename(folder, parked)
    os.rename(fresh, folder)


def _put_back(scratch: str) -> None:
    """Restore the old folder if a replacement moved it aside but did not move the new one in."""
    old = os.path.join(scratch, "old")
    # If "new" still exists, the second rename did not happen.
    if (
        os.path.islink(scratch)
        or os.path.islink(old)
        or not os.path.isdir(os.path.join(scratch, "new"))
    ):
        return
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        for name in os.listdir(old):
            folder = os.path.join(os.path.dirname(scratch), name)
            if not os.path.lexists(folder):
                os.rename(os.path.join(old, name), folder)

"""Write files whole or not at all, and only where they were meant to go."""

from __future__ import annotations

import contextlib
import os

from golden_hooks.common import system
from golden_hooks.common.errors import GoldenHooksError


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is in `folder` once links are followed. It need not exist."""
    real, root = os.path.realpath(path), os.path.realpath(folder)
    return real == root or real.startswith(os.path.join(root, ""))


def require_inside(path: str, folder: str) -> None:
    if not is_inside(path, folder):
        raise GoldenHooksError(
            f"{path} leads outside {folder}", "replace the symbolic link with a real file or folder"
        )


def read_if_present(path: str, limit: int = -1) -> bytes | None:
    """Opening a FIFO would hang, so anything but a regular file is an error."""
    if not os.path.exists(path):
        return None
    if not os.path.isfile(path):
        raise GoldenHooksError(f"{path} is not a regular file", "remove it, or put a file there")
    with open(path, "rb") as stream:
        return stream.read(limit)


def write_atomically(
    path: str, data: bytes, mode: int = 0o666, *, scratch_folder: str | None = None
) -> None:
    """After a crash or a full disk, `path` holds its old bytes or the new ones.

    A kill leaves a temporary file beside it, or in `scratch_folder` if that is on the same disk.
    """
    folder, name = os.path.split(os.path.abspath(path))
    temporary = f".{name[:100]}.{os.urandom(4).hex()}.tmp"
    scratch = os.path.join(folder, temporary)
    try:
        os.makedirs(folder, exist_ok=True)
        if scratch_folder and os.stat(scratch_folder).st_dev == os.stat(folder).st_dev:
            scratch = os.path.join(scratch_folder, temporary)
        with open(scratch, "xb", opener=lambda file, flags: os.open(file, flags, mode)) as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        system.patiently(os.replace, scratch, path)
        system.sync_folder(folder)
    except OSError as error:
        raise GoldenHooksError(
            f"cannot write {path}: {error.strerror}", "check the path, its permissions and the disk"
        ) from error
    finally:
        with contextlib.suppress(OSError):
            os.unlink(scratch)

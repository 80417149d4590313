"""Write files atomically, and keep symbolic links from leading outside a folder."""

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
    """Read up to `limit` bytes of a file; None if it does not exist.

    Anything but a regular file is an error, because opening a FIFO would hang.
    """
    if not os.path.exists(path):
        return None
    if not os.path.isfile(path):
        raise GoldenHooksError(f"{path} is not a regular file", "remove it, or put a file there")
    with open(path, "rb") as stream:
        return stream.read(limit)


def write_atomically(
    path: str, data: bytes, mode: int = 0o666, *, scratch_folder: str | None = None
) -> None:
    """Write a file so that, even after a crash, it holds either its old bytes or the new ones.

    The temporary file, which a killed process leaves behind, is created in `scratch_folder` if that
    is on the same file system, and otherwise beside `path`.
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

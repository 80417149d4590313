"""Keep bytes in an anonymous temporary file instead of in memory."""

from __future__ import annotations

import tempfile
import threading
import weakref
from typing import NamedTuple


class _File:
    def __init__(self) -> None:
        self.stream = tempfile.TemporaryFile()  # noqa: SIM115
        self.lock = threading.Lock()
        weakref.finalize(self, self.stream.close)


class Spilled(NamedTuple):
    """A stretch of the temporary file. The file is deleted when the last stretch is dropped."""

    file: _File
    offset: int
    size: int

    def read(self) -> bytes:
        with self.file.lock:
            self.file.stream.seek(self.offset)
            return self.file.stream.read(self.size)


_open_files: weakref.WeakSet[_File] = weakref.WeakSet()


def spill(data: bytes) -> Spilled:
    """Write `data` to the file. Raises OSError if the disk is full or has no temporary folder."""
    file = next(iter(_open_files), None) or _File()
    _open_files.add(file)
    with file.lock:
        offset = file.stream.seek(0, 2)
        file.stream.write(data)
        file.stream.flush()
    return Spilled(file, offset, len(data))

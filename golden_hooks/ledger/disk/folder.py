"""Find, read and write a ledger's files. Links that lead outside its folder are refused."""

from __future__ import annotations

import contextlib
import io
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from golden_hooks.common import files, layout, system
from golden_hooks.ledger.audit.full import Audit, EventObserver, audit
from golden_hooks.ledger.format import names, records
from golden_hooks.ledger.format.events import now
from golden_hooks.ledger.format.faults import LedgerError
from golden_hooks.ledger.format.parsing import Content, UnreadableError, not_a_file, too_large
from golden_hooks.ledger.format.values import Record

_PRIVATE = 0o600
_MOVE_AWAY = "move it out of the way, and try again"
_IGNORE = ".gitignore"
_LOCAL_ONLY = (
    f"/{names.LOCK}",
    f"/{names.TMP}/",
    f"/{names.QUARANTINE}/",
    f"/{names.CACHE}/",
    "/projection.db*",
    "*.tmp",
)
_ATTEMPTS = 3


class LedgerFolder:
    """The `.rewind` folder of a project, which need not exist yet. It is a `Source` to audit."""

    def __init__(self, root: str) -> None:
        self.root = os.path.abspath(root)
        self.location = os.path.join(self.root, layout.LEDGER)
        files.require_inside(self.location, self.root)
        self._checked_folders = {""}
        self._regular: set[str] = set()

    def require_existing(self) -> None:
        if not os.path.isdir(self.location):
            raise LedgerError(
                f"there is no ledger at {self.location}", "name the project's folder with --root"
            )

    def path(self, name: str) -> str:
        """A file's absolute path. Its folder must lie inside the ledger; the file may be a link."""
        folder = name.rpartition("/")[0]
        if folder not in self._checked_folders:
            files.require_inside(os.path.join(self.location, folder), self.location)
            self._checked_folders.add(folder)
        return os.path.join(self.location, name)

    def has(self, name: str) -> bool:
        return os.path.lexists(self.path(name))

    def listing(self, folder: str) -> list[str]:
        try:
            with os.scandir(self.path(f"{folder}/")) as entries:
                found = {
                    f"{folder}/{entry.name}": entry.is_file(follow_symlinks=False)
                    for entry in entries
                }
        except (FileNotFoundError, NotADirectoryError):
            return []
        self._regular.update(filter(found.get, found))
        return sorted(found)

    def open_journal(self) -> IO[bytes]:
        if not self.has(names.JOURNAL):
            return io.BytesIO()
        self._size(names.JOURNAL)
        return open(self.path(names.JOURNAL), "rb", buffering=1 << 16)

    def read(self, name: str, limit: int) -> Content:
        try:
            if self._size(name) > limit:
                return too_large(limit)
            return system.patiently(_bytes_of, self.path(name))
        except (FileNotFoundError, NotADirectoryError):
            return UnreadableError("is missing")
        except UnreadableError as error:
            return error

    def contents(self, names: Sequence[str], limit: int) -> Iterator[Content]:
        return (self.read(name, limit) for name in names)

    def holds(self, name: str, data: bytes) -> bool:
        if name not in self._regular:
            return False
        try:
            with io.FileIO(f"{self.location}/{name}") as stream:
                return stream.read(len(data) + 1) == data
        except FileNotFoundError:
            return False

    def read_again(self, name: str) -> bytes:
        return _bytes_of(self.path(name))

    def record(self, incident: str) -> Record | None:
        """An incident's stored record, unaudited; None if it is absent or unusable."""
        if not names.can_name_file(incident):
            return None
        data = self.read(names.record(incident), records.RECORD_LIMIT)
        return records.read_record(data) if isinstance(data, bytes) else None

    def prepare(self) -> None:
        """Create the folder, with a `.gitignore` that keeps local files out of commits."""
        _make_folder(self.location)
        # A new .gitignore ignores itself, or it would block a pull that brings a tracked one.
        found = self.read(_IGNORE, 1 << 20) if self.has(_IGNORE) else f"/{_IGNORE}".encode()
        if isinstance(found, bytes):
            # Decoded as git does, which skips a BOM but cannot read UTF-16.
            listed = found.decode("utf-8-sig", "replace").splitlines()
            if missing := "".join(f"{line}\n" for line in _LOCAL_ONLY if line not in listed):
                self.write(_IGNORE, (found and found.rstrip(b"\n") + b"\n") + missing.encode())

    def write(self, name: str, data: bytes) -> None:
        """Replace a file atomically, and sync it to disk."""
        files.write_atomically(self.place(name), data, _PRIVATE)

    def write_derived(self, name: str, data: bytes) -> None:
        """Replace a file atomically without syncing: it can be rebuilt after a power cut."""
        with self.scratch() as stream:
            stream.write(data)
            stream.close()
            system.patiently(os.replace, stream.name, self.place(name))

    @contextlib.contextmanager
    def scratch(self) -> Iterator[IO[bytes]]:
        """A new file in `tmp/`, which is removed unless it has been renamed."""
        path = self.place(f"{names.TMP}/{os.urandom(8).hex()}.tmp")
        try:
            with open(path, "xb", opener=open_private) as stream:
                yield stream
        finally:
            with contextlib.suppress(FileNotFoundError):
                system.patiently(os.unlink, path)

    @contextlib.contextmanager
    def new_journal(self, lines: Iterable[bytes]) -> Iterator[None]:
        """Write a journal to a scratch file, and move it into place when the block ends."""
        with self.scratch() as stream:
            stream.writelines(lines)
            stream.flush()
            os.fsync(stream.fileno())
            stream.close()
            yield
            system.patiently(os.replace, stream.name, self.path(names.JOURNAL))
        system.sync_folder(self.location)

    def quarantine(self, name: str, data: bytes | None = None) -> str:
        """Move a file to `quarantine/`, or write `data` there instead. Return the new name."""
        stamp = now().replace(":", "-").replace(".", "-")
        kept = f"{names.QUARANTINE}/{stamp}_{name.rpartition('/')[2][-200:]}"
        if data is None:
            system.patiently(os.replace, self.path(name), self.place(kept))
        else:
            self.write(kept, data)
        return kept

    def remove(self, name: str) -> None:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            system.patiently(os.unlink, self._file_path(name))

    def place(self, name: str) -> str:
        """Return the path at which to write a file, after creating its folder."""
        path = self._file_path(name)
        _make_folder(os.path.dirname(path))
        return path

    def _file_path(self, name: str) -> str:
        path = self.path(name)
        if os.path.isdir(path) and not os.path.islink(path):
            raise LedgerError(f"{path} is a folder, where a file belongs", _MOVE_AWAY)
        return path

    def _size(self, name: str) -> int:
        status = os.lstat(self.path(name))
        if not stat.S_ISREG(status.st_mode):
            raise not_a_file()
        return status.st_size


def _make_folder(path: str) -> None:
    try:
        os.makedirs(path, 0o700, exist_ok=True)
    except FileExistsError as error:
        raise LedgerError(f"{error.filename} is not a folder", _MOVE_AWAY) from error


def open_private(path: str, flags: int) -> int:
    """An `opener` for files that only their owner may read: they hold command output."""
    return os.open(path, flags, _PRIVATE)


def find_root(start: str) -> str:
    """The nearest folder upwards that holds `.rewind`, else `.git`; else `start`."""
    for landmark in (layout.LEDGER, ".git"):
        folder, previous = os.path.abspath(start), None
        while folder != previous:
            if os.path.exists(os.path.join(folder, landmark)):
                return folder
            folder, previous = os.path.dirname(folder), folder
    return os.path.abspath(start)


def _bytes_of(path: str) -> bytes:
    with open(path, "rb", buffering=0) as stream:
        return stream.read()


def audit_folder(folder: LedgerFolder, observe: EventObserver | None = None) -> Audit:
    """Audit without locking; retry if a writer interfered. An absent ledger passes."""
    for _ in range(_ATTEMPTS):
        size = _journal_size(folder)
        verdict = audit(folder, observe)
        # An append between reading the journal and reading the records looks like drift.
        if verdict.trusted or size == _journal_size(folder):
            break
    return verdict


def _journal_size(folder: LedgerFolder) -> int:
    return os.lstat(folder.path(names.JOURNAL)).st_size if folder.has(names.JOURNAL) else 0

"""Rewind's lock protocol: whoever creates `journal.lock` may write."""

from __future__ import annotations

import contextlib
import json
import os
import socket
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from golden_hooks.common import system
from golden_hooks.ledger.disk.folder import LedgerFolder, open_private
from golden_hooks.ledger.format import names
from golden_hooks.ledger.format.canonical import sha, stringify
from golden_hooks.ledger.format.events import now
from golden_hooks.ledger.format.faults import LedgerError

TIMEOUT = 3.0
"""Seconds to wait for one holder. The wait restarts whenever the holder changes."""
STALE_AGE = 30.0


class LockContentionError(LedgerError):
    code = "ERR_LOCK_CONTENTION"


class LockHolder(NamedTuple):
    pid: int
    hostname: str
    age: float

    @property
    def is_dead(self) -> bool:
        return self.hostname == socket.gethostname() and not system.process_exists(self.pid)

    @property
    def is_stale(self) -> bool:
        """Whether the lock can be removed: its process has ended, and it is old.

        The age matters because containers can share a host name without seeing each other's
        processes.
        """
        return self.age > STALE_AGE and self.is_dead


@contextlib.contextmanager
def locked(folder: LedgerFolder) -> Iterator[None]:
    folder.prepare()
    claim = _acquire(folder)
    try:
        yield
    finally:
        if _read(folder) == claim:
            folder.remove(names.LOCK)


def holder(folder: LedgerFolder) -> LockHolder | None:
    """Who holds the lock; None if there is no lock, or one that does not parse."""
    return _parse(_read(folder))


def _acquire(folder: LedgerFolder) -> bytes:
    pause, deadline, seen = 0.025, time.monotonic() + TIMEOUT, b""
    while True:
        owner = {"pid": os.getpid(), "hostname": socket.gethostname(), "createdAt": now()}
        claim = stringify(owner).encode()
        if not folder.has(names.LOCK) and _create(folder, claim):
            return claim
        held = _read(folder)
        found = _parse(held)
        if held != seen:
            seen, deadline = held, time.monotonic() + TIMEOUT
        if found and found.is_stale and _remove_stale(folder, held):
            continue
        if time.monotonic() > deadline:
            raise _contention(folder.path(names.LOCK), found)
        time.sleep(pause + os.urandom(1)[0] % 10 / 1000)
        pause = min(pause * 1.5, 0.2)


def _create(folder: LedgerFolder, claim: bytes) -> bool:
    # Write the file first and then link it into place. Otherwise a killed process could leave an
    # empty lock, which names no owner and so never expires.
    path = folder.path(names.LOCK)
    with folder.scratch() as stream:
        stream.write(claim)
        stream.flush()
        os.fsync(stream.fileno())
        try:
            os.link(stream.name, path)
        except (FileExistsError, FileNotFoundError):
            return False
        except OSError:  # This file system has no hard links.
            return system.patiently(_create_in_place, path, claim)
    return True


def _create_in_place(path: str, claim: bytes) -> bool:
    try:
        with open(path, "xb", buffering=0, opener=open_private) as stream:
            stream.write(claim)
    except FileExistsError:
        return False
    return True


def _remove_stale(folder: LedgerFolder, held: bytes) -> bool:
    # Only one waiter may do this, or a slow one would remove the next holder's lock.
    turn = f"{names.TMP}/unlock-{sha(held)[:16]}.tmp"
    if not system.patiently(_create_in_place, folder.place(turn), b""):
        return False
    try:
        if _read(folder) == held:
            folder.remove(names.LOCK)
    finally:
        folder.remove(turn)
    return True


def _read(folder: LedgerFolder) -> bytes:
    data = folder.read(names.LOCK, 4096)
    return data if isinstance(data, bytes) else b""


def _parse(held: bytes) -> LockHolder | None:
    try:
        fields = json.loads(held)
        age = datetime.now(UTC) - datetime.fromisoformat(fields["createdAt"])
        found = LockHolder(fields["pid"], fields["hostname"], age.total_seconds())
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return found if type(found.pid) is int and found.pid > 0 else None


def _contention(path: str, found: LockHolder | None) -> LockContentionError:
    if found is None:
        return LockContentionError(f"{path} names no owner", "if nothing is writing, delete it")
    if found.is_dead:
        return LockContentionError(
            f"the ledger is locked by process {found.pid}, which has ended",
            f"the lock expires {STALE_AGE:.0f} s after it was taken; or delete {path}",
        )
    return LockContentionError(
        f"the ledger is locked by process {found.pid} on {found.hostname}",
        f"try again, or if that process is gone, delete {path}",
    )

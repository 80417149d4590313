"""Append to a ledger on disk, at a cost that does not grow with its journal."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping
from typing import Any

from golden_hooks.common import layout, system
from golden_hooks.common.errors import GitError, GoldenHooksError
from golden_hooks.common.text import shell_word
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import left_out
from golden_hooks.ledger.audit import checkpoint, full
from golden_hooks.ledger.disk import rebuild
from golden_hooks.ledger.disk.folder import LedgerFolder, open_private
from golden_hooks.ledger.disk.lock import locked
from golden_hooks.ledger.disk.position import Position
from golden_hooks.ledger.disk.rebuild import State
from golden_hooks.ledger.format import events, names, parsing, replay
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.faults import LedgerError
from golden_hooks.ledger.format.records import record_bytes
from golden_hooks.ledger.format.values import Event, Record, incident_number, utf8

_REFUSAL = "cannot append to the ledger"


@contextlib.contextmanager
def transaction(folder: LedgerFolder) -> Iterator[Transaction]:
    """Hold the lock, and write the appended events when the block ends; none if it raises.

    Other writers wait three seconds at most, so run no command inside. Nothing is redacted here.
    """
    require_checked_out(folder)
    with locked(folder):
        pending = Transaction(folder, rebuild.bring_up_to_date(folder, _REFUSAL))
        yield pending
        pending.commit()


def require_checked_out(folder: LedgerFolder) -> None:
    """Refuse if a sparse checkout omits the ledger: a new one would replace the committed one."""
    if folder.has(names.JOURNAL):
        return
    with contextlib.suppress(GitError), Repository.discover(folder.root) as repo:
        ledger = repo.relative(os.path.join(folder.root, layout.LEDGER))
        if left_out(repo, f"{ledger}/{names.JOURNAL}"):
            raise LedgerError(
                f"this sparse checkout leaves out the ledger {ledger}",
                f"at the repository's top, run: git sparse-checkout add {shell_word(ledger)}",
            )


class Transaction:
    """Collects new events in memory, and appends them together. See `transaction`."""

    def __init__(self, folder: LedgerFolder, state: State) -> None:
        self.folder = folder
        self.state = state
        """The state on disk, which lacks the appended events until the transaction ends."""
        self.head = state.position.head
        self._highest = state.highest_incident
        self._reserved = checkpoint.claimed_highest(full.stored_checkpoint(folder).fields)
        self._lines: list[bytes] = []
        self._records: dict[str, Record] = {}
        self._replayed = False

    def new_incident_id(self) -> str:
        self._reserved = max(self._reserved, self._highest) + 1
        return str(self._reserved)

    def record(self, incident: str) -> Record | None:
        """An incident's record, including this transaction's events. Do not modify it."""
        if incident in self._records:
            return replay.summarised(self._records[incident])
        found = self.folder.record(incident)
        expected = 0 < incident_number(incident) <= self.state.highest_incident
        if found is None and expected and not self._replayed:  # Its file was lost or damaged.
            self._replayed = True
            rebuild.rebuild(self.folder, _REFUSAL)
            return self.folder.record(incident)
        return found

    def add_evidence(self, output: str) -> str:
        """Store a failure's output in an evidence file, and return the hash that names the file."""
        digest = sha(output)
        name = names.evidence(digest)
        stored = self.folder.read(name, parsing.SIZE_LIMIT)
        if not (isinstance(stored, bytes) and full.matches_its_name(name, stored)):
            if self.folder.has(name):
                self.folder.quarantine(name)
            self.folder.write(name, utf8(output))
        return digest

    def append(self, kind: str, incident: str, payload: Mapping[str, Any]) -> Event:
        """Add an event, which `commit` writes. An event of an unknown type changes no record."""
        line, event = _checked(self.head, kind, incident, payload)
        opens = kind in replay.OPENING_TYPES
        if kind in replay.REPLAYED_TYPES:
            before = None if opens else self._records.get(incident) or self.record(incident)
            if record := replay.advance(before, event):
                self._records[incident] = record
        if opens:
            self._highest = max(self._highest, incident_number(incident))
        self._lines.append(line)
        self.head = Head.of(event)
        return event

    def commit(self) -> None:
        if not self._lines:
            return
        folder = self.folder
        if not folder.has(names.CHECKPOINT):
            # If the process is killed after the append, the checkpoint lags instead of missing.
            rebuild.write_checkpoint(folder, Head(), 0)
        # Fail before appending if a record's path is blocked: no later write could fix that.
        for incident in self._records:
            folder.place(names.record(incident))
        end = _append(folder, b"".join(self._lines))
        self.state = State(Position(self.head, end - len(self._lines[-1]), end), self._highest)
        # The events are now stored, and an error would suggest that they were not. If a derived
        # file cannot be written, `verify` warns that it lags, and the next write updates it.
        with contextlib.suppress(GoldenHooksError, OSError):
            for incident, record in self._records.items():
                folder.write(names.record(incident), record_bytes(replay.summarised(record)))
            rebuild.write_checkpoint(folder, self.head, self._highest)
            rebuild.save_state(folder, self.state)
        self._lines, self._records = [], {}


def _checked(
    head: Head, kind: str, incident: str, payload: Mapping[str, Any]
) -> tuple[bytes, Event]:
    """Seal an event, and return its line and the event as parsed back from that line."""
    if kind in replay.OPENING_TYPES and not names.can_name_file(incident):
        raise LedgerError(f"'{incident}' cannot be the id of an incident", "use a number")
    try:
        line = events.encode(events.seal(head, kind, incident, payload))
        decoded = events.decode(line)
    except parsing.UnreadableError as error:
        raise LedgerError(f"{_REFUSAL}: the event {error}") from error
    except (ValueError, RecursionError) as error:
        raise LedgerError(f"{_REFUSAL}: the event is not JSON: {error}") from error
    assert decoded
    return line, decoded[0]


def _append(folder: LedgerFolder, data: bytes) -> int:
    """Append all of these lines or none, and return the journal's new size."""
    path = folder.path(names.JOURNAL)
    with open(path, "a+b", buffering=0, opener=open_private) as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(size - 1, 0))
        rest = memoryview(data if stream.read(1) in (b"", b"\n") else b"\n" + data)
        try:
            while rest:
                rest = rest[stream.write(rest) :]
            os.fsync(stream.fileno())
        except OSError as error:
            stream.truncate(size)
            cause = f"cannot write {path}: {error.strerror}"
            raise LedgerError(cause, "check the disk; the journal is unchanged") from error
        if not size:
            system.sync_folder(folder.location)
        return stream.seek(0, os.SEEK_END)

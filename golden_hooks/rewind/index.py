"""A SQLite index of where each incident's events are in the journal, so that few must be read.

The index holds only offsets and hashes, never an audit's result. An event is added only if the
chain up to it is valid, and is checked against its hash again when it is read. If another process
has changed the journal, a checksum shows whether the indexed part is still the same.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from typing import IO, Any, NamedTuple

from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.progress import advance
from golden_hooks.ledger.audit import full
from golden_hooks.ledger.audit.chain import Chain
from golden_hooks.ledger.disk.folder import LedgerFolder, open_private
from golden_hooks.ledger.disk.position import LineReader, Position
from golden_hooks.ledger.format import names, parsing, replay
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.faults import UntrustedLedgerError
from golden_hooks.ledger.format.values import Event, incident_number, same, utf8
from golden_hooks.rewind.incidents import Fields, mapping, string
from golden_hooks.rewind.output import FINGERPRINT_LENGTH, without_positions

FILE = f"{names.CACHE}/incidents-2.sqlite"
REFUSAL = "the ledger is untrusted"
_BUSY_TIMEOUT = 120.0
_TABLES = ("progress", "events", "incidents")
_SCHEMA = (
    "TABLE IF NOT EXISTS progress (state)",
    "TABLE IF NOT EXISTS events "
    "(position INTEGER PRIMARY KEY, id UNIQUE, hash, incident, at, size)",
    "TABLE IF NOT EXISTS incidents (id PRIMARY KEY, number, opened, family, tried, passed, kin)",
    "INDEX IF NOT EXISTS by_kin ON incidents (kin, passed, number, opened)",
    "INDEX IF NOT EXISTS by_incident ON events (incident)",
    "INDEX IF NOT EXISTS by_number ON incidents (number, opened)",
    "INDEX IF NOT EXISTS by_attempts ON incidents (family, tried, number, opened)",
    "INDEX IF NOT EXISTS by_passes ON incidents (family, passed, number, opened)",
)


class _Progress(NamedTuple):
    """How much of the journal has been indexed."""

    owner: str = ""
    """The index file's inode and path, so that a copied or cloned index is not trusted."""
    stamp: str = ""
    head: Head = Head()
    lines: int = 0
    size: int = 0
    checksum: int = 0


def family_key(fingerprint: str) -> bytes:
    return utf8(fingerprint[:FINGERPRINT_LENGTH])


def kin_key(failure: Fields) -> bytes | None:
    """A hash that is equal for failures which differ only in line numbers. None without output."""
    if not (error := string(failure.get("normalizedError"))):
        return None
    parts = (
        string(failure.get("fullCommand")),
        string(failure.get("exitCode")),
        without_positions(error),
    )
    return hashlib.sha256(utf8("\0".join(parts))).digest()[:12]


class Index:
    """The SQLite index. With `unchecked`, nothing is written and damaged events are accepted."""

    def __init__(self, folder: LedgerFolder, *, unchecked: bool) -> None:
        self._folder = folder
        self._unchecked = unchecked
        self._owner = "memory"
        stored = None if unchecked or not folder.has(names.JOURNAL) else self._open_file()
        self._database = stored or _connect(":memory:")

    def close(self) -> None:
        self._database.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        try:
            return self._database.execute(query, values).fetchall()
        except sqlite3.Error:
            self.start_over()
            return self._database.execute(query, values).fetchall()

    def catch_up(self, *, after_own_append: bool = False) -> None:
        """Index the new events. Raises UntrustedLedgerError if the chain is broken."""
        try:
            self._catch_up(after_own_append)
        except sqlite3.Error:
            self.start_over()

    def start_over(self) -> None:
        """Drop an index that is damaged or out of disk space. The next command rebuilds it."""
        self.close()
        if self._owner != "memory":
            with contextlib.suppress(OSError):
                self._folder.remove(FILE)
        self._database, self._owner = _connect(":memory:"), "memory"
        self._catch_up(False)

    def _open_file(self) -> sqlite3.Connection | None:
        """Open the index file. None if the ledger is read-only; it is then indexed in memory."""
        try:
            if os.path.islink(self._folder.path(FILE)):
                self._folder.remove(FILE)
            if not self._folder.has(FILE):
                self._folder.prepare()
                os.close(open_private(self._folder.place(FILE), os.O_CREAT | os.O_WRONLY))
            path = self._folder.path(FILE)
            database = _connect(path)
            self._owner = f"{os.stat(path).st_ino} {path}"
        except (OSError, GoldenHooksError, sqlite3.Error):
            return None
        return database

    def _catch_up(self, after_own_append: bool) -> None:
        if self._progress().stamp == self._stamp():
            return
        with self._database, self._journal() as stream:
            self._database.execute("BEGIN IMMEDIATE")
            for statement in _SCHEMA:
                self._database.execute(f"CREATE {statement}")
            progress, stamp = self._progress(), self._stamp()
            is_known = after_own_append or progress.stamp == stamp
            if not (progress.owner and (is_known or _is_prefix(stream, progress))):
                progress = _Progress(self._owner)
                for table in _TABLES:
                    self._database.execute(f"DELETE FROM {table}")
            progress = self._index_new_events(stream, progress)._replace(stamp=stamp)
            state = json.dumps(progress)
            self._database.execute("REPLACE INTO progress (rowid, state) VALUES (1, ?)", (state,))

    def _journal(self) -> IO[bytes]:
        try:
            return self._folder.open_journal()
        except parsing.UnreadableError as error:
            raise UntrustedLedgerError(REFUSAL, full.unreadable_journal(error)) from error

    def _stamp(self) -> str:
        """The journal's inode, size and times, which change with every write."""
        if not self._folder.has(names.JOURNAL):
            return "absent"
        status = os.lstat(self._folder.path(names.JOURNAL))
        return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"

    def _progress(self) -> _Progress:
        if not self._database.execute("PRAGMA table_info(progress)").fetchall():
            return _Progress()
        stored = self._database.execute("SELECT state FROM progress").fetchall()
        with contextlib.suppress(ValueError, TypeError, IndexError):
            progress = _Progress(*json.loads(stored[0][0]))
            if progress.owner == self._owner:
                return progress._replace(head=Head(*progress.head))
        return _Progress()

    def _index_new_events(self, stream: IO[bytes], progress: _Progress) -> _Progress:
        total = stream.seek(0, os.SEEK_END)
        stream.seek(progress.size)
        reader = LineReader(stream, Position(progress.head, 0, progress.size))
        chain, checksum = Chain(progress.head, progress.lines), progress.checksum

        def summed() -> Iterator[bytes]:
            nonlocal checksum
            for line in reader:
                checksum = zlib.crc32(line, checksum)
                yield line

        for event, line in chain.walk(summed()):
            if chain.faults and not self._unchecked:
                break
            self._add(event, (reader.offset - len(line), len(line)))
            advance("Indexing the journal, KiB", reader.offset >> 10, total >> 10)
        if chain.faults and not self._unchecked:
            raise UntrustedLedgerError(REFUSAL, chain.faults[0])
        return _Progress(self._owner, "", chain.head, chain.line, reader.offset, checksum)

    def _add(self, event: Event, place: Sequence[int]) -> None:
        execute, kind, incident = self._database.execute, event["type"], event["incidentId"]
        if kind not in replay.REPLAYED_TYPES or not names.can_name_file(incident):
            kind = incident = None
        identity = (None, None) if self._unchecked else _identity(event)
        query = "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?)"
        position = execute(query, (*identity, incident, *place)).lastrowid
        payload = mapping(event["payload"])
        if kind in replay.OPENING_TYPES:
            family = family_key(string(payload.get("fingerprint")))
            row = (incident, incident_number(incident), position, family, kin_key(payload))
            execute("REPLACE INTO incidents VALUES (?, ?, ?, ?, 0, 0, ?)", row)
        elif kind == replay.PROPOSAL:
            execute("UPDATE incidents SET tried = 1 WHERE id = ?", (incident,))
        elif kind == replay.RUN and same(payload.get("exitCode"), 0):
            execute("UPDATE incidents SET passed = 1 WHERE id = ?", (incident,))


def _identity(event: Event) -> tuple[bytes, str]:
    return utf8(event["eventId"]), event["chainHash"]


def _connect(path: str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=_BUSY_TIMEOUT, isolation_level=None)


def _is_prefix(stream: IO[bytes], progress: _Progress) -> bool:
    checksum, left = 0, progress.size
    while left > 0 and (chunk := stream.read(min(left, 1 << 20))):
        checksum, left = zlib.crc32(chunk, checksum), left - len(chunk)
    return not left and checksum == progress.checksum

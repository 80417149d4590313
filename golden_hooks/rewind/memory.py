"""Read a project's incidents from the journal, so that edited record files have no effect."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from typing import IO, Self

from golden_hooks.common.progress import advance
from golden_hooks.ledger.audit import checkpoint, full
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.writer import Transaction, transaction
from golden_hooks.ledger.format import events, names, parsing
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.faults import Fault, LedgerError, UntrustedLedgerError
from golden_hooks.ledger.format.values import Event
from golden_hooks.rewind.incidents import Incident, incident_of
from golden_hooks.rewind.index import REFUSAL, Index, family_key, kin_key

RELATIVES = 50
"""The most incidents of one failure whose attempts are recalled."""
_NEWEST_FIRST = "ORDER BY number DESC, opened DESC"


class UnknownIncidentError(LedgerError):
    code = "ERR_INCIDENT_NOT_FOUND"


class Memory:
    """A ledger's incidents. Unless `unchecked`, a broken chain or checkpoint is an error."""

    def __init__(self, root: str, *, unchecked: bool = False) -> None:
        self.folder = LedgerFolder(root)
        self.root = self.folder.root
        self._unchecked = unchecked
        self._index = Index(self.folder, unchecked=unchecked)

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as on_error:
            on_error.callback(self._index.close)
            # Retry once: a writer may append between our reads of the checkpoint and the journal.
            if (fault := self._refresh() and self._refresh()) and not self._unchecked:
                raise UntrustedLedgerError(REFUSAL, fault)
            on_error.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._index.close()

    @contextlib.contextmanager
    def writing(self) -> Iterator[Transaction]:
        """Lock the ledger for writing. Reads in the block do not see the events that it appends."""
        with transaction(self.folder) as pending:
            self._index.catch_up()
            yield pending
            pending.commit()
            self._index.catch_up(after_own_append=True)

    def count(self, fingerprint: str | None = None) -> int:
        if fingerprint is None:
            return int(self._index.rows("SELECT count(*) FROM incidents")[0][0])
        query = "SELECT count(*) FROM incidents WHERE family = ?"
        return int(self._index.rows(query, family_key(fingerprint))[0][0])

    def find(self, typed: str) -> Incident:
        """Find an incident by an id as a user types it: `7`, `#7`, `RW-7` or `latest`."""
        wanted = re.sub(r"(?i)^(?:#|rw-)", "", typed.strip()).strip()
        if wanted == "latest":
            found = next(self.newest(1), None)
        else:
            found = next(self._select("WHERE id = ?", wanted), None) if wanted.isascii() else None
        if found:
            return found
        fix = "see rewind history" if self.count() else "record one with: rewind run COMMAND"
        raise UnknownIncidentError(f"there is no incident '{typed}' in {self.folder.location}", fix)

    def newest(self, limit: int | None = None) -> Iterator[Incident]:
        return self._select(f"{_NEWEST_FIRST} LIMIT ?", min(limit or -1, 1 << 62))

    def family(self, fingerprint: str) -> Iterator[Incident]:
        """Every incident of one failure, newest first."""
        query = f"WHERE family = ? AND length(family) {_NEWEST_FIRST}"
        return self._select(query, family_key(fingerprint))

    def by_family(self) -> Iterator[Incident]:
        """Every incident, grouped by fingerprint, and newest first in each group."""
        return self._select("ORDER BY family, number DESC, opened DESC")

    def relatives(self, fingerprint: str) -> list[Incident]:
        """The latest incidents of one failure that have any attempt, newest first."""
        latest = f"SELECT id FROM incidents WHERE family = ?1 AND {{}} = 1 {_NEWEST_FIRST} LIMIT ?2"
        either = " OR ".join(f"id IN ({latest.format(flag)})" for flag in ("tried", "passed"))
        found = self._select(f"WHERE {either} {_NEWEST_FIRST}", family_key(fingerprint), RELATIVES)
        return list(found) if fingerprint else []

    def near_matches(self, incident: Incident) -> list[Incident]:
        """The latest recovered incidents that differ from this failure only in line numbers."""
        query = f"WHERE kin = ? AND passed = 1 AND family != ? {_NEWEST_FIRST} LIMIT ?"
        own = kin_key(incident.record), family_key(incident.fingerprint)
        return list(self._select(query, *own, RELATIVES))

    def _refresh(self) -> Fault | None:
        """Update the index, and return the fault if the checkpoint disagrees with the journal."""
        claim = full.stored_checkpoint(self.folder)
        self._index.catch_up()
        if self._unchecked:
            return None
        query = "SELECT position, id, hash FROM events WHERE position <= ? ORDER BY 1 DESC LIMIT 1"
        rows = self._index.rows(query, min(claim.head.sequence, 1 << 62) if claim.head else 1)
        if claim.head is None:
            if rows or claim is not checkpoint.ABSENT:
                return claim.fault
            return full.LOST_JOURNAL if full.stored_records(self.folder) else None
        reached = Head(rows[0][0], rows[0][1].decode(), rows[0][2]) if rows else Head()
        return checkpoint.contradiction(claim.head, reached)

    def _select(self, clauses: str, *values: object) -> Iterator[Incident]:
        chosen = self._index.rows(f"SELECT id FROM incidents {clauses}", *values)
        with self.folder.open_journal() as stream:
            for done, (incident,) in enumerate(chosen):
                advance("Reading incidents", done, len(chosen))
                if not (found := self._events(stream, incident)):
                    self._index.start_over()
                    found = self._events(stream, incident)
                if not found:
                    raise LedgerError(f"{names.JOURNAL} changed while it was read", "try again")
                yield incident_of(found)

    def _events(self, stream: IO[bytes], incident: str) -> list[Event]:
        """Read an incident's events. Empty if one of them differs from what was indexed."""
        found = []
        for at, size, indexed in self._index.rows(
            "SELECT at, size, hash FROM incidents JOIN events ON incident = incidents.id"
            " WHERE incidents.id = ? AND position >= opened ORDER BY position",
            incident,
        ):
            stream.seek(at)
            try:
                event, digest = events.decode(stream.read(size)) or ({}, "")
            except parsing.UnreadableError:
                return []
            if not event or indexed not in (None, events.chain_hash(event["prevHash"], digest)):
                return []
            found.append(event)
        return found

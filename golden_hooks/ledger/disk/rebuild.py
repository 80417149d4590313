"""Rebuild a ledger's records and checkpoint from its journal, in full or incrementally.

Files are always written in this order: journal, records, checkpoint, and last the saved state, a
local file that says up to which event the others are current. If the journal goes on beyond that
event, a process was killed, or a pull or another tool added events, and they still have to be
applied.

Callers that write must hold the lock, except for `rebuild_ledger`, which takes it.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from golden_hooks.ledger.audit import checkpoint, full
from golden_hooks.ledger.audit.chain import Chain
from golden_hooks.ledger.audit.full import JournalPass
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.lock import locked
from golden_hooks.ledger.disk.position import LineReader, Position, seek_past
from golden_hooks.ledger.format import names, parsing, records
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.faults import Fault, UntrustedLedgerError
from golden_hooks.ledger.format.projection import Projection
from golden_hooks.ledger.format.values import Record

_SAVED_STATE = f"{names.CACHE}/head.json"


class State(NamedTuple):
    position: Position = Position()
    """The journal's last event."""
    highest_incident: int = 0


class Rebuilt(NamedTuple):
    state: State
    incidents: int
    """How many incidents the replayed events touched."""
    written: list[str]
    quarantined: list[str]


class _OutOfStepError(Exception):
    """The records do not match the saved state, so a full replay is needed."""


def _current_state(folder: LedgerFolder) -> State | None:
    """The saved state, if the derived files are up to date. It only reads, so it needs no lock."""
    state = _saved_state(folder)
    if state is None or not _records_end_at(folder, state):
        return None
    try:
        with folder.open_journal() as stream:
            at_end = seek_past(stream, state.position) and not stream.read(1)
    except parsing.UnreadableError:
        return None
    return state if at_end and full.stored_checkpoint(folder).head == state.position.head else None


def bring_up_to_date(folder: LedgerFolder, refusal: str) -> State:
    """Apply the events after the saved state, or replay everything if that fails.

    `refusal` starts the error message if the journal is untrusted.
    """
    if state := _current_state(folder):
        return state
    if state := _saved_state(folder):
        try:
            return _catch_up(folder, state)
        except (_OutOfStepError, parsing.UnreadableError):
            pass
    return rebuild(folder, refusal).state


def rebuild_ledger(folder: LedgerFolder) -> Rebuilt:
    """Lock and rebuild. A torn last line and orphaned records are moved to quarantine."""
    folder.require_existing()
    with locked(folder):
        return rebuild(folder, "cannot rebuild", new_checkpoint=True)


def rebuild(folder: LedgerFolder, refusal: str, *, new_checkpoint: bool = False) -> Rebuilt:
    """Derive every record again. A broken chain or a contradicted checkpoint changes nothing.

    A missing checkpoint may hide a truncation, so only `new_checkpoint` replaces it.
    """
    stored = full.stored_records(folder)
    with Projection(folder) as projection:
        scan = JournalPass(full.stored_checkpoint(folder), Chain(), projection)
        try:
            with folder.open_journal() as stream:
                reader = LineReader(stream, Position())
                scan.read(reader)
        except parsing.UnreadableError as error:
            raise UntrustedLedgerError(refusal, full.unreadable_journal(error)) from error
        if fault := scan.blocker or _checkpoint_fault(scan, stored, new_checkpoint):
            raise UntrustedLedgerError(refusal, fault)
        folder.remove(_SAVED_STATE)
        orphans = [name for name in stored if names.incident_of(name) not in projection]
        moved = [folder.quarantine(name) for name in orphans]
        repairs = _write_derived(folder, scan, reader, projection.highest_incident)
    return repairs._replace(quarantined=repairs.quarantined + moved)


def replace_journal(
    folder: LedgerFolder, lines: Iterable[bytes], checkpoint_fields: Mapping[str, Any]
) -> Rebuilt:
    """Replace the journal with a re-sealed one. A kill leaves the old or the new one intact."""
    with folder.new_journal(lines):
        folder.remove(_SAVED_STATE)
        # Until the rebuild ends, use a checkpoint at event 0. It contradicts neither journal.
        start = checkpoint.make_checkpoint(Head(), previous=checkpoint_fields)
        folder.write(names.CHECKPOINT, start)
    return rebuild(folder, "the new journal fails its audit")


def write_checkpoint(folder: LedgerFolder, head: Head, highest_incident: int) -> None:
    previous = full.stored_checkpoint(folder).fields
    data = checkpoint.make_checkpoint(head, previous=previous, highest_incident=highest_incident)
    folder.write(names.CHECKPOINT, data)


def save_state(folder: LedgerFolder, state: State) -> None:
    saved = {"mark": state.position.to_json(), "highestIncident": state.highest_incident}
    folder.write_derived(_SAVED_STATE, json.dumps(saved).encode())


def _saved_state(folder: LedgerFolder) -> State | None:
    data = folder.read(_SAVED_STATE, 4096)
    try:
        saved = parsing.parse(data) if isinstance(data, bytes) else None
    except parsing.UnreadableError:
        return None
    match saved:
        case {"mark": stored, "highestIncident": int(highest)} if position := Position.from_json(
            stored
        ):
            return State(position, highest)
    return None


def _records_end_at(folder: LedgerFolder, state: State) -> bool:
    """Whether the highest incident has a record file, and the next number has none."""
    following = names.record(str(state.highest_incident + 1))
    return _has_highest_record(folder, state) and not folder.has(following)


def _catch_up(folder: LedgerFolder, state: State) -> State:
    def earlier(incident: str) -> Record:
        record = folder.record(incident) or {}
        match record.get("_projection"):
            case {"derivedFromSequence": int(at)} if at <= head.sequence:
                return record
        raise _OutOfStepError

    head = state.position.head
    with folder.open_journal() as stream, Projection(earlier=earlier) as projection:
        projection.highest_incident = state.highest_incident
        scan = JournalPass(full.stored_checkpoint(folder), Chain(head), projection)
        if not seek_past(stream, state.position):
            raise _OutOfStepError
        reader = LineReader(stream, state.position)
        scan.read(reader)
        if scan.blocker or scan.claim.fault or not _has_highest_record(folder, state):
            raise _OutOfStepError
        state = _write_derived(folder, scan, reader, projection.highest_incident).state
    if not _records_end_at(folder, state):
        raise _OutOfStepError
    return state


def _has_highest_record(folder: LedgerFolder, state: State) -> bool:
    return not state.highest_incident or folder.has(names.record(str(state.highest_incident)))


def _checkpoint_fault(scan: JournalPass, stored: list[str], new_checkpoint: bool) -> Fault | None:
    if stored and scan.is_blank:
        return full.LOST_JOURNAL
    return scan.claim.fault if scan.faults() and not new_checkpoint else None


def _write_derived(
    folder: LedgerFolder, scan: JournalPass, reader: LineReader, highest: int
) -> Rebuilt:
    written, moved, incidents = [], [], 0
    if reader.torn:
        moved.append(folder.quarantine(f"{names.JOURNAL}.torn", reader.torn))
        os.truncate(folder.path(names.JOURNAL), reader.offset)
    for incident in scan.projection:
        incidents += 1
        if scan.projection.is_stored(incident):
            continue
        name, drafted = names.record(incident), scan.projection.draft(incident)
        stored = folder.read(name, records.RECORD_LIMIT)
        if not isinstance(stored, bytes) or records.difference(stored, drafted):
            folder.write_derived(name, records.polished(drafted))
            written.append(name)
    head = scan.chain.head
    if scan.faults() or (scan.claim.head or Head()) != head:
        write_checkpoint(folder, head, highest)
        written.append(names.CHECKPOINT)
    state = State(reader.position(head), highest)
    save_state(folder, state)
    return Rebuilt(state, incidents, written, moved)

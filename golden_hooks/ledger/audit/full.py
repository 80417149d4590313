"""Audit one version of a ledger: hashes, chain, checkpoint, records and evidence.

It only reads, and it streams the journal.
"""

from __future__ import annotations

import codecs
import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import IO, NamedTuple

from golden_hooks.common import progress, system
from golden_hooks.git import lfs
from golden_hooks.ledger.audit import checkpoint
from golden_hooks.ledger.audit.chain import Chain
from golden_hooks.ledger.audit.checkpoint import Checkpoint
from golden_hooks.ledger.audit.worker import PrecheckedChain, WorkerError, prechecked
from golden_hooks.ledger.format import names, parsing, records
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.faults import FAULT_LIMIT, REBUILD, Advice, Fault
from golden_hooks.ledger.format.parsing import Content, Source
from golden_hooks.ledger.format.projection import Projection
from golden_hooks.ledger.format.values import Event

EventObserver = Callable[[int, Event], None]
"""Called with each readable event's line number and the event.

The event may yet fail the audit, and is passed twice if the audit starts over.
"""

WORKER_FROM = 10_000
"""From this many events on, a second process saves more time than it takes to start."""

LOST_JOURNAL = Fault(
    "ORPHAN_PROJECTION",
    names.JOURNAL,
    "the journal is missing or empty, but there are records",
    Advice(f"restore the journal, or delete {names.RECORDS}/ to start over"),
)


class Audit(NamedTuple):
    """The result of an audit: the faults, and counts of what was examined."""

    faults: tuple[Fault, ...]
    """One for each cause, in this order: journal, checkpoint, records, evidence."""
    head: Head
    checkpoint: Head | None
    """The head that the checkpoint names."""
    events: int
    valid_events: int
    records: int
    """How many record files were compared with the replay."""
    wrong_records: int
    evidence: int

    @property
    def trusted(self) -> bool:
        return not self.faults

    @property
    def chain_intact(self) -> bool:
        return not self.faults_in(names.JOURNAL)

    @property
    def lagging(self) -> bool:
        """Whether the checkpoint is right but behind, as an interrupted write leaves it."""
        behind = self.checkpoint is not None and self.checkpoint.sequence < self.head.sequence
        return behind and self.chain_intact and not self.faults_in(names.CHECKPOINT)

    @property
    def lag(self) -> str:
        behind = f"event {self.checkpoint and self.checkpoint.sequence} of {self.head.sequence}"
        return f"the checkpoint names {behind}, as after an interrupted write"

    def faults_in(self, name: str) -> list[Fault]:
        """The faults of a file, or of the files in a folder."""
        return [fault for fault in self.faults if fault.file.partition("/")[0] == name]


class JournalPass:
    """One pass over a journal: check the chain, replay it, and compare it with the checkpoint."""

    def __init__(self, claim: Checkpoint, chain: Chain, projection: Projection) -> None:
        self.claim = claim
        self.chain = chain
        self.projection = projection
        self.lagging: dict[str, bytes | None] = {}
        self._at_claim = (chain.head, projection.highest_incident)

    def read(self, lines: Iterable[bytes], observe: EventObserver | None = None) -> None:
        chain, projection = self.chain, self.projection
        claimed = self.claim.head.sequence if self.claim.head else float("inf")
        for event, line in chain.walk(lines):
            if observe:
                observe(chain.line, event)
            if not chain.line % 1000 and self.claim.head:
                progress.advance("auditing the ledger", chain.line, self.claim.head.sequence)
            if chain.faults:
                continue
            sequence = event["sequence"]
            if sequence > claimed and (incident := event["incidentId"]) not in self.lagging:
                known = incident in projection
                self.lagging[incident] = projection.draft(incident) if known else None
            projection.apply(event, len(line))
            if sequence == claimed:
                self._at_claim = (Head.of(event), projection.highest_incident)
        if chain.head.sequence < claimed:
            self._at_claim = (chain.head, projection.highest_incident)

    @property
    def blocker(self) -> Fault | None:
        """The first reason why nothing can be derived from this journal or appended to it."""
        if self.chain.faults:
            return self.chain.faults[0]
        return self.claim.head and checkpoint.contradiction(self.claim.head, self._at_claim[0])

    @property
    def is_blank(self) -> bool:
        """Whether the ledger has neither events nor a usable checkpoint."""
        return bool(self.claim.fault) and not self.chain.head.sequence

    def faults(self) -> list[Fault]:
        """The faults of the journal and of the checkpoint."""
        claim, found = self.claim, list(self.chain.faults)
        if claim.fault:
            needed = self.chain.head.sequence or claim is not checkpoint.ABSENT
            return [*found, claim.fault] if needed else found
        if found:
            return found
        fault = self.blocker
        if not fault and self.chain.head.sequence:
            fault = checkpoint.field_fault(claim.fields, *self._at_claim)
        return [fault] if fault else []

    def verdict(self, source: Source, records: list[str], evidence: list[str]) -> Audit:
        """Finish the audit by checking these record and evidence files. Both are optional."""
        faults, chain = self.faults(), self.chain
        lost = bool(records) and not faults and self.is_blank
        faults += [LOST_JOURNAL] if lost else []
        compared = 0 if self.blocker or lost else len(records)
        drift = []
        if compared:
            drift = list(_record_faults(source, self.projection, records, self.lagging))
        faults += _capped(drift, "records")
        faults += _capped(list(_evidence_faults(source, evidence)), "evidence files")
        wrong = sum(fault.kind != "MISSING_PROJECTION" for fault in drift)
        counts = (chain.examined, chain.valid, compared, wrong, len(evidence))
        return Audit(tuple(faults), chain.head, self.claim.head, *counts)


def audit(source: Source, observe: EventObserver | None = None) -> Audit:
    claim, records = stored_checkpoint(source), stored_records(source)
    is_long = claim.head is not None and claim.head.sequence >= WORKER_FROM
    if is_long and records and source.has(names.JOURNAL) and system.cpu_count() > 1:
        with contextlib.suppress(WorkerError):
            return _audit(source, claim, records, observe, PrecheckedChain(), prechecked)
    return _audit(source, claim, records, observe, Chain(), parsing.lines)


def _audit(
    source: Source,
    claim: Checkpoint,
    records: list[str],
    observe: EventObserver | None,
    chain: Chain,
    lines: Callable[[IO[bytes]], Iterable[bytes]],
) -> Audit:
    with Projection(source, count_only=not records) as projection:
        scan = JournalPass(claim, chain, projection)
        try:
            with source.open_journal() as stream:
                scan.read(lines(stream), observe)
        except parsing.UnreadableError as error:
            scan.chain.faults.append(unreadable_journal(error))
        return scan.verdict(source, records, stored_evidence(source))


def unreadable_journal(error: parsing.UnreadableError) -> Fault:
    return Fault(error.kind, names.JOURNAL, f"the journal {error}")


def stored_checkpoint(source: Source) -> Checkpoint:
    if not source.has(names.CHECKPOINT):
        return checkpoint.ABSENT
    (data,) = source.contents([names.CHECKPOINT], parsing.SIZE_LIMIT)
    if isinstance(data, bytes):
        return checkpoint.read_checkpoint(data)
    return checkpoint.unusable(str(data))


def stored_records(source: Source) -> list[str]:
    return list(filter(names.is_record, source.listing(names.RECORDS)))


def stored_evidence(source: Source) -> list[str]:
    return list(filter(names.is_evidence, source.listing(names.EVIDENCE)))


def _capped(faults: list[Fault], what: str) -> list[Fault]:
    shown = faults[:FAULT_LIMIT]
    if more := len(faults) - len(shown):
        shown[-1] = shown[-1]._replace(message=f"{shown[-1].message} (and {more:,} more {what})")
    return shown


def _record_faults(
    source: Source,
    projection: Projection,
    stored: Sequence[str],
    lagging: Mapping[str, bytes | None],
) -> Iterator[Fault]:
    """Compare the `stored` record files with the projection, and report missing ones.

    `lagging` has the records that events past the checkpoint touch, as they were at the
    checkpoint (None if not yet opened). An interrupted write leaves them in that state.
    """
    present = {names.incident_of(name): name for name in stored}
    unconfirmed = []
    for incident in projection:
        if name := present.get(incident):
            if not projection.is_stored(incident):
                unconfirmed.append(name)
        # Rewind 0.1.0 ignores promotions, and so writes no record for one.
        elif lagging.get(incident, b"") is not None and incident not in projection.promoted:
            yield _record_fault("MISSING_PROJECTION", incident, "is missing")
    for name, data in zip(
        unconfirmed, source.contents(unconfirmed, records.RECORD_LIMIT), strict=True
    ):
        incident = names.incident_of(name)
        complaint = _complaint(data, projection.draft(incident))
        if complaint and not ((old := lagging.get(incident)) and not _complaint(data, old)):
            yield _record_fault("PROJECTION_DRIFT", incident, complaint)
    for incident in present:
        if incident not in projection:
            yield _record_fault("ORPHAN_PROJECTION", incident, "has no event in the journal")


def _evidence_faults(source: Source, logs: Sequence[str]) -> Iterator[Fault]:
    for name, data in zip(logs, source.contents(logs, parsing.SIZE_LIMIT), strict=True):
        if not isinstance(data, bytes):
            complaint = str(data)
        elif matches_its_name(name, data):
            continue
        else:
            complaint = "was edited: its content no longer matches the hash in its name"
        fix = Advice("restore the file, or delete it: a ledger is valid without its evidence")
        yield Fault("EVIDENCE_MISMATCH", name, f"the evidence {complaint}", fix)


def matches_its_name(name: str, data: bytes) -> bool:
    """Whether an evidence file's content has the hash that is in its name."""
    if name == names.evidence(sha(data)):
        return True
    if pointer := lfs.parse_pointer(data):
        return name == names.evidence(pointer.sha256)
    # Evidence is stored with LF, so CRLF and a BOM come from git or from an editor.
    return name == names.evidence(sha(data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")))


def _complaint(data: Content, drafted: bytes) -> str | None:
    return records.difference(data, drafted) if isinstance(data, bytes) else str(data)


def _record_fault(kind: str, incident: str, complaint: str) -> Fault:
    message = f"the record of incident {incident} {complaint}"
    return Fault(kind, names.record(incident), message, REBUILD, incident=incident)

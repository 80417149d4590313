"""The last layers of the audit: records against a replay, and evidence against its hash."""

from __future__ import annotations

import codecs
from collections.abc import Iterator, Mapping, Sequence

from golden_hooks.git import lfs
from golden_hooks.ledger.format import names, parsing, records
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.faults import REBUILD, Fault, Remedy
from golden_hooks.ledger.format.projection import Projection
from golden_hooks.ledger.format.source import Content, Source


def record_faults(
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
    doubtful = []
    for incident in projection:
        if name := present.get(incident):
            if not projection.is_stored(incident):
                doubtful.append(name)
        # Rewind 0.1.0 ignores promotions, and so writes no record for one.
        elif lagging.get(incident, b"") is not None and incident not in projection.promoted:
            yield _record_fault("MISSING_PROJECTION", incident, "is missing")
    for name, data in zip(doubtful, source.contents(doubtful, records.RECORD_LIMIT), strict=True):
        incident = names.incident_of(name)
        complaint = _complaint(data, projection.draft(incident))
        if complaint and not ((old := lagging.get(incident)) and not _complaint(data, old)):
            yield _record_fault("PROJECTION_DRIFT", incident, complaint)
    for incident in present:
        if incident not in projection:
            yield _record_fault("ORPHAN_PROJECTION", incident, "has no event in the journal")


def evidence_faults(source: Source, logs: Sequence[str]) -> Iterator[Fault]:
    for name, data in zip(logs, source.contents(logs, parsing.SIZE_LIMIT), strict=True):
        if not isinstance(data, bytes):
            complaint = str(data)
        elif is_named_by(name, data):
            continue
        else:
            complaint = "was edited: its content no longer matches the hash in its name"
        fix = Remedy("restore the file, or delete it: a ledger is valid without its evidence")
        yield Fault("EVIDENCE_MISMATCH", name, f"the evidence {complaint}", fix)


def is_named_by(name: str, data: bytes) -> bool:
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

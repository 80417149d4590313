"""Read, write and check `checkpoint.json`. It names the last event, which reveals a truncation."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from golden_hooks.git.conflict_markers import has_conflict
from golden_hooks.ledger.format import names, parsing
from golden_hooks.ledger.format.canonical import canonical
from golden_hooks.ledger.format.events import Head, now
from golden_hooks.ledger.format.faults import MERGE, REBUILD, Advice, Fault, were
from golden_hooks.ledger.format.values import same

HIGHEST = "highestIncidentId"
_FIXED = {"checkpointFormatVersion": 1, "journalId": "rewind-ledger"}
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z", re.ASCII)
_START_OVER = Advice(
    f"restore the journal; or, if it is correct, delete {names.CHECKPOINT} and run:", "rebuild"
)
_RESTORE_OR_REBUILD = Advice("restore it; or, if the journal is complete, run:", "rebuild")


class Checkpoint(NamedTuple):
    """A parsed checkpoint. If it has no head, `fault` says why."""

    head: Head | None
    fields: Mapping[str, Any]
    fault: Fault | None = None


def make_checkpoint(
    head: Head,
    *,
    previous: Mapping[str, Any] | None = None,
    highest_incident: int = 0,
    timestamp: str | None = None,
) -> bytes:
    """Serialise a checkpoint for `head`.

    Keys that another tool added to the `previous` one are kept. `highestIncidentId` is updated if
    it is among them.
    """
    fields = {
        **(previous or {}),
        **_FIXED,
        "headSequence": head.sequence,
        "headEventId": head.event_id,
        "headChainHash": head.chain_hash,
        "eventCount": head.sequence,
        "updatedAt": timestamp or now(),
    }
    if HIGHEST in fields:
        fields[HIGHEST] = max(highest_incident, claimed_highest(fields)) or None
    return f"{canonical(fields)}\n".encode()


def read_checkpoint(data: bytes) -> Checkpoint:
    if has_conflict(data):
        return unusable("holds an unresolved merge conflict", fix=MERGE)
    try:
        fields = parsing.parse(data)
    except parsing.UnreadableError as error:
        return unusable(str(error))
    sequence = fields.get("headSequence") if isinstance(fields, dict) else None
    if type(sequence) is not int or sequence < 0:
        return unusable("does not name the last event", "CHECKPOINT_MISMATCH")
    head = Head(sequence, fields.get("headEventId"), fields.get("headChainHash"))
    return Checkpoint(head if sequence else Head(), fields)


def claimed_highest(fields: Mapping[str, Any]) -> int:
    claimed = fields.get(HIGHEST)
    return claimed if type(claimed) is int else 0


def contradiction(claimed: Head, actual: Head) -> Fault | None:
    """Return the fault if the journal contradicts the head that the checkpoint claims.

    `actual` is the journal's event with the claimed number, or its last event if it is shorter.
    """
    if actual.sequence < claimed.sequence:
        lost = were(actual.sequence + 1, claimed.sequence)
        cause = f"{lost} deleted: the checkpoint names a later head than the journal has"
    elif actual.chain_hash != claimed.chain_hash:
        cause = (
            f"the checkpoint has another hash for event {claimed.sequence}: "
            "the journal was re-sealed, or the checkpoint edited"
        )
    else:
        return None
    return Fault("CHECKPOINT_MISMATCH", names.CHECKPOINT, cause, _START_OVER)


def field_fault(fields: Mapping[str, Any], head: Head, highest_incident: int) -> Fault | None:
    """Check the other fields of a checkpoint whose sequence and hash match `head`."""
    wanted = {**_FIXED, "eventCount": head.sequence, "headEventId": head.event_id}
    wanted["headChainHash"] = head.chain_hash
    wrong = [key for key, value in wanted.items() if not same(fields.get(key), value)]
    if not (isinstance(fields.get("updatedAt"), str) and _TIME.fullmatch(fields["updatedAt"])):
        wrong.append("updatedAt")
    if fields.get(HIGHEST) is not None and claimed_highest(fields) < highest_incident:
        wrong.append(HIGHEST)
    if not wrong:
        return None
    cause = f"the checkpoint has a wrong {' and '.join(wrong)}"
    return Fault("CHECKPOINT_MISMATCH", names.CHECKPOINT, cause, REBUILD)


def unusable(
    reason: str, kind: str = "CHECKPOINT_MISSING", fix: Advice = _RESTORE_OR_REBUILD
) -> Checkpoint:
    return Checkpoint(None, {}, Fault(kind, names.CHECKPOINT, f"the checkpoint {reason}", fix))


ABSENT = unusable("is missing")

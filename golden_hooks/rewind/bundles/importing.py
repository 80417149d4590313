"""Add a bundle's incidents to a ledger, as external evidence."""

from __future__ import annotations

from collections.abc import Sequence

from golden_hooks.ledger.format import replay
from golden_hooks.rewind.bundles.exporting import shared_folder, shared_form
from golden_hooks.rewind.bundles.reading import Shared
from golden_hooks.rewind.fingerprint import LENGTH
from golden_hooks.rewind.incidents import Fields, string
from golden_hooks.rewind.memory import Memory
from golden_hooks.rewind.recording import open_incident

_Approach = tuple[str, ...]


def import_incidents(memory: Memory, offered: Sequence[Shared], *, again: bool) -> list[str]:
    """Gives the new ids. What adds nothing to the ledger is skipped, unless `again`."""
    named = [shared for shared in offered if shared.failure.payload["fingerprint"]]
    if not named:
        return []
    imported = []
    known: dict[str, dict[str, set[_Approach]]] = {}
    with memory.writing() as pending:
        for failure, attempts in named:
            family = failure.payload["fingerprint"][:LENGTH]
            if family not in known:
                known[family] = _local_approaches(memory, family)
            folder = failure.payload["folder"]
            seen, approaches = known[family].get(folder), set(map(_approach, attempts))
            if seen is not None and approaches <= seen and not again:
                continue
            known[family][folder] = approaches | (seen or set())
            placed = failure._replace(payload=failure.payload | {"cwd": memory.root})
            incident = open_incident(pending, placed, memory.relatives(family))
            for number, attempt in enumerate(attempts, 1):
                pending.append(replay.PROPOSAL, incident, attempt | {"attemptId": number})
            imported.append(incident)
    return imported


def _local_approaches(memory: Memory, family: str) -> dict[str, set[_Approach]]:
    """The approaches in each folder that had this failure, both as stored and as exported."""
    by_folder: dict[str, set[_Approach]] = {}
    for incident in memory.family(family):
        found = by_folder.setdefault(shared_folder(incident, memory.root), set())
        if incident.attempts:
            found.update(_approach(attempt.fields) for attempt in incident.attempts)
            found.update(map(_approach, shared_form(incident, memory.root)["recoveryAttempts"]))
    return by_folder


def _approach(attempt: Fields) -> _Approach:
    return tuple(string(attempt[key]).strip() for key in ("cause", "change", "verifyCmd"))

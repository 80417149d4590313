"""Resolve the incident and attempt numbers in an event to event ids.

A merge renumbers incidents, attempts and runs. Event ids never change, so a resolved reference
is the same before and after the merge.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from golden_hooks.ledger.format import replay
from golden_hooks.ledger.format.canonical import canonical_bytes, sha
from golden_hooks.ledger.format.values import Event, incident_number, same, text

_NUMBERS = {
    replay.PROPOSAL: ("attemptId",),
    replay.FIX: ("attemptId",),
    replay.RUN: ("attemptId", "runId"),
}


class References(NamedTuple):
    """What an event refers to, each as the id of the event that created it, or None."""

    incident: str | None
    """For an event that opens an incident, this is any earlier incident of the same number."""
    attempt: str | None
    regression_of: str | None


class AttemptReference:
    def __init__(self, number: Any) -> None:
        self.number = number
        self.runs = 0


class IncidentReference:
    def __init__(self, number: str) -> None:
        self.number = number
        self.attempts: dict[str, AttemptReference] = {}
        """The attempts, by the id of the event that proposed each."""

    def attempt_named(self, given: dict[str, Any]) -> str | None:
        """The event id of the attempt that a payload names, which by default is the latest."""
        if not self.attempts:
            return None
        wanted = given.get("attemptId", next(reversed(self.attempts.values())).number)
        numbered = self.attempts.items()
        return next((key for key, attempt in numbered if same(attempt.number, wanted)), None)


class Numbering:
    """Tracks the incident and attempt numbers in use as a journal is read."""

    def __init__(self) -> None:
        self.highest_incident = 0
        self.incidents: dict[str, IncidentReference] = {}
        """The incidents, by the id of the event that opened each."""
        self.openers: dict[str, str] = {}
        """The id of each incident's opening event, by incident number."""

    def resolve(self, event: Event) -> References:
        given = replay.given_fields(event)
        opener = self.openers.get(event["incidentId"])
        attempt = earlier = None
        if opener and event["type"] in (replay.FIX, replay.RUN):
            attempt = self.incidents[opener].attempt_named(given)
        if "regressionOf" in given:
            earlier = self.openers.get(text(given["regressionOf"]))
        return References(opener, attempt, earlier)

    def follow(self, event: Event) -> References:
        """Resolve the event's references, and register the incident, attempt or run it adds."""
        found, number = self.resolve(event), event["incidentId"]
        if event["type"] in replay.OPENING_TYPES:
            self.incidents[event["eventId"]] = IncidentReference(number)
            self.openers[number] = event["eventId"]
            self.highest_incident = max(self.highest_incident, incident_number(number))
        elif found.incident:
            attempts = self.incidents[found.incident].attempts
            if event["type"] == replay.PROPOSAL:
                given = replay.given_fields(event)
                attempts[event["eventId"]] = AttemptReference(
                    given.get("attemptId", len(attempts) + 1)
                )
            elif found.attempt and event["type"] == replay.RUN:
                attempts[found.attempt].runs += 1
        return found


def identity(event: Event, references: References) -> str:
    """A digest of an event's content that does not depend on numbering."""
    content = {key: event[key] for key in ("eventId", "timestamp", "type", "payload")}
    if isinstance(payload := event["payload"], dict):
        resolved = ("regressionOf",) if references.regression_of else ()
        dropped = (*_NUMBERS.get(event["type"], ()), *resolved)
        content["payload"] = {key: payload[key] for key in payload if key not in dropped}
    name = None if incident_number(event["incidentId"]) else event["incidentId"]
    return sha(canonical_bytes(content | {"references": list(references), "name": name}))[:32]

"""Append one branch's events to the other branch's journal, renumbering what would collide."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from golden_hooks.ledger.format import events, replay
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.faults import LedgerError
from golden_hooks.ledger.format.references import IncidentReference, Numbering, References, identity
from golden_hooks.ledger.format.values import Event, incident_number, is_number, same, text


class JournalAppender:
    """Appends events to the `first` journal, skipping those whose id it already has."""

    def __init__(self, first: Iterable[Event]) -> None:
        self.head = Head()
        self.renumbered: dict[str, str] = {}
        """The new number of each incident that could not keep its own."""
        self._numbering = Numbering()
        self._known: set[str] = set()
        for event in first:
            self._take(event)

    def lines(self, second: Iterable[Event]) -> Iterator[bytes]:
        """Yield a journal line for each event that only `second` has, keeping its id and time."""
        numbering = Numbering()
        for event in second:
            references = numbering.follow(event)
            if event["eventId"] in self._known:
                continue
            sealed = events.reseal(self.head, self._renumber(event, references))
            if identity(sealed, self._take(sealed)) != identity(event, references):
                raise LedgerError(
                    f"event {event['sequence']} would refer to another incident after the merge",
                    "let the other side go first, with --onto",
                )
            if (
                event["type"] in replay.OPENING_TYPES
                and event["incidentId"] != sealed["incidentId"]
            ):
                self.renumbered[event["incidentId"]] = sealed["incidentId"]
            yield events.encode(sealed)

    def _take(self, event: Event) -> References:
        self._known.add(event["eventId"])
        self.head = Head.of(event)
        return self._numbering.follow(event)

    def _renumber(self, event: Event, references: References) -> Event:
        incidents = self._numbering.incidents
        fixed: dict[str, Any] = {}
        if references.regression_of:
            number = incidents[references.regression_of].number
            if number != text(event["payload"]["regressionOf"]):
                fixed["regressionOf"] = number
        if references.incident:
            incident = incidents[references.incident]
            number = incident.number
            fixed |= _attempt_numbers(event, references, incident)
        else:
            number = self._free_number(event)
        payload = event["payload"]
        if fixed and isinstance(payload, dict):
            payload = payload | fixed
        return event | {"incidentId": number, "payload": payload}

    def _free_number(self, event: Event) -> str:
        """A number for a new incident, or an unused one for an event whose incident is unknown."""
        own: str = event["incidentId"]
        highest = self._numbering.highest_incident
        is_taken = event["type"] in replay.OPENING_TYPES and 0 < incident_number(own) <= highest
        return str(highest + 1) if is_taken or own in self._numbering.openers else own


def _attempt_numbers(
    event: Event, references: References, incident: IncidentReference
) -> dict[str, Any]:
    """Renumber an attempt or run if both sides used its number."""
    given = replay.given_fields(event)
    taken = [attempt.number for attempt in incident.attempts.values()]
    free = max([len(taken), *filter(is_number, taken)]) + 1
    if event["type"] == replay.PROPOSAL:
        own = given.get("attemptId", len(taken) + 1)
        return {"attemptId": free} if any(same(own, number) for number in taken) else {}
    if event["type"] not in (replay.FIX, replay.RUN):
        return {}
    attempt = incident.attempts.get(references.attempt or "")
    fixed = {}
    if incident.attempt_named(given) != references.attempt:
        fixed["attemptId"] = attempt.number if attempt else free
    run = given.get("runId", 0) if event["type"] == replay.RUN else 0
    if attempt and is_number(run) and 0 < run <= attempt.runs:
        fixed["runId"] = attempt.runs + 1
    return fixed

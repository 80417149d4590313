"""Replay a journal of any length in bounded memory."""

from __future__ import annotations

import os
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import IO, Self

from golden_hooks.ledger import records, replay
from golden_hooks.ledger.values import Event, Record, incident_number

# Incidents are mostly worked on soon after they open, so few come back once set aside.
LIVE_BYTES = 1024 * 1024
LIVE_RECORDS = 16


class Projection:
    """The records that events lead to. All but the most recently touched wait in a scratch file.

    `earlier` gives an incident's record as it stood before the first event that is applied here.
    """

    def __init__(self, earlier: Callable[[str], Record | None] = lambda _: None) -> None:
        self.highest_incident = 0
        self.promoted: set[str] = set()
        self._earlier = earlier
        self._places: dict[str, tuple[int, int]] = {}
        self._live: OrderedDict[str, tuple[Record, int]] = OrderedDict()
        self._weight = 0
        self._scratch: IO[bytes] | None = None
        self._scratch_size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._scratch:
            self._scratch.close()

    def __contains__(self, incident: str) -> bool:
        return incident in self._places

    def __iter__(self) -> Iterator[str]:
        """The incidents that events have touched, in order of first appearance."""
        return iter(self._places)

    def apply(self, event: Event, size: int) -> None:
        """`size` is the length of the event's line."""
        incident, kind = event["incidentId"], event["type"]
        if kind in replay.OPENING_TYPES:
            self.highest_incident = max(self.highest_incident, incident_number(incident))
            if kind == replay.PROMOTION:
                self.promoted.add(incident)
            record = replay.advance(None, event)
        elif kind in replay.REPLAYED_TYPES:
            record = replay.advance(self._record(incident), event)
        else:
            return
        if record is None:
            return
        self._places.setdefault(incident, (0, 0))
        held = self._live.pop(incident, None)
        self._live[incident] = (record, size + (held[1] if held else 0))
        self._weight += size
        while self._weight > LIVE_BYTES and len(self._live) > LIVE_RECORDS:
            self._set_oldest_aside()

    def draft(self, incident: str) -> bytes:
        """The record of an incident that events have touched, as `records.draft` gives it."""
        if incident in self._live or self._scratch is None:
            return records.draft(replay.summarised(self._live[incident][0]))
        offset, size = self._places[incident]
        self._scratch.seek(offset)
        return self._scratch.read(size)

    def _record(self, incident: str) -> Record | None:
        if held := self._live.get(incident):
            return held[0]
        if incident in self._places:
            return records.load_draft(self.draft(incident))
        return self._earlier(incident)

    def _set_oldest_aside(self) -> None:
        if self._scratch is None:
            import tempfile

            self._scratch = tempfile.TemporaryFile(buffering=1 << 16)  # noqa: SIM115
        incident, (record, weight) = self._live.popitem(last=False)
        self._weight -= weight
        drafted = records.draft(replay.summarised(record))
        if self._scratch.tell() != self._scratch_size:
            self._scratch.seek(0, os.SEEK_END)
        self._scratch.write(drafted)
        self._places[incident] = (self._scratch_size, len(drafted))
        self._scratch_size += len(drafted)

"""Replay a journal of any length in bounded memory."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections import OrderedDict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import IO, Self, cast

from golden_hooks.ledger.format import names, records, replay
from golden_hooks.ledger.format.parsing import Source
from golden_hooks.ledger.format.values import Event, Record, incident_number

# Most events concern recent incidents, so a small cache rarely misses.
LIVE_BYTES = 64 * 1024
LIVE_RECORDS = 16


class Projection:
    """The records derived from events. Only the most recently changed ones stay in memory.

    An older record is written to a scratch file, unless the `stored` ledger has a file with the
    same bytes, from which it can be read again.

    To replay only the end of a journal, pass `earlier`, which returns an incident's record from
    before that part. With `count_only`, only the highest incident number is tracked.
    """

    def __init__(
        self,
        stored: Source | None = None,
        earlier: Callable[[str], Record | None] = lambda _: None,
        *,
        count_only: bool = False,
    ) -> None:
        self.highest_incident = 0
        self.promoted: set[str] = set()
        self._earlier = earlier
        self._stored = stored
        self._count_only = count_only
        self._places: dict[str, tuple[int, int] | None] = {}
        self._live: OrderedDict[str, tuple[Record, int]] = OrderedDict()
        self._weight = 0
        self._reorder = False
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def __contains__(self, incident: str) -> bool:
        return incident in self._places

    def __iter__(self) -> Iterator[str]:
        """The incidents that events have touched, in order of first appearance."""
        return iter(self._places)

    def apply(self, event: Event, size: int) -> None:
        """Apply an event to its record. `size`, the length of its line, estimates memory use."""
        incident, kind = event["incidentId"], event["type"]
        if opens := kind in replay.OPENING_TYPES:
            self.highest_incident = max(self.highest_incident, incident_number(incident))
            if kind == replay.PROMOTION:
                self.promoted.add(incident)
        if self._count_only or kind not in replay.REPLAYED_TYPES:
            return
        before, weight = self._live.get(incident, (None, 0))
        if before is None and not opens:
            before = self._reloaded(incident)
        if (record := replay.advance(before, event)) is None:
            return
        self._places[incident] = (0, 0)
        self._live[incident] = (record, weight + size)
        self._live.move_to_end(incident)
        self._weight += size
        while self._weight > LIVE_BYTES and len(self._live) > LIVE_RECORDS:
            self._set_oldest_aside()

    def draft(self, incident: str) -> bytes:
        """The record of an incident that events have touched, as `records.draft` gives it."""
        if held := self._live.get(incident):
            return records.draft(replay.summarised(held[0]))
        if (place := self._places[incident]) is None:
            return cast(Source, self._stored).read_again(names.record(incident))
        self._scratch.seek(place[0])
        return self._scratch.read(place[1])

    def is_stored(self, incident: str) -> bool:
        """Whether the stored file is already known to be right."""
        return self._places[incident] is None

    def _reloaded(self, incident: str) -> Record | None:
        if incident in self._places:
            return records.load_draft(self.draft(incident))
        return self._earlier(incident)

    def _set_oldest_aside(self) -> None:
        incident, (record, weight) = self._live.popitem(last=False)
        self._weight -= weight
        if self._matches_file(names.record(incident), replay.summarised(record)):
            self._places[incident] = None
        else:
            drafted = records.draft(record)
            self._places[incident] = (self._scratch.seek(0, os.SEEK_END), len(drafted))
            self._scratch.write(drafted)

    def _matches_file(self, name: str, record: Record) -> bool:
        """Try both usual orders of keys, starting with the one that matched last."""
        if not self._stored:
            return False
        for reorder in (self._reorder, not self._reorder):
            drafted = records.draft(records.as_appended(record) if reorder else record)
            if self._stored.holds(name, drafted):
                self._reorder = reorder
                return True
        return False

    @cached_property
    def _scratch(self) -> IO[bytes]:
        return self._cleanup.enter_context(tempfile.TemporaryFile())

"""Credentials that a change would publish, in new events and new evidence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from golden_hooks.ledger.format import names, parsing
from golden_hooks.ledger.format.values import Event
from golden_hooks.ledger.history.committed import CommittedLedger
from golden_hooks.ledger.history.journals import Journals
from golden_hooks.secrets.detection import leaked_kind, leaks_by_line

_OUTPUT_FOLDERS = (f"{names.EVIDENCE}/", f"{names.QUARANTINE}/")


class Leak(NamedTuple):
    file: str
    line: int
    kind: str
    event: str | None = None
    """A digest of the event that stays the same when a merge renumbers it."""


class Exposure:
    """Collects credentials during an audit, except those that an `earlier` ledger holds."""

    def __init__(
        self, ledger: CommittedLedger, earlier: Sequence[CommittedLedger], journals: Journals
    ) -> None:
        self._ledger = ledger
        self._earlier = earlier
        self._journals = journals
        self._suspects: dict[int, tuple[str, str]] = {}

    def scan(self, line: int, event: Event) -> None:
        if kind := leaked_kind(event["payload"]):
            self._suspects[line] = (event["eventId"], kind)

    def scan_if_new(self, line: int, event: Event) -> None:
        if self._journal_is_new and event["chainHash"] not in self._committed:
            self.scan(line, event)

    def leaks(self, touched: Iterable[str]) -> Iterator[Leak]:
        for line, (event_id, kind) in sorted(self._suspects.items()):
            if not self.was_only_renumbered(event_id):
                content = self._journals.contents(self._ledger.journal).get(event_id)
                yield Leak(names.JOURNAL, line, kind, content and content.identity)
        outputs = sorted(filter(self._is_new_output, touched))
        contents = self._ledger.contents(outputs, parsing.SIZE_LIMIT)
        for name, data in zip(outputs, contents, strict=True):
            if isinstance(data, bytes):
                yield from (Leak(name, line, kind) for line, kind in leaks_by_line(data))

    @cached_property
    def _journal_is_new(self) -> bool:
        return all(old.journal != self._ledger.journal for old in self._earlier)

    @cached_property
    def _committed(self) -> set[str]:
        links = self._journals.links
        return {link.chain_hash for old in self._earlier for link in links(old.journal)}

    @cached_property
    def _committed_ids(self) -> set[str]:
        links = self._journals.links
        return {link.event_id for old in self._earlier for link in links(old.journal)}

    def was_only_renumbered(self, event_id: str) -> bool:
        if event_id not in self._committed_ids:
            return False
        content = self._journals.contents(self._ledger.journal)[event_id]
        return any(self._journals.holds(old.journal, event_id, content) for old in self._earlier)

    def _is_new_output(self, name: str) -> bool:
        entry = self._ledger.entry(name) if name.startswith(_OUTPUT_FOLDERS) else None
        return entry is not None and all(old.entry(name) != entry for old in self._earlier)

"""Read a ledger on disk without the lock, and without changing it."""

from __future__ import annotations

import os
from collections.abc import Iterator

from golden_hooks.ledger import events, names, parsing
from golden_hooks.ledger.audit import Audit, Observer, audit
from golden_hooks.ledger.events import Head
from golden_hooks.ledger.faults import LedgerError
from golden_hooks.ledger.folder import LedgerFolder
from golden_hooks.ledger.marks import Cursor, Mark, seek_past
from golden_hooks.ledger.values import Event

_ATTEMPTS = 3


class StaleMarkError(LedgerError):
    """The journal no longer has the marked event: read it again from `Mark()`."""


def audit_folder(folder: LedgerFolder, observe: Observer | None = None) -> Audit:
    """An absent ledger is trusted, with no events."""
    for _ in range(_ATTEMPTS):
        size = _journal_size(folder)
        verdict = audit(folder, observe)
        # An append between reading the journal and reading the records looks like drift.
        if verdict.trusted or size == _journal_size(folder):
            break
    return verdict


def events_after(folder: LedgerFolder, mark: Mark) -> Iterator[tuple[Event, Mark]]:
    """Each event past `mark` with its own mark, for an index to keep up. Nothing is verified."""
    try:
        stream = folder.open_journal()
    except parsing.UnreadableError as error:
        raise LedgerError(f"{folder.path(names.JOURNAL)} {error}", "restore it") from error
    with stream:
        if not seek_past(stream, mark):
            raise StaleMarkError("the journal has been rewritten")
        cursor = Cursor(stream, mark)
        for _, event in events.readable_events(cursor):
            yield event, cursor.mark(Head.of(event))


def _journal_size(folder: LedgerFolder) -> int:
    return os.lstat(folder.path(names.JOURNAL)).st_size if folder.has(names.JOURNAL) else 0

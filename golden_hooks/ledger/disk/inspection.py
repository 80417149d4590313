"""Audit a ledger on disk without taking the lock or changing anything."""

from __future__ import annotations

import os

from golden_hooks.ledger.audit.full import Audit, EventObserver, audit
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.format import names

_ATTEMPTS = 3


def audit_folder(folder: LedgerFolder, observe: EventObserver | None = None) -> Audit:
    """Audit, and retry if a writer interfered. An absent ledger passes, with no events."""
    for _ in range(_ATTEMPTS):
        size = _journal_size(folder)
        verdict = audit(folder, observe)
        # An append between reading the journal and reading the records looks like drift.
        if verdict.trusted or size == _journal_size(folder):
            break
    return verdict


def _journal_size(folder: LedgerFolder) -> int:
    return os.lstat(folder.path(names.JOURNAL)).st_size if folder.has(names.JOURNAL) else 0

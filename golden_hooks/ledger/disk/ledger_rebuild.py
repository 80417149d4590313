"""Derive a ledger's records and checkpoint from its journal again."""

from __future__ import annotations

from golden_hooks.ledger.disk import rebuild
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.lock import locked


def rebuild_ledger(folder: LedgerFolder) -> rebuild.Repairs:
    """No event is changed. A torn last line and records of no incident go to quarantine."""
    folder.require_existing()
    with locked(folder):
        return rebuild.rebuild(folder, "cannot rebuild", new_checkpoint=True)

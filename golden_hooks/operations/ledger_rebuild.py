"""Derive a ledger's records and checkpoint from its journal again."""

from __future__ import annotations

from golden_hooks.ledger import upkeep
from golden_hooks.ledger.folder import LedgerFolder
from golden_hooks.ledger.lock import locked


def rebuild_ledger(folder: LedgerFolder) -> upkeep.Repairs:
    """No event is changed. A torn last line and records of no incident go to quarantine."""
    folder.require_existing()
    with locked(folder):
        return upkeep.rebuild(folder, "cannot rebuild", new_checkpoint=True)

"""Derive a ledger's records and checkpoint from its journal again."""

from __future__ import annotations

from golden_hooks.ledger.disk.rebuild import rebuild_ledger

__all__ = ["rebuild_ledger"]

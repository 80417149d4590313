"""Rebuild a ledger's derived files. The journal and the evidence are never changed."""

from __future__ import annotations

from golden_hooks.common.text import counted
from golden_hooks.ledger.disk import lock, rebuild
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.inspection import audit_folder
from golden_hooks.ledger.format import names
from golden_hooks.rewind import index
from golden_hooks.rewind.doctor import is_replayable, leftovers


def repair(folder: LedgerFolder, *, dry_run: bool) -> list[str]:
    """Repair the ledger, and return the actions taken, or planned in a dry run."""
    holder, verdict, files = lock.holder(folder), audit_folder(folder), leftovers(folder)
    steps = ["remove the lock of a process that has ended"] if holder and holder.is_stale else []
    if files:
        steps.append(f"remove {counted(len(files), 'temporary file')}")
    # A checkpoint that is missing or contradicts the journal may be the only sign of a loss.
    derive = is_replayable(verdict) and bool(verdict.lagging or verdict.faults_in(names.RECORDS))
    if derive:
        steps.append("derive the records, the checkpoint and the index from the journal")
    if steps and not dry_run:
        with lock.locked(folder):  # Acquiring the lock removes a stale one.
            for name in files:
                folder.remove(name)
            if derive:
                folder.remove(index.FILE)
                rebuild.rebuild(folder, "cannot repair")
    return steps

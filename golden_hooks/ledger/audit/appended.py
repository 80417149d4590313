"""The fast audit of an append: hash the committed bytes, and check only the new events.

It never reports a fault. If anything is wrong or uncertain, the caller runs the full audit.
"""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator

from golden_hooks.ledger.audit import checkpoint, full
from golden_hooks.ledger.audit.chain import Chain
from golden_hooks.ledger.audit.checkpoint import Checkpoint
from golden_hooks.ledger.format import events, names, parsing, records
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.projection import Projection
from golden_hooks.ledger.format.values import Record
from golden_hooks.ledger.history.committed import CommittedLedger


def audit_append(
    old: CommittedLedger,
    new: CommittedLedger,
    touched: Collection[str],
    observe: full.EventObserver,
) -> full.Audit | None:
    """Audit the new events and the `touched` files; None if the full audit is needed."""
    if not (old.journal and new.journal) or (new.has_records and not old.has_records):
        return None
    committed, claim = full.stored_checkpoint(old), full.stored_checkpoint(new)
    if not _can_build_on(committed, claim):
        return None

    def earlier(incident: str) -> Record | None:
        entry = old.entry(names.record(incident)) if new.has_records else None
        if entry is None or not entry.is_file:
            return None
        return records.read_record(old.repo.objects.read(entry.oid))

    with new.open_journal() as stream, Projection(earlier=earlier) as projection:
        lines = parsing.lines(stream)
        chain = _skip_committed(lines, old, old.journal)
        if chain is None or chain.head != committed.head:
            return None
        scan = full.JournalPass(claim, chain, projection)
        scan.read(lines, observe)
        due = {names.record(incident) for incident in projection}
        changed = set(filter(names.is_record, touched))
        if new.has_records and not (changed <= due and all(map(new.has, due))):
            return None
        evidence = [name for name in touched if names.is_evidence(name) and new.has(name)]
        verdict = scan.verdict(new, sorted(due) if new.has_records else [], evidence)
    return verdict if verdict.trusted and not verdict.lagging else None


def _can_build_on(committed: Checkpoint, claim: Checkpoint) -> bool:
    """Whether the new checkpoint's `highestIncidentId` can be checked without old events."""
    if claim.fields.get(checkpoint.HIGHEST) is None:
        return True
    # The skipped events are not parsed, so their highest incident comes from the old checkpoint.
    return (
        0 < checkpoint.claimed_highest(committed.fields) <= checkpoint.claimed_highest(claim.fields)
    )


def _skip_committed(lines: Iterator[bytes], old: CommittedLedger, blob: str) -> Chain | None:
    """Skip the old journal's bytes, and return a chain that continues from its last event."""
    remaining = old.repo.objects.sizes([blob])[0]
    if not remaining:
        return None
    digest = hashlib.new(old.repo.object_format, b"blob %d\0" % remaining)
    ids: list[str] = []
    chain_hash, count = "", 0
    for line in lines:
        count += 1
        digest.update(line)
        if skimmed := events.skim(line):
            ids.append(skimmed[0])
            chain_hash = skimmed[1]
        elif not parsing.is_blank(line):
            return None
        remaining -= len(line)
        if remaining <= 0:
            break
    if not ids or remaining or digest.hexdigest() != blob:
        return None
    return Chain(Head(len(ids), ids[-1], chain_hash), count, ids)

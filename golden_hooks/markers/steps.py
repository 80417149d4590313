"""Describe the change of one file as a step that a marker can record."""

from __future__ import annotations

import hashlib

from golden_hooks import layout
from golden_hooks.diff.delta import Delta
from golden_hooks.git.rawdiff import PathChange
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.markers.entries import parse_entries, rewritten_entries
from golden_hooks.markers.marker import Step

PLAIN_MODE = "100644"


def delta_of(snapshot: Snapshot, change: PathChange) -> Delta:
    old, new = (entry and snapshot.content(entry) for entry in change)
    return Delta(old, new)


def edit_digests(delta: Delta) -> tuple[str, ...]:
    """One digest for each hunk: the same edit has the same digest wherever the file has moved."""
    if delta.is_binary:
        return ()
    return tuple(
        hashlib.sha256(
            b"".join([b"-" + line for line in delta.removed(hunk)])
            + b"".join([b"+" + line for line in delta.added(hunk)])
        ).hexdigest()
        for hunk in delta.hunks
    )


def step_for(snapshot: Snapshot, path: str, change: PathChange) -> Step:
    old, new = change
    mode = new.mode if new and new.mode != (old.mode if old else PLAIN_MODE) else None
    step = Step(path, old and old.oid, new and new.oid, mode=mode)
    if layout.is_journal(path):  # Too large to diff, and bound by its length instead.
        return step._replace(size=new and snapshot.repo.objects.sizes([new.oid])[0])
    delta = delta_of(snapshot, change)
    before, after = parse_entries(path, delta.old), parse_entries(path, delta.new)
    entries = rewritten_entries(before, after) if before and after else {}
    return step._replace(edits=edit_digests(delta), entries=entries)

"""Choose the diff that tells a reviewer what a rewrite really did."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from golden_hooks import layout
from golden_hooks.diff.delta import Delta, Hunk
from golden_hooks.git.change import Change
from golden_hooks.markers.entries import Located, locate_entries
from golden_hooks.markers.guard import Guard

_PAIR_LIMIT = 2500


class EntryDelta(Delta):
    """Only the entries that were rewritten or removed: new ones would bury them."""

    def __init__(self, delta: Delta, before: dict[str, Located], after: dict[str, Located]) -> None:
        super().__init__(delta.old, delta.new)
        self._before, self._after = before, after
        self.new_entries = len(after.keys() - before.keys())

    @cached_property
    def names(self) -> list[str]:
        digests = {name: entry.digest for name, entry in self._after.items()}
        return [name for name, entry in self._before.items() if digests.get(name) != entry.digest]

    @cached_property
    def hunks(self) -> list[Hunk]:
        hunks: list[Hunk] = []
        rewritten = set(self.names)
        place = 0
        for name, old in self._before.items():
            new = self._after.get(name) or Located(place, place, "")
            place = new.end
            if name in rewritten:
                was, now = self.old_lines[old.start : old.end], self.new_lines[new.start : new.end]
                shifts = (old.start, old.start, new.start, new.start)
                hunks += [
                    Hunk(*(line + shift for line, shift in zip(hunk, shifts, strict=True)))
                    for hunk in Delta(b"".join(was), b"".join(now)).hunks
                ]
        return hunks


def by_entry(path: str, delta: Delta) -> EntryDelta | None:
    before, after = locate_entries(path, delta.old), locate_entries(path, delta.new)
    found = EntryDelta(delta, before, after) if before and after else None
    return found if found and found.hunks else None


def likely_successors(change: Change, guard: Guard, deleted: Sequence[str]) -> dict[str, str]:
    """For each deleted file, a new one that looks like it: a rename must not hide an edit."""
    gone = {entry.old for entry in change.paths.values() if entry.new is None}
    added = [
        path
        for path, (old, new) in change.paths.items()
        if old is None and new not in gone and guard.covers_afterwards(path)
    ]
    if not 0 < len(deleted) * len(added) <= _PAIR_LIMIT:
        return {}
    lines = {path: set((change.before.read(path) or b"").splitlines()) for path in deleted}
    lines |= {path: set((change.after.read(path) or b"").splitlines()) for path in added}
    pairs = [(old, new) for old in deleted for new in added if _role(old) == _role(new)]
    ranked = sorted(pairs, key=lambda pair: -_likeness(lines[pair[0]], lines[pair[1]]))
    rivals = Counter(path for pair in pairs for path in pair)
    found: dict[str, str] = {}
    for old, new in ranked:
        alone = rivals[old] == rivals[new] == 1
        free = old not in found and new not in found.values()
        if free and (alone or _likeness(lines[old], lines[new]) >= 0.5):
            found[old] = new
    return found


def _role(path: str) -> str:
    file = layout.baseline_file(path)
    return file.inner if file else posixpath.splitext(path)[1]


def _likeness(one: set[bytes], other: set[bytes]) -> float:
    return len(one & other) / max(len(one), len(other), 1)

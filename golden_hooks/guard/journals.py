"""Markers on a ledger's files. A journal goes on growing after its rewrite was approved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from golden_hooks.git.change import Change
from golden_hooks.guard.model import Route, Step
from golden_hooks.guard.routes import shortest_route


class LedgerFile:
    """What the markers of a change approve in one journal or evidence file."""

    def __init__(self, change: Change, path: str, steps: Sequence[Step]) -> None:
        self._change = change
        self._steps = [step for step in steps if step.address.path == path]
        old, new = self._change.before.entry(path), self._change.after.entry(path)
        self._old, self._new = old and old.oid, new and new.oid
        self._opens = cache(self._is_opening)
        self._lines = cache(self._count_lines)

    def rewrite_route(self, lost: str | None) -> Route | None:
        """The steps that lead from the old journal to the new, with appends between them.

        If a merge lost another parent's events, they start at that parent's journal instead.
        """

        def moves(oid: str | None) -> Iterator[tuple[Step, str | None]]:
            return ((step, step.new) for step in self._steps if self._opens(oid, step.old))

        def arrived(oid: str | None) -> bool:
            if oid is None:  # A new ledger may be begun in a commit after the approved deletion.
                return self._new is None or self._change.kind == "range"
            return self._opens(oid, self._new)

        return shortest_route(lost or self._old, moves, arrived)

    def line_route(self, line: int | None, event: str | None) -> Route | None:
        """The step that approved this event, or a version which already held this line."""
        for step in self._steps:
            if event in step.events:
                return (step,)
            if not (step.new and self._opens(step.new, self._new)):
                continue
            if step.new == self._new or (line and line <= self._lines(step.new)):
                return (step,)
        return None

    def _is_opening(self, oid: str | None, whole: str | None) -> bool:
        if oid is None or oid == whole:
            return True
        objects = self._change.repo.objects
        size = self._size(oid)
        if whole is None or size is None or objects.sizes([whole]) == [None]:
            return False
        return objects.blob_id(size, objects.opening(whole, size)) == oid

    def _size(self, oid: str) -> int | None:
        # After a squash the blob is gone, and only the marker remembers its length.
        recorded = (step.size for step in self._steps if step.new == oid and step.size)
        return next(recorded, None) or self._change.repo.objects.sizes([oid])[0]

    def _count_lines(self, oid: str) -> int:
        chunks = self._change.repo.objects.opening(self._new or oid, self._size(oid) or 0)
        return sum(chunk.count(b"\n") for chunk in chunks)

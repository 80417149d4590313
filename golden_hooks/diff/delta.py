"""The difference between two byte strings, as hunks of lines."""

from __future__ import annotations

import io
import re
from functools import cached_property
from typing import Literal, NamedTuple

_HUNK_HEADER = rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@"


class Hunk(NamedTuple):
    """Old lines [old_start, old_end) became new lines [new_start, new_end), counted from 0."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


class Delta:
    """Two versions of a file; None where it does not exist. Hunks are computed on first use."""

    def __init__(
        self,
        old: bytes | None,
        new: bytes | None,
        *,
        explained: bool = False,
        starts: tuple[int, int] = (1, 1),
    ) -> None:
        self.starts = starts
        """The line at which the old and the new side begin, if they are parts of a file."""
        self.old = old
        self.new = new
        self.explained = explained
        """The message beside it names an invisible difference, so the diff does not repeat that."""

    @cached_property
    def old_lines(self) -> list[bytes]:
        return split_lines(self.old or b"")

    @cached_property
    def new_lines(self) -> list[bytes]:
        return split_lines(self.new or b"")

    @cached_property
    def is_binary(self) -> bool:
        """Git's own test: a NUL byte near the start."""
        return any(b"\0" in (side or b"")[:8000] for side in (self.old, self.new))

    @property
    def differs_only_in_white_space(self) -> bool:
        if self.old is None or self.new is None or self.old == self.new:
            return False
        return self.old.translate(None, b" \t\r\n") == self.new.translate(None, b" \t\r\n")

    @cached_property
    def hunks(self) -> list[Hunk]:
        """Myers, no context, no indent heuristic. Markers store digests of exactly these."""
        old, new = self.old or b"", self.new or b""
        if old == new:
            return []
        if not old or not new:
            return [Hunk(0, len(self.old_lines), 0, len(self.new_lines))]
        import pygit2

        # The patch keeps no reference to its inputs, so `old` and `new` must outlive it.
        patch = pygit2.Patch.create_from(
            old, new, flag=pygit2.enums.DiffOption.FORCE_TEXT, context_lines=0
        )
        # Reading the headers is many times faster than walking pygit2's hunk objects.
        return [
            Hunk(*_span(old_at, old_count), *_span(new_at, new_count))
            for old_at, old_count, new_at, new_count in re.findall(_HUNK_HEADER, patch.data)
        ]

    def removed(self, hunk: Hunk) -> list[bytes]:
        return self.old_lines[hunk.old_start : hunk.old_end]

    def added(self, hunk: Hunk) -> list[bytes]:
        return self.new_lines[hunk.new_start : hunk.new_end]

    def first_lines(self, side: Literal["old", "new"]) -> tuple[int, int] | tuple[None, None]:
        """The first and last line, from 1, of the first difference on one side."""
        if (self.old if side == "old" else self.new) is None or self.is_binary or not self.hunks:
            return None, None
        hunk = self.hunks[0]
        start, end = hunk[:2] if side == "old" else hunk[2:]
        last = max(len(self.old_lines if side == "old" else self.new_lines), 1)
        line, above = min(start + 1, last), self.starts[side == "new"] - 1
        return line + above, max(end, line) + above


def split_lines(data: bytes) -> list[bytes]:
    """Lines with their ends. Only LF ends one, as in git."""
    return io.BytesIO(data).readlines()


def _span(start: bytes, count: bytes) -> tuple[int, int]:
    length = int(count or 1)
    first = int(start) - 1 if length else int(start)
    return first, first + length

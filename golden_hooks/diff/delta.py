"""The line diff of two byte strings, computed by pygit2."""

from __future__ import annotations

import io
import marshal
import re
import weakref
from _thread import RLock
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, repeat
from operator import add, itemgetter, sub
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from golden_hooks.diff.invisible import same_but_for_white_space

EXACT_LIMIT = 8 * 2**20
"""Texts of up to this many bytes are always diffed in full.

Markers store hashes of the hunks of such texts, so those hunks must never change.
"""
_LARGE_DIFFERENCE = 20_000
_WINDOW = 2000
_HUNK_HEADER = rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@"
if TYPE_CHECKING:
    from golden_hooks.diff.spill import Spilled

_SMALL = 2048
_RESIDENT_BYTES = 4 * 2**20
_RESIDENT_DELTAS = 3


class Hunk(NamedTuple):
    """Old lines [old_start, old_end) became new lines [new_start, new_end), counted from 0."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def myers(old: bytes, new: bytes) -> list[Hunk]:
    """The hunks that git's Myers diff gives, with no context and no indent heuristic."""
    at = _sole_replaced_line(old, new)
    return _pygit2_hunks(old, new) if at is None else [Hunk(at, at + 1, at, at + 1)]


def _sole_replaced_line(old: bytes, new: bytes) -> int | None:
    """The index of the only line that differs, if there is one.

    That is the most common edit, and importing pygit2 would be a third of the hook's time.
    """
    if old.count(b"\n") != new.count(b"\n") or old.endswith(b"\n") != new.endswith(b"\n"):
        return None
    pairs = enumerate(zip(io.BytesIO(old), io.BytesIO(new), strict=False))
    differing = list(islice((at for at, (was, now) in pairs if was != now), 2))
    return differing[0] if len(differing) == 1 else None


def _pygit2_hunks(old: bytes, new: bytes) -> list[Hunk]:
    import pygit2

    # The patch keeps no reference to its inputs, so `old` and `new` must outlive it.
    patch = pygit2.Patch.create_from(
        old, new, flag=pygit2.enums.DiffOption.FORCE_TEXT, context_lines=0
    )
    # Reading the headers is many times faster than walking pygit2's hunk objects.
    headers = re.findall(_HUNK_HEADER, patch.data)
    # Column by column, as calls for each hunk would take longer than the diff itself.
    old_at, old_count, new_at, new_count = (list(map(itemgetter(n), headers)) for n in range(4))
    bounds = zip(*_spans(old_at, old_count), *_spans(new_at, new_count), strict=True)
    return list(map(tuple.__new__, repeat(Hunk), bounds))


def _spans(starts: list[bytes], counts: list[bytes]) -> tuple[list[int], list[int]]:
    """Turn one side of the hunk headers into starts and ends, counted from 0.

    A header counts from 1, except that for an empty span it names the line before.
    """
    lengths = [int(count) if count else 1 for count in counts]
    firsts = list(map(sub, map(int, starts), map(bool, lengths)))
    return firsts, list(map(add, firsts, lengths))


def differing_lines(hunks: Sequence[Hunk]) -> int:
    """Count the lines that differ. A line and its replacement count as one."""
    return sum([b - a if b - a > d - c else d - c for a, b, c, d in hunks])


def rough_hunks(old: list[bytes], new: list[bytes]) -> list[Hunk] | None:
    """A quick, partial diff of two texts that differ in very many lines; None for other texts.

    The first hunks are exact, and the last one covers all the rest.
    """
    before, after = Counter(old), Counter(new)
    surplus = sum(count - min(count, after.get(line, 0)) for line, count in before.items())
    if max(surplus, surplus + len(new) - len(old)) <= _LARGE_DIFFERENCE:
        return None
    pairs = enumerate(zip(old, new, strict=False))
    start = next((at for at, (was, now) in pairs if was != now), min(len(old), len(new)))
    window = (b"".join(side[start : start + _WINDOW]) for side in (old, new))
    # The last hunk of a window may be an artefact of where that ends.
    *first, last = (Hunk(*(start + at for at in hunk)) for hunk in myers(*window))
    return [*first, Hunk(last.old_start, len(old), last.new_start, len(new))]


class Delta:
    """The old and the new version of a file, either of which is None if it does not exist.

    Hunks are computed on first use. Only the most recently loaded deltas stay in memory. The others
    move to a temporary file and are read back on use, so that a report needs memory for its largest
    files and not for all of them.
    """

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
        self.explained = explained
        """Whether the message already names an invisible difference, so the diff need not."""
        self.sizes = (None if old is None else len(old), None if new is None else len(new))
        """The size of each side in bytes. Unlike `old` and `new`, these always stay in memory."""
        self.is_same = old == new
        self.is_binary = b"\0" in (old or b"")[:8000] or b"\0" in (new or b"")[:8000]
        """Git's own test: a NUL byte near the start."""
        self._is_rough = False
        self._spilled: dict[str, Spilled] = {}
        self._weight = len(old or b"") + len(new or b"")
        vars(self).update(old=old, new=new)
        _residents.admit(self)

    @cached_property
    def old(self) -> bytes | None:
        return self._read_back("old")

    @cached_property
    def new(self) -> bytes | None:
        return self._read_back("new")

    @cached_property
    def old_lines(self) -> list[bytes]:
        return split_lines(self.old or b"")

    @cached_property
    def new_lines(self) -> list[bytes]:
        return split_lines(self.new or b"")

    @cached_property
    def differs_only_in_white_space(self) -> bool:
        if self.old is None or self.new is None or self.is_same:
            return False
        return same_but_for_white_space(self.old, self.new)

    @cached_property
    def hunks(self) -> list[Hunk]:
        """The hunks of `myers`. Markers store hashes of exactly these."""
        if "hunks" in self._spilled:
            return list(map(Hunk._make, marshal.loads(self._read_back("hunks") or b"")))
        old, new = self.old or b"", self.new or b""
        if old == new:
            return []
        if not old or not new:
            return [Hunk(0, len(self.old_lines), 0, len(self.new_lines))]
        if max(len(old), len(new)) <= EXACT_LIMIT:
            return myers(old, new)
        rough = rough_hunks(self.old_lines, self.new_lines)
        self._is_rough = rough is not None
        return rough or myers(old, new)

    @cached_property
    def length(self) -> int:
        """How many lines differ."""
        return differing_lines(self.hunks)

    @cached_property
    def all_removed(self) -> bytes:
        old = self.old_lines
        return b"".join([line for a, b, _, _ in self.hunks for line in old[a:b]])

    @cached_property
    def all_added(self) -> bytes:
        new = self.new_lines
        return b"".join([line for _, _, c, d in self.hunks for line in new[c:d]])

    @property
    def is_rough(self) -> bool:
        """Whether it was too large to diff in full, so that its last hunk covers all the rest."""
        is_large = max(size or 0 for size in self.sizes) > EXACT_LIMIT
        return is_large and bool(self.hunks) and self._is_rough

    def removed(self, hunk: Hunk) -> list[bytes]:
        return self.old_lines[hunk.old_start : hunk.old_end]

    def added(self, hunk: Hunk) -> list[bytes]:
        return self.new_lines[hunk.new_start : hunk.new_end]

    def first_lines(self, side: Literal["old", "new"]) -> tuple[int, int] | tuple[None, None]:
        """The first and last line of the first hunk on one side, counted from 1."""
        if (self.old if side == "old" else self.new) is None or self.is_binary or not self.hunks:
            return None, None
        hunk = self.hunks[0]
        start, end = hunk[:2] if side == "old" else hunk[2:]
        last = max(len(self.old_lines if side == "old" else self.new_lines), 1)
        line, above = min(start + 1, last), self.starts[side == "new"] - 1
        return line + above, max(end, line) + above

    def __reduce__(self) -> tuple[Any, ...]:
        return Delta, (self.old, self.new), {"explained": self.explained, "starts": self.starts}

    def _read_back(self, name: str) -> bytes | None:
        _residents.admit(self)
        return self._spilled[name].read() if name in self._spilled else None

    def _leave_memory(self) -> None:
        from golden_hooks.diff.spill import spill

        held = vars(self)
        try:
            for name in ("old", "new", "hunks"):
                if (value := held.get(name)) is not None and name not in self._spilled:
                    data = marshal.dumps(list(map(tuple, value))) if name == "hunks" else value
                    self._spilled[name] = spill(data)
        except OSError:
            return  # With no room on disk, it stays in memory.
        for name in ("old", "new", "hunks", "old_lines", "new_lines", "all_removed", "all_added"):
            held.pop(name, None)


class _Residents:
    """Tracks the large deltas that are in memory, and moves the oldest to disk."""

    def __init__(self) -> None:
        self._weights: dict[weakref.ref[Delta], int] = {}
        self._total = 0
        self._lock = RLock()

    def admit(self, delta: Delta) -> None:
        if delta._weight <= _SMALL:
            return
        with self._lock:
            self._total += delta._weight - self._weights.pop(key := weakref.ref(delta), 0)
            self._weights[key] = delta._weight
            while self._total > _RESIDENT_BYTES and len(self._weights) > _RESIDENT_DELTAS:
                self._total -= self._weights.pop(oldest := next(iter(self._weights)))
                if leaving := oldest():
                    leaving._leave_memory()


_residents = _Residents()


def split_lines(data: bytes) -> list[bytes]:
    """Split into lines, keeping their ends. Only LF ends a line, as in git."""
    return io.BytesIO(data).readlines()


def with_last_lines_ended(
    old: bytes | None, new: bytes | None
) -> tuple[bytes | None, bytes | None]:
    """The two texts to show, so that lines added or removed at the end leave their neighbour alone.

    If neither text ends in a newline, the last line of one may stand within the other, where it
    has one. A diff would show it as changed, so both texts are then given a final newline.
    """
    if not (old and new) or old.endswith(b"\n") or new.endswith(b"\n"):
        return old, new
    lasts = [side.rpartition(b"\n")[2] for side in (old, new)]
    pairs = zip(lasts, (new, old), strict=True)
    is_inner = any(b"\n%b\n" % last in b"\n" + other for last, other in pairs)
    is_text = is_inner and not (b"\0" in old or b"\0" in new)
    return (old + b"\n", new + b"\n") if is_text else (old, new)

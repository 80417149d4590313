"""Recognise an approved edit after the text around it has changed.

A text's *sum* adds up a hash of each pair of neighbouring lines, and an edit's sum is the
difference that it makes to that. Git merges two edits cleanly only if an unchanged line stands
between them, so they share no pair. A rebase therefore keeps an edit's sum, and the sums of
several edits add up to that of their result.

A sum does not say where its lines stand, or in which order. So an edit is recognised only if it
fits one place in the text, and if no other order of its lines has the same sum.

Markers store sums and hunk hashes: never change how they are computed.
"""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from golden_hooks.diff.delta import Delta, split_lines
from golden_hooks.git import lfs
from golden_hooks.guard.model import PLAIN_MODE, Edit, Step, Value

MODULUS = 1 << 128
TEXT_LIMIT = 8 * 1024 * 1024
"""A larger value, like a binary one, is approved only as a whole."""

_EDGE = b""
"""Stands before the first line and after the last. No real line is empty."""
_OPEN_EDGE = b"\\"
"""Stands after a last line that has no newline."""


class ContextHunk(NamedTuple):
    """A run of changed lines, with the unchanged line before and after it."""

    old: tuple[bytes, ...]
    new: tuple[bytes, ...]

    @property
    def sum(self) -> int:
        return _sum_of_lines(self.new) - _sum_of_lines(self.old)

    @property
    def hash(self) -> str:
        lines = (b"%d %b" % (len(line), line) for line in (*self.old, *self.new))
        return hashlib.sha256(b"%d %b" % (len(self.old), b"".join(lines))).hexdigest()[:16]


def edit_between(old: Value, new: Value | None) -> Edit | None:
    """The edit from one value to the next; None if it could stand elsewhere too, or is not text."""
    if new is None:
        content = old.content()
        if not _is_text(content):
            return None
        return Edit(-(_sum_of_lines(_edged(content)) + _sum_of_mode(old)) % MODULUS)
    hunks = hunks_between(old, new)
    if hunks is None or not _fit_one_place(old, hunks):
        return None
    return edit_of(hunks, _sum_of_mode(new) - _sum_of_mode(old))


def edit_of(hunks: Sequence[ContextHunk], extra: int = 0) -> Edit:
    total = sum(hunk.sum for hunk in hunks) + extra
    return Edit(total % MODULUS, tuple(hunk.hash for hunk in hunks))


def sum_of_steps(steps: Iterable[Step]) -> int:
    return sum(step.edit.sum for step in steps if step.edit) % MODULUS


def add_up(old: Value, new: Value | None, steps: Sequence[Step]) -> bool:
    """Whether the edits of all these steps, together, can only be the change from old to new."""
    edits = [step.edit for step in steps if step.edit]
    net = edit_between(old, new) if edits else None
    if net is None or net.sum != sum_of_steps(steps):
        return False
    if new and edits[1:] and _repeats_unseen(hunks_between(old, new) or (), edits):
        return False
    recorded = {hunk for edit in edits for hunk in edit.hunks}
    if new is None or recorded.issuperset(net.hunks):
        return True
    # Overlapping edits leave hunks that no step recorded. Only the sum vouches for those.
    unrecorded = [hunk for hunk in hunks_between(old, new) or () if hunk.hash not in recorded]
    return not (_cancel_out(unrecorded) or _can_be_reordered(unrecorded))


def hunks_between(old: Value, new: Value) -> list[ContextHunk] | None:
    """None unless both values are text."""
    before, after = old.content(), new.content()
    if not (_is_text(before) and _is_text(after)):
        return None
    old_lines, new_lines = _edged(before), _edged(after)
    return [
        ContextHunk(old_lines[old_start : old_end + 2], new_lines[new_start : new_end + 2])
        for old_start, old_end, new_start, new_end in Delta(before, after).hunks
    ]


def _fit_one_place(old: Value, hunks: Sequence[ContextHunk]) -> bool:
    """Whether the old text has no other place that one of the hunks could be meant for."""
    in_text = Counter(pairwise(_edged(old.content())))
    for hunk, repeats in Counter(hunks).items():
        # It needs a pair of lines that stands only where this hunk, or a repeat of it, is made.
        own = Counter(pairwise(hunk.old))
        if not any(in_text[pair] == own[pair] * repeats for pair in own):
            return False
        # If its result stands in the text already, that may be the place that was approved.
        adds_lines = len(hunk.new) > 2
        if adds_lines and all(pair in in_text for pair in pairwise(hunk.new)):
            return False
    return True


def _repeats_unseen(hunks: Sequence[ContextHunk], edits: Sequence[Edit]) -> bool:
    """Whether one edit is made in several places that no single approval showed together.

    Two people, or two links, may approve the same edit of one row. Their sums then add up to
    editing two such rows.
    """
    places: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for hunk in hunks:
        places[hunk.sum][hunk.hash] += 1
    shown = [Counter(edit.hunks) for edit in edits]
    return any(made.total() > 1 and all(made - own for own in shown) for made in places.values())


def _cancel_out(hunks: Sequence[ContextHunk]) -> bool:
    """Whether a pair of lines is both removed and added, as in a swap. The sum cannot see that."""
    removed = {pair for hunk in hunks for pair in pairwise(hunk.old)}
    return any(pair in removed for hunk in hunks for pair in pairwise(hunk.new))


def _can_be_reordered(hunks: Sequence[ContextHunk]) -> bool:
    """Whether two different runs of new lines stand between the same two lines.

    Take `plan, 5, seats` in one place and `plan, 7, seats` in another. Swapping the 5 and the 7
    keeps every pair of lines, and so the sum.
    """
    following, preceding = defaultdict(set), defaultdict(set)
    for hunk in hunks:
        for line, next_line in pairwise(hunk.new):
            following[line].add(next_line)
            preceding[next_line].add(line)
    for hunk in hunks:
        has_branched = False
        for line, next_line in pairwise(hunk.new):
            has_branched = has_branched or len(following[line]) > 1
            if has_branched and len(preceding[next_line]) > 1:
                return True
    return False


def _is_text(content: bytes) -> bool:
    is_binary = b"\0" in content[:8000]
    return len(content) <= TEXT_LIMIT and not is_binary and not lfs.is_pointer(content)


def _edged(content: bytes) -> tuple[bytes, ...]:
    """The lines between two edges. The last one gets a newline, so it hashes like any other."""
    lines = split_lines(content)
    if lines and not lines[-1].endswith(b"\n"):
        return (_EDGE, *lines[:-1], lines[-1] + b"\n", _OPEN_EDGE)
    return (_EDGE, *lines, _EDGE)


def _sum_of_lines(lines: Sequence[bytes]) -> int:
    return sum(_digest(b"%d %b%b" % (len(one), one, other)) for one, other in pairwise(lines))


def _sum_of_mode(value: Value) -> int:
    return 0 if value.mode == PLAIN_MODE else _digest(b"mode " + value.mode.encode())


def _digest(data: bytes) -> int:
    return int.from_bytes(hashlib.sha256(data).digest()[:16])

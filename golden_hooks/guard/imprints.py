"""Recognise an approved edit after the text around it has moved on.

A value's weight is the sum of a digest of each pair of neighbouring lines. An edit's weight is
the difference that it makes to that sum. Git merges two edits cleanly only if an unchanged line
stands between them, so they share no pair. Hence a rebase keeps an edit's weight, and the weights
of several edits add up to that of their result, even if they overlap or git aligns them otherwise.
"""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from golden_hooks.diff.delta import Delta, split_lines
from golden_hooks.git import lfs
from golden_hooks.guard.model import PLAIN_MODE, Imprint
from golden_hooks.guard.values import Version

MODULUS = 1 << 128
HUNK_LIMIT = 2000
TEXT_LIMIT = 8 * 1024 * 1024
"""A value past these limits, like a binary one, is approved only as a whole."""

Pair = tuple[bytes, bytes]
_EDGE = b""
"""Stands before the first line and after the last. No line is empty."""
_OPEN_EDGE = b"\\"
"""Stands after a last line that has no newline."""


class NetHunk(NamedTuple):
    imprint: Imprint
    pairs: dict[Pair, int]
    """How many of each pair it adds; negative if it removes them."""


def total(imprints: Iterable[Imprint]) -> int:
    return sum(imprint.weight for imprint in imprints) % MODULUS


def weight_of(version: Version | None) -> int:
    if version is None:
        return 0
    return (_content_weight(version) + _mode_weight(version)) % MODULUS


def hunks_between(old: Version | None, new: Version | None) -> list[NetHunk] | None:
    """The hunks that lead from one value to another; None if there are too many."""
    if not (old and new and _is_text(old.content()) and _is_text(new.content())):
        return [NetHunk(Imprint((weight_of(new) - weight_of(old)) % MODULUS), {})]
    delta = Delta(old.content(), new.content())
    if len(delta.hunks) > HUNK_LIMIT:
        return None
    before, after = _edged(delta.old_lines), _edged(delta.new_lines)
    known = set(pairwise(before))
    hunks = []
    for hunk in delta.hunks:
        pairs = Counter(pairwise(after[hunk.new_start : hunk.new_end + 2]))
        pairs.subtract(pairwise(before[hunk.old_start : hunk.old_end + 2]))
        weight = sum(_pair_weight(pair) * count for pair, count in pairs.items()) % MODULUS
        trace = next((_trace(pair) for pair in pairs if pair not in known), 0)
        hunks.append(NetHunk(Imprint(weight, trace), pairs))
    if old.mode != new.mode:
        hunks.append(NetHunk(Imprint((_mode_weight(new) - _mode_weight(old)) % MODULUS), {}))
    return hunks


def imprints_between(old: Version | None, new: Version | None) -> tuple[Imprint, ...]:
    return tuple(hunk.imprint for hunk in hunks_between(old, new) or ())


def cancel_out(hunks: Sequence[NetHunk]) -> bool:
    """Whether one hunk adds what another removes, as a swap does. Their sum cannot see that."""
    added = {pair for hunk in hunks for pair, count in hunk.pairs.items() if count > 0}
    return any(count < 0 and pair in added for hunk in hunks for pair, count in hunk.pairs.items())


def traces_in(version: Version) -> set[int]:
    content = version.content()
    return set(map(_trace, pairwise(_edged(split_lines(content))))) if _is_text(content) else set()


def _is_text(content: bytes) -> bool:
    return (
        len(content) <= TEXT_LIMIT and b"\0" not in content[:8000] and not lfs.is_pointer(content)
    )


def _edged(lines: list[bytes]) -> list[bytes]:
    """A line counts the same whether or not it is the last, which in an entry has no newline."""
    if lines and not lines[-1].endswith(b"\n"):
        return [_EDGE, *lines[:-1], lines[-1] + b"\n", _OPEN_EDGE]
    return [_EDGE, *lines, _EDGE]


def _content_weight(version: Version) -> int:
    content = version.content()
    if _is_text(content):
        return sum(map(_pair_weight, pairwise(_edged(split_lines(content)))))
    pointer = lfs.parse_pointer(content) or lfs.pointer_to([content])
    return _digest(b"content " + pointer.sha256.encode())


def _mode_weight(version: Version) -> int:
    return 0 if version.mode == PLAIN_MODE else _digest(b"mode " + version.mode.encode())


def _pair_weight(pair: Pair) -> int:
    return _digest(b"%d %b%b" % (len(pair[0]), *pair))


def _trace(pair: Pair) -> int:
    return _pair_weight(pair) >> 96


def _digest(data: bytes) -> int:
    return int.from_bytes(hashlib.sha256(data).digest()[:16])


def weight_of_change(old: Version, new: Version) -> tuple[int, bool] | None:
    """Equal for the same edit made to two texts; None if it is too large to tell."""
    hunks = hunks_between(old, new)
    return None if hunks is None else (total(it.imprint for it in hunks), cancel_out(hunks))

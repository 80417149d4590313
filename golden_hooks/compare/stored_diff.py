"""A short diff as lines of text, to be stored where the outputs themselves are not."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from golden_hooks.common.text import clipped, counted, decode
from golden_hooks.diff.binary import describe_binary
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import CONTEXT

SIGNS = (" ", "-", "+", "\\")
_NO_NEWLINE = "\\ no final newline"
_LINES = 50
"""Of each side of each part."""
_WIDTH = 400
_LEAD = 80


def stored_diff(parts: Mapping[str, Delta]) -> tuple[tuple[str, ...], int]:
    """The rows, and how many differing lines they lack or shorten."""
    rows: list[str] = []
    omitted = 0
    for name, delta in parts.items():
        rows += [f" [{name}]"] if len(parts) > 1 else []
        if delta.is_binary:
            sides = (("-", delta.old), ("+", delta.new))
            rows += (sign + describe_binary(data or b"") for sign, data in sides)
            continue
        omitted += sum(len(delta.removed(hunk)) + len(delta.added(hunk)) for hunk in delta.hunks)
        for sign, line, skip in _lines(delta):
            text = decode(line).removesuffix("\n")
            shown = clipped(f"…{text[skip:]}" if skip else text, _WIDTH)
            rows.append(sign + shown)
            omitted -= sign != " " and shown == text
            if sign != " " and not line.endswith(b"\n"):
                rows.append(_NO_NEWLINE)
    return tuple(rows), omitted


def as_delta(rows: Sequence[str]) -> Delta:
    def side(sign: str) -> bytes:
        lines = (
            row[1:] + "\n" * (following != _NO_NEWLINE)
            for row, following in zip(rows, [*rows[1:], ""], strict=False)
            if row[0] in (" ", sign)
        )
        return b"".join(map(_as_bytes, lines))

    return Delta(side("-"), side("+"))


def _as_bytes(line: str) -> bytes:
    try:
        return line.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return line.encode(errors="backslashreplace")


def _lines(delta: Delta) -> Iterator[tuple[str, bytes, int]]:
    """Each line with its sign, and the number of characters to skip so that its edit is in view."""
    room, at = {"-": _LINES, "+": _LINES}, 0
    for hunk in delta.hunks:
        if min(room.values()) <= 0:
            return
        yield from ((" ", line, 0) for line in _context(delta.old_lines[at : hunk.old_start], at))
        old, new = delta.removed(hunk)[: room["-"]], delta.added(hunk)[: room["+"]]
        for sign, own, other in (("-", old, new), ("+", new, old)):
            room[sign] -= len(own)
            yield from ((sign, line, _skip(line, other[n : n + 1])) for n, line in enumerate(own))
        at = hunk.old_end
    if min(room.values()) > 0:
        yield from ((" ", line, 0) for line in delta.old_lines[at : at + CONTEXT])


def _context(same: list[bytes], start: int) -> list[bytes]:
    """Of the unchanged lines before a hunk, those next to a change."""
    head = CONTEXT if start else 0
    if (skipped := len(same) - head - CONTEXT) <= 1:
        return same
    return [*same[:head], f"[{counted(skipped, 'unchanged line')}]\n".encode(), *same[-CONTEXT:]]


def _skip(line: bytes, counterpart: Sequence[bytes]) -> int:
    pair = [decode(text) for text in (line, *counterpart)]
    if not counterpart or max(map(len, pair)) <= _WIDTH:
        return 0
    first = next((at for at, (a, b) in enumerate(zip(*pair, strict=False)) if a != b), None)
    return max((min(map(len, pair)) if first is None else first) - _LEAD, 0)

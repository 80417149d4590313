"""Recognise git's conflict markers in a file, and split it into its two sides."""

from __future__ import annotations

import re


def opens_conflict(line: bytes) -> bool:
    return line.startswith(b"<" * 7)


def gains_conflict(old: bytes | None, new: bytes | None) -> bool:
    return has_conflict(new or b"") and not has_conflict(old or b"")


def has_conflict(data: bytes) -> bool:
    return all(
        data.startswith(marker) or b"\n" + marker in data
        for marker in (b"<" * 7, b"=" * 7, b">" * 7)
    )


def count_conflicts(data: bytes) -> int:
    """How many lines open or close a conflict."""
    return len(re.findall(rb"(?m)^(?:<{7}|>{7})", data))


def conflict_sides(data: bytes) -> tuple[bytes, bytes]:
    """The file with every conflict resolved as ours, and as theirs."""
    sides: tuple[list[bytes], list[bytes]] = ([], [])
    after_marker = {b"<": sides[:1], b"|": (), b"=": sides[1:], b">": sides}
    receivers: tuple[list[bytes], ...] = sides
    for line in data.splitlines(keepends=True):
        if line[:1] in after_marker and line.startswith(line[:1] * 7):
            receivers = after_marker[line[:1]]
        else:
            for side in receivers:
                side.append(line)
    return b"".join(sides[0]), b"".join(sides[1])

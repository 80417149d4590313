"""Keep a report within its room."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

Block = TypeVar("Block")


def fitting(blocks: Iterable[Block], room: int, size: Callable[[Block], int]) -> list[Block]:
    """The first blocks, as far as their sizes add up to `room` at most."""
    kept = []
    for block in blocks:
        if (room := room - size(block)) < 0:
            break
        kept.append(block)
    return kept

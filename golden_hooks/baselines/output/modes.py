"""The ways in which two outputs can be compared, and the result when they differ.

These types stand apart from the code that compares, because every hook run imports them.
"""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

MODES = ("bytes", "json", "jsonl", "numbers")


class LocalTolerance(NamedTuple):
    """The tolerance of one column or JSON path. It replaces the general one there."""

    place: str
    """A column's heading or number, or a JSON path, which starts with `$`."""
    atol: float = 0.0
    rtol: float = 0.0

    def margin(self, expected: float) -> float:
        return self.atol + self.rtol * abs(expected)


class Comparison(NamedTuple):
    """A mode, and a tolerance: |actual - expected| <= atol + rtol * |expected|."""

    mode: str = "bytes"
    atol: float = 0.0
    rtol: float = 0.0
    local: tuple[LocalTolerance, ...] = ()

    @property
    def is_json(self) -> bool:
        return self.mode in ("json", "jsonl")

    @property
    def has_tolerance(self) -> bool:
        return bool(self.atol or self.rtol or self.local)


class Mismatch(NamedTuple):
    summary: str
    """What differs, as a clause; empty if the diff needs no explanation."""
    shown: bytes
    """The actual output to diff, with lines within tolerance replaced by the expected ones."""
    line: int | None = None
    """The line in the expected output, if the comparison locates it better than a diff."""
    details: Mapping[str, object] = MappingProxyType({})
    actual_line: int | None = None
    """The same place as `line`, in the actual output."""

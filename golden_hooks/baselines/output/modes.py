"""Decide whether two outputs are the same: as bytes, as JSON, or as text with numbers in it."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

MODES = ("bytes", "json", "numbers")


class Comparison(NamedTuple):
    """Two numbers are close when |actual - expected| <= atol + rtol * |expected|."""

    mode: str = "bytes"
    atol: float = 0.0
    rtol: float = 0.0


class Mismatch(NamedTuple):
    summary: str
    """What differs, as a clause; empty if the diff needs no explanation."""
    shown: bytes
    """The actual output to diff, with lines within tolerance replaced by the expected ones."""
    line: int | None = None
    """The line in the expected output, if the comparison locates it better than a diff."""
    details: Mapping[str, object] = MappingProxyType({})
    actual_line: int | None = None
    """As `line`, in the actual output."""

"""Decide whether two outputs are the same: as bytes, as JSON, or as text with numbers in it."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from golden_hooks.output.normalize import with_lf

MODES = ("bytes", "json", "numbers")
BOM = b"\xef\xbb\xbf"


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


def compare(expected: bytes, actual: bytes, comparison: Comparison) -> Mismatch | None:
    if expected == actual:
        return None
    if comparison.mode == "json":
        from golden_hooks.output.compare_json import compare_json

        return compare_json(expected, actual, comparison)
    if comparison.mode == "numbers":
        from golden_hooks.output.compare_numbers import compare_numbers

        return compare_numbers(expected, actual, comparison)
    return Mismatch(invisible_difference(expected, actual), actual)


def invisible_difference(old: bytes, new: bytes) -> str:
    """Name a difference that is hard to see in a diff; empty for any other."""
    if old.removeprefix(BOM) == new.removeprefix(BOM):
        return f"only a byte order mark (BOM) was {'added' if len(new) > len(old) else 'removed'}"
    if with_lf(old) == with_lf(new):
        return f"only line ends differ ({_line_ends(old)} became {_line_ends(new)})"
    if old.rstrip(b"\r\n") == new.rstrip(b"\r\n"):
        return f"only a final newline was {'added' if len(new) > len(old) else 'removed'}"
    if old.translate(None, b" \t\r\n") == new.translate(None, b" \t\r\n"):
        return "only whitespace differs"
    return ""


def _line_ends(data: bytes) -> str:
    crlf = data.count(b"\r\n")
    return "LF" if not crlf else "CRLF" if crlf == data.count(b"\n") else "mixed CRLF and LF"

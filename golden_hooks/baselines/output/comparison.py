"""Decide whether two outputs are the same: as bytes, as JSON, or as text with numbers in it."""

from __future__ import annotations

from golden_hooks.baselines.output.compare_json import compare_json
from golden_hooks.baselines.output.compare_numbers import compare_numbers
from golden_hooks.baselines.output.modes import Comparison, Mismatch
from golden_hooks.diff.invisible import invisible_difference


def compare(expected: bytes, actual: bytes, comparison: Comparison) -> Mismatch | None:
    if expected == actual:
        return None
    if comparison.mode == "json":
        return compare_json(expected, actual, comparison)
    if comparison.mode == "numbers":
        return compare_numbers(expected, actual, comparison)
    return Mismatch(invisible_difference(expected, actual) or "", actual)

"""Decide whether two outputs are the same: as bytes, as JSON, or as text with numbers in it.

The last two are slow to import, and most outputs are equal as bytes, so they are imported late.
"""

from __future__ import annotations

from golden_hooks.baselines.output.modes import Comparison, Mismatch
from golden_hooks.diff.invisible import invisible_difference


def compare(expected: bytes, actual: bytes, comparison: Comparison) -> Mismatch | None:
    if expected == actual:
        return None
    if comparison.is_json:
        from golden_hooks.baselines.output.compare_json import compare_json

        return compare_json(expected, actual, comparison)
    if comparison.mode == "numbers":
        from golden_hooks.baselines.output.compare_numbers import compare_numbers

        return compare_numbers(expected, actual, comparison)
    return Mismatch(invisible_difference(expected, actual) or "", actual)


def comparison_of_file(name: str, expected: bytes, comparison: Comparison) -> Comparison:
    """How to compare one text file among several. Only its name makes it JSON."""
    if not comparison.is_json:
        return comparison
    if name.endswith(".json"):
        return comparison._replace(mode="json")
    if name.endswith((".jsonl", ".ndjson")) and parses(expected, "jsonl"):
        return comparison._replace(mode="jsonl")
    return comparison._replace(mode="numbers") if comparison.has_tolerance else Comparison()


def parses(data: bytes, mode: str) -> bool:
    from golden_hooks.baselines.output.compare_json import parse_documents

    try:
        return bool(parse_documents(data, mode))
    except ValueError:
        return False

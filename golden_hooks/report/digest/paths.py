"""Shorten the paths of a long report, which would otherwise take more room than its edits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable


def shortened(paths: Iterable[str]) -> dict[str, str]:
    """For each path, the shortest end that no other path has."""
    parts = {path: path.split("/") for path in paths}
    found: dict[str, str] = {}
    depth = 0
    while parts:
        depth += 1
        ends = {path: "/".join(own[-depth:]) for path, own in parts.items()}
        holders = Counter(ends.values())
        found |= {path: end for path, end in ends.items() if holders[end] == 1 or end == path}
        parts = {path: own for path, own in parts.items() if path not in found}
    return found

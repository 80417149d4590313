"""The other files or snapshots of an entry, as the list under its example."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.other_places import Other
from golden_hooks.report.digest.parts import Part


class Member(NamedTuple):
    places: Sequence[Other]
    """Its first place, and each further line that reads like no other of the entry."""
    part: Part | None
    """None for further lines of the example, and for a finding that has no diff."""


def members_of(entry: DigestEntry, most: int) -> tuple[list[Member], int]:
    """The members that the first `most` places belong to, and how many places are left out."""
    others, unlisted = entry.others(most, most)
    parts = {part.finding.delta: part for part in entry.parts[1:] if part.view}
    places: dict[Hashable, list[Other]] = {}
    for at, other in enumerate(others):
        places.setdefault(other.finding.delta or at, []).append(other)
    return [Member(own, parts.get(own[0].finding.delta)) for own in places.values()], unlisted

"""Count the inline snapshots of many files."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from golden_hooks.expectations.inline.table import inline_expectations
from golden_hooks.expectations.model import UnreadableFile


class Census(NamedTuple):
    counts: dict[str, int]
    """By path, for the files that hold any."""
    unreadable: dict[str, str]
    """By path, why a file's snapshots could not be counted."""

    @property
    def total(self) -> int:
        return sum(self.counts.values())


def count_snapshots(files: Iterable[tuple[str, bytes]]) -> Census:
    census = Census({}, {})
    for path, data in files:
        try:
            if found := inline_expectations(path, data):
                census.counts[path] = len(found)
        except UnreadableFile as error:
            census.unreadable[path] = str(error)
    return census

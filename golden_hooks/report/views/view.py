"""The base class of all views. It shows a change as plain text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import Row, remark, rows


class Layer(NamedTuple):
    """One aspect of a change, as text in which the digest can look for shared edits."""

    delta: Delta
    """It has the same lines as a text file, so that line numbers carry over."""
    aspect: str = ""
    """What changed, such as colour. Empty for the content, which always ranks first."""


class View:
    """Describes and draws the change of one file, in a way that suits its kind of content."""

    kind = "text"

    def __init__(self, delta: Delta) -> None:
        self.delta = delta

    @property
    def account(self) -> str | None:
        """A one-line description, if the diff alone says too little. The text is not escaped."""
        return None

    @property
    def size(self) -> float:
        """The size of the change, from 0 to 1. Among equally rare changes, larger ranks first."""
        return 1.0

    @property
    def triviality(self) -> str | None:
        """Why a person would see no change, if so. Such files are grouped and listed last."""
        return None

    @property
    def summary(self) -> list[str]:
        """The remarks to show beside the diff."""
        return list(dict.fromkeys(filter(None, (self.triviality, self.account))))

    @property
    def layers(self) -> Sequence[Layer]:
        """The text diffs of the change. With none, it is grouped only with identical changes."""
        return () if self.delta.is_binary else (Layer(self.delta),)

    def listing(self, limit: int | None) -> list[Row]:
        """Remarks that stand before the rows, such as the names of the changed values."""
        return []

    def rows(self, limit: int | None, context: int = 0) -> list[Row]:
        """The first `limit` differing lines, or all, and a count of the rest."""
        found = self.listing(limit)
        for delta, aspect in self.layers or [Layer(self.delta)]:
            found += (
                [remark(f"{aspect}:"), *rows(delta, limit)]
                if aspect
                else rows(delta, limit, context)
            )
        return found


def paired_lines(delta: Delta) -> Iterator[tuple[int, int, bool]]:
    """For each line on both sides: its old and new index, and whether its text changed."""
    old_at = new_at = 0
    ends = (len(delta.old_lines),) * 2 + (len(delta.new_lines),) * 2
    for a, b, c, d in [*delta.hunks, ends]:
        yield from zip(range(old_at, a), range(new_at, c), repeat(False))
        if b - a == d - c:
            yield from zip(range(a, b), range(c, d), repeat(True))
        old_at, new_at = b, d

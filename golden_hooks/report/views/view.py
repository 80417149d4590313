"""What every view gives to the digest and the formats. The base class shows plain text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import Row, remark, rows


class Layer(NamedTuple):
    """One aspect of a change, as text in which the digest can look for shared edits."""

    delta: Delta
    """Its lines are those of the file, so line numbers carry over."""
    aspect: str = ""
    """Empty for the content. Otherwise what changed, which ranks after any content."""


class View:
    """One change, as a person needs to see it."""

    kind = "text"

    def __init__(self, delta: Delta) -> None:
        self.delta = delta

    @property
    def account(self) -> str | None:
        """The change in one line, if the rows do not say it well. The text is raw."""
        return None

    @property
    def size(self) -> float:
        """How large the change is, from 0 to 1. Among equally rare ones, the largest is first."""
        return 1.0

    @property
    def triviality(self) -> str | None:
        """Set if a person would see no change. Files that say the same here are one last entry."""
        return None

    @property
    def summary(self) -> list[str]:
        """All that is said beside the rows."""
        return list(dict.fromkeys(filter(None, (self.triviality, self.account))))

    @property
    def layers(self) -> Sequence[Layer]:
        """Empty if the change is no text: it then joins only files with the same bytes."""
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

"""The diffs that open on demand: a shortened example in full, and each member of a group."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from golden_hooks.diff.delta import differing_lines
from golden_hooks.diff.excerpt import Row, rows
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.parts import Part
from golden_hooks.report.page.cards import CONTEXT, DIFF_LINES, Card, part, size_of
from golden_hooks.report.page.columns import is_long, side_by_side
from golden_hooks.report.views.image import ImageView

_ROW_BYTES = 100
"""The least markup that a row of a diff takes."""


class WholeDiffs:
    """Draws diffs with nothing left out, as long as they fit into `room` bytes."""

    def __init__(self, room: int) -> None:
        self._room = room
        self.missing = 0
        """How many did not fit."""

    def added_to(self, cards: Sequence[Card]) -> list[Card]:
        """Examples get room first, and then members. Both go by rank."""
        return list(map(self._with_members, list(map(self._with_example, cards))))

    def _with_example(self, card: Card) -> Card:
        if not card.body or _shows_all(card.body.rows, card.entry):
            return card
        return card._replace(whole=self._drawn(card.entry.parts[0], card.entry))

    def _with_members(self, card: Card) -> Card:
        members = [
            row._replace(diff=self._drawn(row.part, card.entry)) if row.part else row
            for row in card.members
        ]
        return card._replace(members=members)

    def _drawn(self, share: Part, entry: DigestEntry) -> Markup | None:
        """Empty if there are no lines to draw, and None if they do not fit."""
        view = share.view
        if view is None or view.triviality or isinstance(view, ImageView):
            return Markup()
        if _least_size(share) < self._room:
            pairs = side_by_side(_whole_rows(share, entry), view, in_full=True)
            diff = part("diff", pairs, view.kind, share.finding.remarks.sides)
            # One that turns out too large uses up the room, which bounds the work.
            self._room -= size_of(diff)
            if self._room >= 0:
                return diff
        self.missing += 1
        return None


def _shows_all(shown: Sequence[Row], entry: DigestEntry) -> bool:
    """Whether the rows hold every line that the entry changes in its example, unshortened."""
    if any(map(is_long, shown)):
        return False
    if not shown or not entry.is_cut(DIFF_LINES):
        return True
    example = entry.parts[0]
    drawn = sum(row.sign in ("-", "+") and row.source is example.delta for row in shown)
    return drawn >= sum(b - a + d - c for a, b, c, d in example.hunks)


def _whole_rows(share: Part, entry: DigestEntry) -> list[Row]:
    if share.delta and share.sites:
        return rows(share.delta, None, 0 if entry.aspect else CONTEXT, share.hunks)
    return share.view.rows(None, CONTEXT) if share.view else []


def _least_size(share: Part) -> int:
    """A quick estimate that spares drawing a diff which cannot fit."""
    if (delta := share.delta) is None:
        return 0
    hunks = share.hunks
    text = sum(len(line) for hunk in hunks for line in (*delta.removed(hunk), *delta.added(hunk)))
    return text + _ROW_BYTES * differing_lines(hunks)

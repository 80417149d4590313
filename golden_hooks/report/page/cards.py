"""One card for each entry, and the choice of what fits on the page."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from golden_hooks.diff.excerpt import Row
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.hints import Hints
from golden_hooks.report.digest.parts import Part, location
from golden_hooks.report.page.columns import side_by_side
from golden_hooks.report.page.decisions import Share, shares_of
from golden_hooks.report.page.figures import Figure
from golden_hooks.report.page.members import members_of
from golden_hooks.report.page.names import pieces_of, short_names
from golden_hooks.report.page.templating import templates_of
from golden_hooks.report.views.image import ImageView
from golden_hooks.rules import LEDGER_RULES

DIFF_LINES = 400
CONTEXT = 3
_LISTED = 2000
_FRAME = 1000
_MEMBER_FRAME = 200
"""The bytes that the page puts around a card's parts, and around a member's, at most."""

TEMPLATES = templates_of(__package__)
TEMPLATES.globals.update(location=location, pieces_of=pieces_of)


class Body(NamedTuple):
    """The diff or the pictures of an entry."""

    html: Markup
    tile: Markup = Markup()
    """Its part of the contact sheet."""
    stylesheet: Markup = Markup()
    rows: Sequence[Row] = ()
    """What the diff shows."""

    @property
    def size(self) -> int:
        return size_of(self.html, self.tile, self.stylesheet)


class MemberRow(NamedTuple):
    """A member as the page shows it."""

    part: Part | None
    caption: Markup
    diff: Markup | None = Markup()
    """Empty if it has none, and None if the page had no room for it."""


class Card(NamedTuple):
    """An entry as the page shows it."""

    rank: int
    entry: DigestEntry
    link: Markup
    """Its row in the ranked list."""
    head: Markup
    foot: Markup
    choice: Markup
    """Its buttons. Empty if it needs no approval, or the page had no room for its body."""
    members: Sequence[MemberRow]
    unlisted: int
    """How many places the list of members leaves out."""
    body: Body | None = None
    """None if the page had no room for it."""
    whole: Markup | None = Markup()
    """The diff in full, if the body shortens it. None if the page had no room for it."""

    @property
    def is_bare(self) -> bool:
        """Whether it has a diff or pictures that the page had no room for."""
        return self.body is None and self.entry.view is not None

    @property
    def size(self) -> int:
        """The bytes that it takes on the page before any whole diff is added, at most."""
        members = sum(size_of(row.caption) + _MEMBER_FRAME for row in self.members)
        body = self.body.size if self.body else 0
        return size_of(self.link, self.head, self.foot, self.choice) + members + body + _FRAME


def usual_message(entries: Sequence[DigestEntry]) -> str | None:
    """The message of most entries, which the page says once at the top instead."""
    for message, count in Counter(entry.message for entry in entries).most_common(1):
        if count > max(len(entries) // 2, 2):
            return message
    return None


def fitting_cards(
    entries: Sequence[DigestEntry], hints: Hints, usual: str | None, room: int
) -> list[Card]:
    """Cards that take at most `room` bytes. The lowest-ranked lose their body, or are left out."""
    cards: list[Card] = []
    for_bodies, room = room // 2, room - room // 2
    names = short_names(entry.parts[0].finding.path for entry in entries)
    for rank, (entry, shares) in enumerate(zip(entries, shares_of(entries), strict=True), 1):
        link = part("link", entry, rank, names[entry.parts[0].finding.path])
        head = part("head", entry, rank, usual)
        foot = part("foot", entry, hints.beside(entry), _LISTED)
        choice = _choice(entry, shares)
        members, unlisted = members_of(entry, _LISTED)
        rows = [MemberRow(member.part, part("member", member.places)) for member in members]
        card = Card(rank, entry, link, head, foot, choice, rows, unlisted)
        if card.size > room:
            break
        room -= card.size
        cards.append(card)
    room += for_bodies
    largest = room // 2
    for card in sorted(cards, key=_claim_to_room):
        body = _body(card.entry, card.rank)
        if (size := body.size) > largest:
            continue  # One huge image must not push out all that follow it.
        if (room := room - size) < 0:
            break
        cards[card.rank - 1] = card._replace(body=body)
    return [card._replace(choice=Markup()) if card.is_bare else card for card in cards]


def _choice(entry: DigestEntry, shares: Sequence[Share]) -> Markup:
    can_restore = entry.parts[0].finding.rule not in LEDGER_RULES
    return part("choice", shares, can_restore, template="decisions.html") if shares else Markup()


def _claim_to_room(card: Card) -> tuple[bool, float]:
    """The order in which bodies get room: diffs by rank, then images by how much changed."""
    view = card.entry.view
    return (True, -view.size) if isinstance(view, ImageView) else (False, 0)


def _body(entry: DigestEntry, rank: int) -> Body:
    view, sides = entry.view, entry.example.remarks.sides
    if view is None or view.triviality:
        return Body(Markup())
    if not isinstance(view, ImageView):
        rows = entry.rows(DIFF_LINES, CONTEXT)
        return Body(part("diff", side_by_side(rows, view), view.kind, sides), rows=rows)
    figure = Figure(view, str(rank))
    tile = part("tile", figure, entry, rank, template="images.html")
    pictures = part("pictures", figure, sides, template="images.html")
    return Body(pictures, tile, Markup(figure.stylesheet()))


def part(name: str, *arguments: object, template: str = "parts.html") -> Markup:
    """Render a macro of `template`."""
    html = str(getattr(TEMPLATES.get_template(template).module, name)(*arguments))
    # If the page is printed to a log, GitHub's runner must find no command in it.
    html = re.sub(r"(\n[^\S\n]*):(?=:)", r"\1&#58;", html.replace("##[", "#&#35;["))
    return Markup(html)


def size_of(*parts: str) -> int:
    return sum(len(text) if text.isascii() else len(text.encode()) for text in parts)

"""List the places of an entry that its example does not show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from golden_hooks.common.text import clipped, counted
from golden_hooks.diff.drawing import MarkedLine, draw_change
from golden_hooks.diff.edits import EditSite
from golden_hooks.findings import Finding
from golden_hooks.report.digest import churn
from golden_hooks.report.digest.parts import (
    TEXT_LIMIT,
    Part,
    group_key,
    location,
    message_of,
    pointing_at,
)
from golden_hooks.report.digest.remainder import RemainderEdit, is_arrival


class Other(NamedTuple):
    """A row in the list of an entry's other places, ready to be shown."""

    finding: Finding
    """Its line is that of the place."""
    remark: str
    line: MarkedLine

    @property
    def place(self) -> str:
        return location(self.finding)


class _Member(NamedTuple):
    """One of an entry's other findings, or a further line of a finding."""

    part: Part
    site: EditSite | None = None
    """A changed line that no earlier row has."""
    places: int = 0
    """How often it makes the edits, if that differs from the example; else 0."""
    own_message: bool = False
    """Whether its message differs from the entry's heading."""
    is_news: bool = False
    """Whether it differs from every earlier row in more than its name and its numbers."""


def other_places(
    parts: Sequence[Part], shown: Sequence[EditSite], least: int, most: int
) -> tuple[list[Other], int]:
    """The rows for the places that are not `shown`, and the number of rows that were left out.

    It gives `least` rows, or up to `most` as long as each shows something new.
    """
    found = _members(parts, shown)
    limit = max(least, min(sum(member.is_news for member in found), most))
    return list(map(_other, found[:limit])), max(len(found) - limit, 0)


def _other(member: _Member) -> Other:
    part, site, line = member.part, member.site, []
    finding = part.located
    if site and site.columns and part.delta:
        finding = pointing_at(finding, part.delta, site.place)
        line = draw_change(part.delta.new_lines[site.place.new_start], site.columns.new)
    elif site and part.delta:
        finding = pointing_at(finding, part.delta, site.place)
        _, line = RemainderEdit.at(finding, part.delta, site).side(is_new=True)
    remarks = [message_of(finding)] if member.own_message else []
    remarks += [clipped(finding.entry, TEXT_LIMIT)] if finding.entry and not remarks else []
    remarks += [f"in {counted(member.places, 'place')}"] if member.places else []
    return Other(finding, "; ".join(remarks), line)


def _members(parts: Sequence[Part], shown: Sequence[EditSite]) -> list[_Member]:
    """A row for every finding but the first, and for each distinct line that is not `shown`.

    Rows that show something new come first, and the rarest of those at the top.
    """
    example, heading = parts[0], group_key(parts[0].finding)
    seen = set(map(_text, shown))
    rows = [_Member(example, site) for site in _unseen(example.sites, seen)]
    for part in parts[1:]:
        places = len(part.sites) if len(part.sites) != len(example.sites) else 0
        unseen = _unseen(part.sites, seen)
        rows.append(_Member(part, next(unseen, None), places, group_key(part.finding) != heading))
        rows += [_Member(part, site) for site in unseen]
    kinds = list(map(_kind, rows))
    counts = Counter(kinds)
    told = {_kind(_Member(example, site)) for site in (None, *shown)}
    for at, kind in enumerate(kinds):
        rows[at] = rows[at]._replace(is_news=kind not in told)
        told.add(kind)
    order = sorted(range(len(rows)), key=lambda at: counts[kinds[at]] if rows[at].is_news else 1e9)
    return [rows[at] for at in order]


def _unseen(sites: Sequence[EditSite], seen: set[Hashable]) -> Iterator[EditSite]:
    """The first site of each edited line, and each moved run, that reads like none before it."""
    last = None
    for site in sites:
        if (site.columns or is_arrival(site)) and _text(site) not in seen and site.place != last:
            last = site.place
            yield site
        seen.add(_text(site))


def _text(site: EditSite) -> Hashable:
    return site.left, site.edit, site.right


def _kind(row: _Member) -> Hashable:
    site = row.site
    texts = () if site is None else (site.left, site.right) if site.columns else site.edit
    return tuple(map(churn.shape, texts)), row.own_message and group_key(row.part.finding)

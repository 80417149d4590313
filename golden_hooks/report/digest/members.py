"""The other files of an entry, with whatever of theirs its example does not show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.diff.drawing import MarkedLine, draw_change
from golden_hooks.diff.edits import Site
from golden_hooks.findings import Finding
from golden_hooks.report.digest.outliers import shape


class Member(NamedTuple):
    """One row of the list."""

    finding: Finding
    site: Site | None = None
    """A changed line that no earlier row has."""
    places: int = 0
    """How often it makes the edits, if not as often as the example."""
    own_message: bool = False
    """The entry's heading is untrue of it."""
    is_news: bool = False
    """It differs from every earlier row in more than its name and its numbers."""

    @property
    def line(self) -> MarkedLine:
        """That line as it now reads."""
        delta, site = self.finding.delta, self.site
        if not (delta and site and site.columns):
            return []
        return draw_change(delta.new_lines[site.place.new_start], site.columns.new)


def members(findings: Sequence[Finding], sites: Sequence[Sequence[Site]]) -> list[Member]:
    """Every finding but the first, and each distinct line; what is news comes first, by rarity."""
    sites = sites or [()] * len(findings)
    heading = group_key(findings[0])
    seen = {_text(site) for site in sites[0]}
    rows = []
    for finding, own in zip(findings[1:], sites[1:], strict=True):
        places = len(own) if len(own) != len(sites[0]) else 0
        unseen = _unseen(finding, own, seen)
        rows.append(Member(finding, next(unseen, None), places, group_key(finding) != heading))
        rows += [Member(finding, site) for site in unseen]
    kinds = list(map(_kind, rows))
    counts = Counter(kinds)
    told = {_kind(Member(findings[0], site)) for site in (None, *sites[0])}
    for at, kind in enumerate(kinds):
        rows[at] = rows[at]._replace(is_news=kind not in told)
        told.add(kind)
    order = sorted(range(len(rows)), key=lambda at: counts[kinds[at]] if rows[at].is_news else 1e9)
    return [rows[at] for at in order]


def group_key(finding: Finding) -> Hashable:
    """What a finding says, and of which kind of thing, whatever that thing's name."""
    about = finding.about
    is_config = finding.path == layout.CONFIG
    return finding.statement, about.baseline is None, about.entry is None, is_config


def _unseen(finding: Finding, sites: Sequence[Site], seen: set[Hashable]) -> Iterator[Site]:
    shown_whole = set()
    for site in sites:
        line = site.place.new_start
        if finding.delta and site.columns and _text(site) not in seen and line not in shown_whole:
            yield site
            if not site.is_long:
                shown_whole.add(line)
        seen.add(_text(site))


def _text(site: Site) -> Hashable:
    return site.left, site.edit, site.right


def _kind(row: Member) -> Hashable:
    site = row.site
    text = (shape(site.left), site.edit, shape(site.right)) if site else None
    return text, row.places, row.own_message and group_key(row.finding)

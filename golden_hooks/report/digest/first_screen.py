"""The opening of a long report: what happened, and then a line or two for each remaining edit."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

from golden_hooks.common.text import clipped, counted
from golden_hooks.diff.drawing import MarkedLine
from golden_hooks.diff.edits import EditSite, WordEdit
from golden_hooks.findings import SEVERITIES, Finding
from golden_hooks.report.digest.approvals import is_approved
from golden_hooks.report.digest.churn import MOVED
from golden_hooks.report.digest.entries import SAMPLED, DigestEntry
from golden_hooks.report.digest.parts import Part, location, pointing_at
from golden_hooks.report.digest.patterns import same_edit
from golden_hooks.report.digest.remainder import RemainderEdit, is_arrival
from golden_hooks.report.digest.themes import themes

_NAMED_PATTERNS = 5
_LONG_REMAINDER = 200
_WIDTH = 200


class Glance(NamedTuple):
    """A pattern or an edit, in brief."""

    finding: Finding | None
    """Its line is that of the edit."""
    said: str
    lines: Sequence[tuple[str, MarkedLine]] = ()
    """Each with its sign, and safe to print."""
    rank: int = 0
    """Of its entry, counted from 1."""
    is_example: bool = False
    """Whether the place is one of many, and so comes last."""
    name_width: int = 50
    is_approved: bool = False

    def caption(self, shorten: Callable[[str], str] = str) -> tuple[str, str, str]:
        """The text before the place, the place, and the text after it. None is escaped."""
        mark = "approved: " * self.is_approved
        if (finding := self.finding) is None:
            return mark + self.said, "", ""
        place = location(finding._replace(path=shorten(finding.path)))
        if self.is_example:
            return f"{mark}{self.said}, as at ", place, ""
        # The end of a long name tells it from its neighbours.
        test = f" ({clipped(finding.entry[::-1], self.name_width)[::-1]})" if finding.entry else ""
        return mark, place, f"{test}{self.said and ': '}{self.said}"


class Tally(NamedTuple):
    """How many lines were removed or added. One with an edit that no pattern has is remainder."""

    patterns: int
    pattern_lines: int
    remainder_lines: int
    approved_lines: int

    def __str__(self) -> str:
        total = self.pattern_lines + self.remainder_lines
        lines = counted(total, "changed line")
        if self.approved_lines:
            share = "all" if self.approved_lines == total else f"{self.approved_lines:,}"
            lines += f" ({share} approved)"
        if not self.patterns:
            return f"{lines}, and no pattern"
        rest = f"{self.remainder_lines:,} in the remainder" if self.remainder_lines else "no other"
        return f"{lines}: {self.pattern_lines:,} in {counted(self.patterns, 'pattern')}, and {rest}"


def tally(entries: Sequence[DigestEntry]) -> Tally:
    total, approved = _changed_lines(entries), _changed_lines(e for e in entries if e.is_approved)
    parts = {part.delta: part for e in entries if not e.is_pattern for part in e.parts}.values()
    remainder = sum(b - a + d - c for part in parts for a, b, c, d in part.hunks)
    return Tally(sum(entry.is_pattern for entry in entries), total - remainder, remainder, approved)


def _changed_lines(entries: Iterable[DigestEntry]) -> int:
    deltas = {part.delta for entry in entries for part in entry.parts if part.sites or part.hunks}
    return sum(b - a + d - c for delta in deltas if delta for a, b, c, d in delta.hunks)


def bulk(entries: Sequence[DigestEntry], shorten: Callable[[str], str] = str) -> str | None:
    """Say which way a long remainder goes, and which file holds much of it. It is not escaped."""
    files: Counter[str] = Counter()
    removed = 0
    for part in (part for entry in entries if not entry.is_pattern for part in entry.parts):
        for a, b, c, d in part.hunks:
            files[part.finding.path] += b - a + d - c
            removed += b - a
    if (total := files.total()) < _LONG_REMAINDER:
        return None
    said = f"The remainder removes {removed:,} and adds {total - removed:,}"
    ((path, most),) = files.most_common(1)
    if len(files) > 1 and most >= total / 4:
        return f"{said}, with {most / total:.0%} of that in {clipped(shorten(path), _WIDTH)}"
    return f"{said}, in {counted(len(files), 'file')}."


def patterns(entries: Sequence[DigestEntry]) -> list[Glance]:
    """The largest recurring edits, each at an example, then each kind of churn, then a count.

    Last come notes on the remainder: what was too long to split, and which lines recur in it.
    """
    found = [(entry, rank) for rank, entry in enumerate(entries, 1) if entry.is_pattern]
    edits = [one for one in found if not one[0].is_churn]
    churn = [one for one in found if one[0].is_churn]
    glances = list(starmap(_example, edits[:_NAMED_PATTERNS]))
    glances += [
        Glance(None, _with_noise(entry), rank=rank, is_approved=entry.is_approved)
        for entry, rank in churn[:_NAMED_PATTERNS]
    ]
    if rest := edits[_NAMED_PATTERNS:] + churn[_NAMED_PATTERNS:]:
        places = counted(sum(entry.places for entry, _ in rest), "place")
        said = f"and {counted(len(rest), 'smaller pattern')} ({places})"
        glances.append(Glance(None, said, rank=rest[0][1]))
    parts = ((part, rank) for rank, entry in enumerate(entries, 1) for part in entry.parts)
    if sampled := [rank for part, rank in parts if part.is_sampled]:
        said = f"{counted(len(sampled), 'expectation')} of the remainder: {SAMPLED}"
        glances.append(Glance(None, said, rank=sampled[0]))
    return glances + [Glance(None, said, rank=rank) for said, rank in themes(entries)]


def _with_noise(entry: DigestEntry) -> str:
    return entry.headline + (f": noise if {entry.kind.noise}" if entry.kind else "")


def _example(entry: DigestEntry, rank: int) -> Glance:
    part = entry.parts[0]
    assert part.delta is not None
    edit = RemainderEdit.at(part.finding, part.delta, part.sites[0])
    lines = [edit.side(is_new=bool(edit.site.edit[1]))] if edit.site.columns else []
    return _glance(edit, rank)._replace(said=_with_noise(entry), lines=lines, is_example=True)


def remainder(entries: Sequence[DigestEntry]) -> Iterator[Glance]:
    """Each distinct edit. An entry's first keeps the entry's rank, and its others go by score."""
    fresh = [
        sorted((e for p in entry.parts for e in p.edits if not e.is_repeat), key=_order)
        for entry in entries
    ]
    later = ((edit, rank) for rank, own in enumerate(fresh, 1) for edit in own[1:])
    waiting = deque(sorted(later, key=lambda found: _order(found[0])))
    for rank, (entry, own) in enumerate(zip(entries, fresh, strict=True), 1):
        edits = entry.parts[0].edits
        while own and not entry.is_urgent and waiting and _order(waiting[0][0]) < _order(own[0]):
            yield _glance(*waiting.popleft())
        if own or (edits and entry.callouts):
            first = _glance((own or edits)[0], rank)
            said = "; ".join(filter(None, [*entry.callouts[:1], entry.aspect, first.said]))
            yield first._replace(said=clipped(said, _WIDTH))
        elif not (edits or entry.is_pattern):
            others = f", and {entry.likeness()}" if entry.parts[1:] else ""
            yield Glance(
                entry.example, entry.headline + others, rank=rank, is_approved=entry.is_approved
            )
    yield from starmap(_glance, waiting)


def moves(entries: Sequence[DigestEntry]) -> Iterator[Glance]:
    """Each distinct run of lines that a pattern moves, the rarest first. Order can matter."""
    found: dict[WordEdit, list[tuple[Part, EditSite, int]]] = defaultdict(list)
    for rank, entry in enumerate(entries, 1):
        for part in entry.parts if entry.kind is MOVED else ():
            for site in filter(is_arrival, part.sites):
                found[same_edit(site)].append((part, site, rank))
    for places in sorted(found.values(), key=len):
        part, site, rank = places[0]
        assert part.delta is not None
        edit = RemainderEdit.at(part.finding, part.delta, site)
        yield _glance(edit._replace(places=len(places)), rank)


def _order(edit: RemainderEdit) -> tuple[int, float]:
    return SEVERITIES.index(edit.finding.severity), -edit.score


def _glance(edit: RemainderEdit, rank: int) -> Glance:
    finding = pointing_at(edit.finding, edit.delta, edit.window(1))
    return Glance(finding, edit.summary(), edit.drawn(), rank, is_approved=is_approved(finding))

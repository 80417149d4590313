"""An entry: one thing for a reviewer to read, however many files it concerns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from golden_hooks.diff.delta import Delta
from golden_hooks.diff.drawing import MarkedLine
from golden_hooks.diff.edits import Edit, Site, focus_on, joined
from golden_hooks.diff.excerpt import LINE_LIMIT, Row, remark, rows
from golden_hooks.diff.lookalikes import told_apart
from golden_hooks.findings import Finding
from golden_hooks.report.digest.members import Member, members
from golden_hooks.report.views.view import View
from golden_hooks.text import clipped, counted

TEXT_LIMIT = 1000
_CALLOUT_LIMIT = 20
_NAMED_EDITS = 3
_NAMED_EDIT_WIDTH = 40


class Other(NamedTuple):
    """A row in the list of an entry's other files."""

    place: str
    remark: str
    line: MarkedLine


class DigestEntry(NamedTuple):
    findings: Sequence[Finding]
    """The first is the example whose diff is shown."""
    callouts: Sequence[str] = ()
    edits: Sequence[Edit] = ()
    """The words that changed in all of them."""
    sites: Sequence[Sequence[Site]] = ()
    """Where each of them makes those edits."""
    is_part: bool = False
    """Other entries show the rest of the example's diff."""
    oddities: Sequence[Site] = ()
    """The few edits of the example that break its pattern. They are shown wherever it is cut."""
    departure: str | None = None
    """What sets it apart from an entry with the same words."""
    views: Sequence[View] = ()
    """One for each finding; empty if they have no diff."""
    why: str | None = None
    """Why it ranks where it does."""

    @property
    def view(self) -> View | None:
        return self.views[0] if self.views else None

    @property
    def command(self) -> str | None:
        """The command that approves its files, with all their edits; None if none is refused."""
        remedy = self.example.remedy
        return remedy.command if remedy else None

    @property
    def example(self) -> Finding:
        return self.findings[0]

    @property
    def message(self) -> str:
        return _message(self.example)

    def rows(self, limit: int, context: int = 0) -> list[Row]:
        delta = self.example.delta
        if delta is None:
            return []
        shown = (
            _rows_at(delta, self.sites[0], limit) if self.is_part else rows(delta, limit, context)
        )
        odd = _rows_at(delta, self.oddities, LINE_LIMIT) if self.oddities else []
        texts = {row.numbers: row.text for row in shown}
        if all(texts.get(row.numbers) == row.text for row in odd if row.sign):
            return shown
        return [remark("unlike the rest:"), *odd, remark("from the start:"), *shown]

    @property
    def warnings(self) -> list[str]:
        """The callouts, bounded in number and length."""
        shown = [clipped(callout, TEXT_LIMIT) for callout in self.callouts[:_CALLOUT_LIMIT]]
        hidden = len(self.callouts) - len(shown)
        return [*shown, f"and {counted(hidden, 'more change')}"] if hidden else shown

    @property
    def remarks(self) -> list[tuple[str, str]]:
        """What is said beside the diff, each with its label."""
        example = self.example
        found = [] if example.reason is None else [("reason", clipped(example.reason, TEXT_LIMIT))]
        if example.rule == "marked-update" and (evidence := basis(example)):
            found.append(("basis", evidence))
        elif example.rule == "marked-update" and found:
            found = [("reason", f"{found[0][1]} (declared)")]
        if self.departure:
            found.append(("odd", self.departure))
        if self.is_part and len(self.findings) == 1:
            found.append(("also", "the other edits of this file are in another entry"))
        return found

    def likeness(self, quote: Callable[[str], str] = '"{}"'.format) -> str:
        """What the other findings have in common with the example."""
        others = len(self.findings) - 1
        if self.example.delta is None:
            return f"the same in {counted(others, 'more place')}"
        if self.example.delta.new is None:
            return f"{counted(others, 'more file')} deleted"
        sentence = f"the same {'edits' if self.edits[1:] else 'edit'} in "
        sentence += counted(others, "more file")
        short = all(len(side) <= _NAMED_EDIT_WIDTH for edit in self.edits for side in edit)
        if short and 0 < len(self.edits) <= _NAMED_EDITS:
            sentence += f" ({', '.join(_worded(edit, quote) for edit in self.edits)})"
        return sentence

    def others(self, least: int, most: int) -> tuple[list[Other], int]:
        """Up to `least` rows, or `most` while each is news, and how many rows are left out."""
        found = members(self.findings, self.sites)
        limit = max(least, min(sum(member.is_news for member in found), most))
        return list(map(_other, found[:limit])), max(len(found) - limit, 0)


def basis(finding: Finding) -> str | None:
    """What an approved update rests on, if on more than its declared reason."""
    if not (evidence := finding.evidence):
        return None
    facts = ", ".join(f"{key} {_abbreviated(value)}" for key, value in evidence.items())
    return clipped(f"rests on reference evidence ({facts})", TEXT_LIMIT)


def location(finding: Finding) -> str:
    return clipped(finding.path, TEXT_LIMIT) + (f":{finding.line}" if finding.line else "")


def _message(finding: Finding) -> str:
    """Without the reason, which has a line of its own."""
    return clipped((finding.happened or finding.message).strip() or finding.rule, TEXT_LIMIT)


def _rows_at(delta: Delta, sites: Sequence[Site], limit: int) -> list[Row]:
    return rows(delta, limit, hunks=joined(site.place for site in sites), focus=focus_on(sites))


def _other(member: Member) -> Other:
    finding = member.finding
    if member.site:
        finding = finding._replace(line=member.site.place.new_start + 1)
    remarks = [_message(finding)] if member.own_message else []
    remarks += [f"in {counted(member.places, 'place')}"] if member.places else []
    return Other(location(finding), "; ".join(remarks), member.line)


def _abbreviated(value: object) -> str:
    text = str(value)
    return text[:12] if len(text) in (40, 64) and not text.strip("0123456789abcdef") else text


def _worded(edit: Edit, quote: Callable[[str], str]) -> str:
    sides = told_apart(*edit)
    old, new = ("a line break" if s == "\n" else quote(s.removesuffix("\n")) for s in sides)
    if not all(edit):
        return f"{old} removed" if edit[0] else f"{new} added"
    return f"{old} became {new}"

"""An edit of the remainder, as the first screen of a report gives it: a place and a line or two."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Self

from golden_hooks.common.text import clipped, counted, decode
from golden_hooks.diff.delta import Delta, Hunk, differing_lines
from golden_hooks.diff.drawing import WIDTH, MarkedLine, Piece, draw_change
from golden_hooks.diff.edits import EditSite, WordEdit
from golden_hooks.diff.invisible import told_apart
from golden_hooks.findings import Finding

_QUOTED = 30
_AROUND = 40


class RemainderEdit(NamedTuple):
    """What no pattern accounts for in one line, or in one run of removed or added lines."""

    finding: Finding
    delta: Delta
    sites: Sequence[EditSite]
    """The least explained is first."""
    row: int
    """Which line of a run is the least explained, counted from 0."""
    span: slice
    """The columns of that line to keep in view."""
    places: int
    """In how many places of the remainder its first edit is made."""
    score: float
    """The less the rest of the change explains it, the higher."""
    is_repeat: bool = False
    """Whether an edit with a higher score is the same."""

    @classmethod
    def at(cls, finding: Finding, delta: Delta, site: EditSite) -> Self:
        """A site by itself, with no score."""
        if site.columns:
            return cls(finding, delta, [site], 0, site.columns.new, 1, 0)
        return cls(finding, delta, [site], _first_worded(site)[0], slice(0, 0), 1, 0)

    @property
    def site(self) -> EditSite:
        return self.sites[0]

    @property
    def is_removal(self) -> bool:
        return self.site.place.new_start == self.site.place.new_end

    @property
    def numbers(self) -> tuple[int | None, int | None]:
        """The old and the new number of its least explained line, as a row of a diff has them."""
        place, (old, new) = self.site.place, self.delta.starts
        if self.is_removal:
            return old + place.old_start + self.row, None
        return None, new + place.new_start + self.row

    def window(self, lines: int) -> Hunk:
        """Its place, cut to that many lines which include the least explained one."""
        a, b, c, d = place = self.site.place
        if differing_lines([place]) <= lines:
            return place
        skipped = self.row - lines // 2 if self.row >= lines else 0
        a, c = min(a + skipped, b), min(c + skipped, d)
        return Hunk(a, min(a + lines, b), c, min(c + lines, d))

    def summary(self) -> str:
        """Such as `"120" became "12", in 3 places`. Empty if the drawn lines say it all."""
        site = self.site
        said = []
        if site.how != "edited":
            lines = differing_lines([site.place])
            said += [f"{counted(lines, 'line')} {_verb(site)}"] * (lines > 1 or site.how != "lone")
        elif self._is_short:
            said.append(worded(site.edit) + ", and another edit" * (len(self.sites) > 1))
        elif self.sites[2:] and len(self.delta.new_lines[site.place.new_start]) > WIDTH:
            said.append(f"one of {len(self.sites):,} edits in the line")
        said += [f"in {self.places:,} places"] if self.places > 1 and not site.oddity else []
        return "; ".join(filter(None, [", ".join(said), site.oddity]))

    def drawn(self) -> list[tuple[str, MarkedLine]]:
        """Its lines with their signs, shortened around the edit."""
        if self.site.columns and not self._is_short:
            return [self.side(is_new=False), self.side(is_new=True)]
        return [self.side(is_new=not self.is_removal)]

    def side(self, is_new: bool) -> tuple[str, MarkedLine]:
        site, delta = self.site, self.delta
        if is_new:
            return "+", _around(delta.new_lines[site.place.new_start + self.row], self.span)
        span = site.columns.old if site.columns else self.span
        return "-", _around(delta.old_lines[site.place.old_start + self.row], span)

    @property
    def _is_short(self) -> bool:
        return len(self.sites) <= 2 and max(map(len, self.site.edit)) <= _QUOTED


def is_arrival(site: EditSite) -> bool:
    """Whether it is the new place of moved lines."""
    return site.how == "moved" and bool(site.edit[1].strip())


def _first_worded(site: EditSite) -> tuple[int, str]:
    """The row and the text of a run's first line that has a word, or else of its first line."""
    lines = (site.edit[1] or site.edit[0]).split("\n")
    worded_lines = (one for one in enumerate(lines) if any(map(str.isalnum, one[1])))
    return next(worded_lines, (0, lines[0]))


def _verb(site: EditSite) -> str:
    if site.how == "wrapped":
        return "wrapped anew"
    if site.how == "moved":
        return "moved away" if site.edit[0] else "moved here"
    return "removed" if site.edit[0] else "added"


def described(site: EditSite) -> str:
    """What a site does, wherever it stands: `"Tax" became "VAT"`, or `the line "done" removed`."""
    if site.columns:
        return worded(site.edit)
    lines = (site.edit[1] or site.edit[0]).strip("\n").split("\n")
    text = next((line for line in lines if any(map(str.isalnum, line))), lines[0]).strip()
    if not text:
        what = counted(differing_lines([site.place]), "blank line")
    else:
        what = (
            f"{len(lines):,} lines with {quoted(text)}" if lines[1:] else f"the line {quoted(text)}"
        )
    return f"{what} {'moved' if site.how == 'moved' else _verb(site)}"


def worded(edit: WordEdit) -> str:
    """Such as `"Tax" became "VAT"`."""
    old, new = map(quoted, told_apart(*edit))
    if not all(edit):
        return f"{old} removed" if edit[0] else f"{new} added"
    return f"{old} became {new}"


def quoted(text: str) -> str:
    if text == "\n":
        return "a line break"
    return ("`{}`" if '"' in text else '"{}"').format(clipped(text, _AROUND))


def _around(line: bytes, span: slice) -> MarkedLine:
    """Draw the part of a line that holds `span`, without its indentation."""
    text = decode(line).removesuffix("\n")
    indent = len(text) - len(text.lstrip())
    start, stop = span.start, min(span.stop, span.start + 2 * _AROUND)
    if stop <= indent < len(text) and span.start == span.stop:
        start = stop = indent
    first = max(start - _AROUND, min(indent, start))
    last = max(stop + _AROUND, first + 2 * _AROUND) if stop >= span.stop else stop
    kept = text[first:last].encode("utf-8", "surrogateescape")
    pieces = draw_change(kept, slice(start - first, stop - first))
    return [Piece("…" * (first > indent)), *pieces, Piece("…" * (last < len(text)))]

"""The changed lines that the rest of a change explains least, ready to be shown."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from golden_hooks.common.text import clipped
from golden_hooks.diff.delta import Hunk
from golden_hooks.diff.drawing import MarkedLine, Piece, draw_change
from golden_hooks.diff.edits import Site
from golden_hooks.diff.lookalikes import told_apart
from golden_hooks.diff.words import WordChange
from golden_hooks.findings import SEVERITIES, Finding
from golden_hooks.report.digest.new_words import NewWord

SHORTLIST = 24
_QUOTED = 30
_AROUND = 50


class Suspect(NamedTuple):
    """One changed line, and the word in it that is least explained."""

    finding: Finding
    word: NewWord
    score: float

    @property
    def line(self) -> int:
        delta = self.word.delta
        return min(self.word.line, max(len(delta.new_lines) - 1, 0)) + delta.starts[1]

    @property
    def test(self) -> str:
        """The name of its test, to follow its place; or nothing."""
        return f" ({clipped(self.finding.entry, _AROUND)})" if self.finding.entry else ""

    @property
    def site(self) -> Site:
        """The word's own site, or of an edit that takes many lines, the word's line alone."""
        word = self.word
        site, old = word.site, word.site.place.old_start
        if site.place.new_end - site.place.new_start <= 1:
            return site
        old = min(old + word.line - site.place.new_start, site.place.old_end)
        columns = WordChange(slice(0, 0), slice(word.column, word.column + len(word.text)))
        return Site(site.edit, Hunk(old, old, word.line, word.line + 1), columns)

    def happened(self, quote: Callable[[str], str] = '"{}"'.format) -> str:
        """Such as `"120" became "12"`."""
        sides = told_apart(*self.word.site.edit)
        if self.word.company > 1 and len(sides[1]) > _QUOTED:
            return f"{quote(clipped(self.word.text, _QUOTED))} is new"
        old, new = (quote(clipped(side.strip() or side, _QUOTED)) for side in sides)
        if not all(sides):
            return f"{old} removed" if sides[0] else f"{new} added"
        return f"{old} became {new}"

    def drawn(self) -> MarkedLine:
        """The line as it now reads, cut close around the word; empty if whole lines went."""
        word = self.word
        if word.line >= len(word.delta.new_lines) or not (word.site.columns or word.site.edit[1]):
            return []
        span = slice(word.column, word.column + len(word.text.partition("\n")[0]))
        before, *rest, after = draw_change(word.delta.new_lines[word.line], span)
        lead = clipped(before.text.lstrip()[::-1], _AROUND)[::-1]
        return [Piece(lead), *rest, Piece(clipped(after.text, _AROUND))]


def shortlist(suspects: Iterable[Suspect], limit: int = SHORTLIST) -> list[Suspect]:
    """The gravest and least explained first, with each line and each edit only once."""
    ranked = sorted(suspects, key=lambda s: (SEVERITIES.index(s.finding.severity), -s.score))
    chosen: list[Suspect] = []
    seen: set[object] = set()
    for suspect in ranked:
        word = suspect.word
        keys = ((word.delta, word.line), (word.replaced, word.text, word.before, word.after))
        if seen.isdisjoint(keys):
            seen.update(keys)
            chosen.append(suspect)
            if len(chosen) == limit:
                break
    return chosen

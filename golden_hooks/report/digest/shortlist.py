"""The new words of a change, and the shortlist of the lines in which they are least explained."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, repeat
from operator import add
from typing import NamedTuple

from golden_hooks.common.text import clipped, decode
from golden_hooks.diff.delta import Delta, Hunk
from golden_hooks.diff.drawing import MarkedLine, Piece, draw_change
from golden_hooks.diff.edits import EditSite, WordEdits
from golden_hooks.diff.invisible import told_apart
from golden_hooks.diff.words import WordChange
from golden_hooks.findings import SEVERITIES, Finding

_WORDS = re.compile(r"\w+(?:\.(?<=\d\.)\d\w*)*|\n")
_LONE_DOT = re.compile(r"\.(?!(?<=\d\.)\d)")
_BLANKED = {code: " " for code in range(128) if not re.match(r"[\w.\n]", chr(code))}
_NEAR = 48
SHORTLIST = 24
_QUOTED = 30
_AROUND = 50


class NewWord(NamedTuple):
    """A word that an edit adds, or the edit's whole new text if that holds no word."""

    delta: Delta
    site: EditSite
    line: int
    column: int
    before: str
    text: str
    after: str
    replaced: str | None
    """The word that it replaced, or empty. None if either side of the edit has several words."""
    company: int
    """How many words the edit adds."""


def words_of(data: bytes | None) -> list[str]:
    """Split a text into words. Each line break and each end of the text counts as a word."""
    text = decode(data or b"")
    if not text.isascii():
        return ["\n", *_WORDS.findall(text), "\n"]
    # The same words, several times faster.
    spaced = _LONE_DOT.sub(" ", text.translate(_BLANKED)).replace("\n", " \n ")
    return ["\n", *filter(None, spaced.split(" ")), "\n"]


def new_words(delta: Delta, edits: WordEdits) -> Iterator[NewWord]:
    """Each word that the edits add, with its neighbours. The shortest edits come first."""
    text = decode(delta.new or b"")
    starts = [0, *accumulate(map(add, map(len, text.split("\n")), repeat(1)))]
    for (old, new), sites in sorted(edits.items(), key=lambda item: len(item[0][1])):
        went = [word for word in _WORDS.findall(old) if word != "\n"]
        for site in sites:
            line = site.place.new_start
            start = starts[line] + (site.columns.new.start if site.columns else 0)
            end = start + len(new)
            came = list(_WORDS.finditer(text, start, end))
            before = _WORDS.findall(text, max(start - _NEAR, 0), start)[-1:] or ["\n"]
            after = _WORDS.search(text, end, end + _NEAR)
            row = [*before, *[match[0] for match in came], after[0] if after else "\n"]
            company = len(came) - new.count("\n")
            replaced = "".join(went) if company <= 1 and len(went) <= 1 else None
            if not company:
                column = start - starts[line]
                yield NewWord(delta, site, line, column, row[0], new, row[-1], replaced, 1)
                continue
            for at, word in enumerate(row[1:-1]):
                if word == "\n":
                    line += 1
                    continue
                column = came[at].start() - starts[line]
                yield NewWord(
                    delta, site, line, column, row[at], word, row[at + 2], replaced, company
                )


class Outlier(NamedTuple):
    """A changed line, with the word in it that the rest of the change explains least."""

    finding: Finding
    word: NewWord
    score: float

    @property
    def line(self) -> int:
        delta = self.word.delta
        return min(self.word.line, max(len(delta.new_lines) - 1, 0)) + delta.starts[1]

    @property
    def test(self) -> str:
        """The name of its test in brackets, to print after its location; or empty."""
        return f" ({clipped(self.finding.entry, _AROUND)})" if self.finding.entry else ""

    @property
    def site(self) -> EditSite:
        """The site of the word's edit, narrowed to the word's line if the edit spans several."""
        word = self.word
        site, old = word.site, word.site.place.old_start
        if site.place.new_end - site.place.new_start <= 1:
            return site
        old = min(old + word.line - site.place.new_start, site.place.old_end)
        columns = WordChange(slice(0, 0), slice(word.column, word.column + len(word.text)))
        return EditSite(site.edit, Hunk(old, old, word.line, word.line + 1), columns)

    def summary(self, quote: Callable[[str], str] = '"{}"'.format) -> str:
        """Such as `"120" became "12"`."""
        sides = told_apart(*self.word.site.edit)
        if self.word.company > 1 and len(sides[1]) > _QUOTED:
            return f"{quote(clipped(self.word.text, _QUOTED))} is new"
        old, new = (quote(clipped(side.strip() or side, _QUOTED)) for side in sides)
        if not all(sides):
            return f"{old} removed" if sides[0] else f"{new} added"
        return f"{old} became {new}"

    def drawn(self) -> MarkedLine:
        """The new line, shortened around the word. Empty if the edit only removed lines."""
        word = self.word
        if word.line >= len(word.delta.new_lines) or not (word.site.columns or word.site.edit[1]):
            return []
        span = slice(word.column, word.column + len(word.text.partition("\n")[0]))
        before, *rest, after = draw_change(word.delta.new_lines[word.line], span)
        lead = clipped(before.text.lstrip()[::-1], _AROUND)[::-1]
        return [Piece(lead), *rest, Piece(clipped(after.text, _AROUND))]


def shortlist(outliers: Iterable[Outlier], limit: int = SHORTLIST) -> list[Outlier]:
    """The top outliers by severity and then score, with each line and each edit only once."""
    ranked = sorted(outliers, key=lambda s: (SEVERITIES.index(s.finding.severity), -s.score))
    chosen: list[Outlier] = []
    seen: set[object] = set()
    for outlier in ranked:
        word = outlier.word
        keys = ((word.delta, word.line), (word.replaced, word.text, word.before, word.after))
        if seen.isdisjoint(keys):
            seen.update(keys)
            chosen.append(outlier)
            if len(chosen) == limit:
                break
    return chosen

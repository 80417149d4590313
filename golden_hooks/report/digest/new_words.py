"""The words that the edits of a text bring, each with its neighbours."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate, repeat
from operator import add
from typing import NamedTuple

from golden_hooks.common.text import decode
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.edits import Edits, Site

_WORDS = re.compile(r"\w+(?:\.(?<=\d\.)\d\w*)*|\n")
_LONE_DOT = re.compile(r"\.(?!(?<=\d\.)\d)")
_BLANKED = {code: " " for code in range(128) if not re.match(r"[\w.\n]", chr(code))}
_NEAR = 48


class NewWord(NamedTuple):
    """A word that an edit brings, or the edit's whole new text if that has no word."""

    delta: Delta
    site: Site
    line: int
    column: int
    before: str
    text: str
    after: str
    replaced: str | None
    """The one word that stood there, or empty. None if either side of the edit has more."""
    company: int
    """How many words the edit brings."""


def words_of(data: bytes | None) -> list[str]:
    """A line break counts as a word, and so does each end of the text."""
    text = decode(data or b"")
    if not text.isascii():
        return ["\n", *_WORDS.findall(text), "\n"]
    # The same words, several times faster.
    spaced = _LONE_DOT.sub(" ", text.translate(_BLANKED)).replace("\n", " \n ")
    return ["\n", *filter(None, spaced.split(" ")), "\n"]


def new_words(delta: Delta, edits: Edits) -> Iterator[NewWord]:
    """Those of the shortest edits first."""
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

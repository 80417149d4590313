"""A pattern for one kind of credential, and the search for it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import cache
from typing import NamedTuple

Match = re.Match[str]
LABEL = "[REDACTED]"
LABEL_START = "[REDACTED"
# A value judged harmless is searched again, since a credential may be inside it. Longer values than
# this are not, as that would take quadratic time.
_LONGEST_RETRY = 200


class Certainty(IntEnum):
    HARMLESS = 0
    LIKELY = 1
    """Redacted, but no reason to refuse a commit."""
    CERTAIN = 2


HARMLESS, LIKELY, CERTAIN = Certainty


class Secret(NamedTuple):
    kind: str
    """A description, such as `a GitHub token`. It never quotes the credential."""
    start: int
    end: int
    label: str
    certain: bool


class Detector(NamedTuple):
    kind: str
    label: str
    words: tuple[str, ...]
    """The pattern is tried only on text that holds one of these, in any case."""
    pattern: str
    """Its group `secret` is the credential."""
    judge: Callable[[Match], Certainty] = lambda _: CERTAIN
    starts: Callable[[str], Iterable[int]] | None = None
    """Finds the only places where the pattern can start, which is faster than searching."""

    def find(self, text: str) -> Iterator[Secret]:
        label = f"{LABEL_START}_{self.label}]" if self.label else LABEL
        starts, position = iter(self.starts(text) if self.starts else ()), 0
        while match := self._next_match(text, position, starts):
            start, position = match.span("secret")
            if not match["secret"].startswith(LABEL_START) and (certainty := self.judge(match)):
                yield Secret(self.kind, start, position, label, certainty is CERTAIN)
            elif match.start() < start and position - start < _LONGEST_RETRY:
                position = start

    def _next_match(self, text: str, position: int, starts: Iterator[int]) -> Match | None:
        if self.starts is None:
            return _compiled(self.pattern).search(text, position)
        tries = (_compiled(self.pattern).match(text, at) for at in starts if at >= position)
        return next(filter(None, tries), None)


def before(match: Match, length: int) -> str:
    """The text just before a match."""
    return match.string[max(match.start() - length, 0) : match.start()]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)

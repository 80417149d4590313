"""A pattern for one kind of credential, and the search for it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import cache
from typing import NamedTuple

Match = re.Match[str]
LABEL = "[REDACTED]"
LABEL_START = "[REDACTED"
# A rejected value may hold a credential of its own. Searching long ones again would be quadratic.
_LONGEST_RETRY = 200


class Certainty(IntEnum):
    HARMLESS = 0
    LIKELY = 1
    """Redacted, but no reason to refuse a commit."""
    CERTAIN = 2


HARMLESS, LIKELY, CERTAIN = Certainty


class Secret(NamedTuple):
    kind: str
    """What it is, such as `a GitHub token`. Never a part of the credential."""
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

    def find(self, text: str) -> Iterator[Secret]:
        label = f"{LABEL_START}_{self.label}]" if self.label else LABEL
        search, position = _compiled(self.pattern).search, 0
        while match := search(text, position):
            start, position = match.span("secret")
            if not match["secret"].startswith(LABEL_START) and (certainty := self.judge(match)):
                yield Secret(self.kind, start, position, label, certainty is CERTAIN)
            elif match.start() < start and position - start < _LONGEST_RETRY:
                position = start


def before(match: Match, length: int) -> str:
    """The text just before a match."""
    return match.string[max(match.start() - length, 0) : match.start()]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)

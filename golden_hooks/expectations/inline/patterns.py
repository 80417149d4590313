"""The user's own formats: a `pattern` of `[[guard.sections]]`."""

from __future__ import annotations

import regex

from golden_hooks.common.patterns import compiled
from golden_hooks.expectations.inline.cases import Case, words
from golden_hooks.expectations.model import PatternFault

SECONDS = 2
"""How long a pattern may take on one file."""


class Pattern:
    def __init__(self, source: str) -> None:
        try:
            self._pattern: regex.Pattern[str] = compiled(source)
        except ValueError as error:
            raise PatternFault(f"its pattern is malformed: {error}") from None
        if "value" not in self._pattern.groupindex:
            raise PatternFault("its pattern has no group (?P<value>...)")

    def cases(self, data: bytes) -> list[Case]:
        """A case for each match. One in which the group `value` takes no part is skipped."""
        text = data.decode(errors="surrogateescape")
        try:
            found = list(self._pattern.finditer(text, timeout=SECONDS))
        except (TimeoutError, MemoryError):
            raise PatternFault(f"a section's pattern ran for over {SECONDS} seconds") from None
        found = [match for match in found if match["value"] is not None]
        if any(len(match.spans("value")) > 1 for match in found):
            raise PatternFault("a section's pattern repeats its group `value` within one match")
        offsets = _byte_offsets(
            text, {at for it in found for at in (*it.span(), *it.span("value"))}
        )
        cases = []
        for match in found:
            start, end, *extent = (offsets[at] for at in (*match.span("value"), *match.span()))
            name = words(_encoded(match.groupdict().get("name") or "")) or "section"
            cases.append(Case(name, data[start:end], (start, end), extent=(extent[0], extent[1])))
        return cases


def _byte_offsets(text: str, places: set[int]) -> dict[int, int]:
    offsets, done, size = {}, 0, 0
    for place in sorted(places):
        size += len(_encoded(text[done:place]))
        offsets[place], done = size, place
    return offsets


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")

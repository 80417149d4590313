"""Restore an inline snapshot whose literal was removed, leaving a call such as `snapshot()`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

from golden_hooks.expectations.inline.source import ParsedCode, load_language, read_source
from golden_hooks.expectations.inline.table import source_language
from golden_hooks.expectations.model import ByteRange, Expectation, UnreadableFile, reading


class Slot(NamedTuple):
    """A call that holds a snapshot, or could hold one. `value` is None while it is empty."""

    titles: tuple[str, ...]
    subject: str
    span: ByteRange
    value: bytes | None


# Keys for recognising the same call on both sides, from strict to loose, because the test's name or
# the asserted expression may have been edited too.
_LIKENESSES: tuple[Callable[[Slot], Hashable], ...] = (
    lambda slot: (slot.titles, slot.subject),
    lambda slot: slot.titles,
    lambda slot: slot.subject,
)


def refill(path: str, old: bytes, lost: Expectation, new: bytes) -> tuple[ByteRange, bytes] | None:
    """The byte range of `new` to replace, and the text to put there, to restore `lost`.

    Returns None if the emptied call cannot be identified.
    """
    try:
        with reading():
            before, after = _slots(path, old), _slots(path, new)
            own = next(slot for slot in before if slot.span == lost.span)
    except UnreadableFile:
        return None
    for was, now in _counterparts(own, before, after):
        # If a test has several equal values, any of them may be the one reported as lost.
        if now.value is None and was.value == own.value:
            start, end = now.span
            follows_argument = start == end and not new.endswith(b"(", 0, start)
            return now.span, b", " * follows_argument + old[slice(*was.span)]
    return None


@lru_cache(maxsize=4)
def _slots(path: str, data: bytes) -> list[Slot]:
    """All calls of a file that hold a snapshot or could hold one, in file order."""
    name = source_language(path) or ""
    language = load_language(name)
    strict = language.dialect(language.facts(path, data), data)
    lenient = strict._replace(site=lambda lineage: strict.site(lineage) or strict.vacancy(lineage))
    filled = {expectation.span for expectation in read_source(name, path, data).expectations}
    return [
        Slot(
            tuple(scope.title for scope in snapshot.scopes),
            snapshot.subject,
            snapshot.span,
            snapshot.value if snapshot.span in filled else None,
        )
        for snapshot in ParsedCode(lenient, data).read().snapshots
    ]


def _counterparts(own: Slot, before: list[Slot], after: list[Slot]) -> Iterator[tuple[Slot, Slot]]:
    """Pair the old calls that resemble `own` with new ones, yielding the pair of `own` first.

    Calls are paired in file order, and only if both sides have the same number of them.
    """
    for key in _LIKENESSES:
        olds, news = ([slot for slot in side if key(slot) == key(own)] for side in (before, after))
        if len(olds) == len(news):
            pairs = (pair for pair in zip(olds, news, strict=True) if pair[0].titles == own.titles)
            yield from sorted(pairs, key=lambda pair: pair[0] != own)

"""Among files that change the same words, find the few that do so elsewhere or more often."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from golden_hooks.common.text import counted
from golden_hooks.diff.edits import Edit, Site
from golden_hooks.report.digest.outliers import shape, word_after, word_before

_SMALLEST_GROUP = 3
_MINORITY = 4
"""One file in this many may depart from the rest; more are a pattern of their own."""
_DEPARTURES = 5
"""More ways to depart than this are variety, which the entry lists."""


class Variant(NamedTuple):
    """An edit as most files make it, or one departure from that."""

    edit: Edit
    mark: Hashable = None
    """What the files that depart in the same way have in common."""
    how: str = ""


class EditedFile(NamedTuple):
    """A file that makes the edit."""

    sites: list[Site]
    has_own_edit: bool
    """Whether it also makes an edit that few others do."""


class _Trait(NamedTuple):
    of: Callable[[Site], str]
    how: str


_ELSEWHERE = "on other lines"
_TRAITS = (
    _Trait(word_before, _ELSEWHERE),
    _Trait(word_after, _ELSEWHERE),
    _Trait(lambda site: shape(f"{site.left}\n{site.right}"), _ELSEWHERE),
    _Trait(lambda site: f"{site.left}\n{site.right}", _ELSEWHERE),
    # The line below tells where a whole line came or went, and says little about changed words.
    _Trait(lambda site: "" if site.columns else site.below, "not above {}"),
    _Trait(lambda site: site.above, "not below {}"),
)


def is_minority(part: int, whole: int) -> bool:
    return whole >= _SMALLEST_GROUP and part <= max(whole // _MINORITY, 1)


def variants(edit: Edit, holders: Sequence[EditedFile]) -> list[list[Variant]]:
    """For each holder, the variant of each of its sites."""
    usual = Variant(edit)
    found = [[usual] * len(holder.sites) for holder in holders]
    if len(holders) < _SMALLEST_GROUP:
        return found
    for trait in _TRAITS:
        values = [[trait.of(site) for site in holder.sites] for holder in holders]
        for file, at in _rare(values):
            if found[file][at] is usual:
                value = values[file][at]
                how = trait.how.format(f'the line "{value}"' if value else "an empty line or none")
                found[file][at] = Variant(edit, value, how)
    counts = [len(holder.sites) for holder in holders]
    norm = Counter(counts).most_common(1)[0][0]
    for file, _ in _rare([[count] for count in counts]):
        left = found[file].count(usual)
        # A site that is missing is no news where another edit of the file may have taken it.
        explained = left < counts[file] or holders[file].has_own_edit
        if left > norm or (left < norm and not explained):
            how = f"in {counted(norm, 'place')} each, not in {counts[file]:,}"
            found[file] = [Variant(edit, left, how) if v is usual else v for v in found[file]]
    return found


def _rare(values: Sequence[Sequence[Hashable]]) -> Iterator[tuple[int, int]]:
    """The positions of the values that few files have, if all other files keep to common ones."""
    held: Mapping[Hashable, int] = Counter(value for own in values for value in set(own))
    for most in sorted({max(len(values) // _MINORITY, 1), 1}, reverse=True):
        rare = [frozenset(value for value in own if held[value] <= most) for own in values]
        departing = list(filter(None, rare))
        if is_minority(len(departing), len(values)) and len(set(departing)) <= _DEPARTURES:
            for file, own in enumerate(values):
                yield from ((file, at) for at, value in enumerate(own) if value in rare[file])
            return

"""Tell what a long remainder is about, by the lines that many of its expectations gain or lose.

Such a line is no pattern, because it comes with other lines each time. It stays in the remainder.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from golden_hooks.common.text import counted, decode
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.parts import Part
from golden_hooks.report.digest.remainder import quoted

_FEWEST = 3
_SMALLEST_SHARE = 5
"""At least one expectation of the remainder in this many has the line."""
_THEMES = 2
_LINES = 3
_LETTERS = 4


def themes(entries: Sequence[DigestEntry]) -> Iterator[tuple[str, int]]:
    """Such as `in the remainder, 8 files gain "## Errors"`, with the rank of the first of them."""
    parts = [
        (part, rank)
        for rank, entry in enumerate(entries, 1)
        for part in entry.parts
        if part.sites and not (entry.is_pattern or part.is_sampled)
    ]
    for is_new, verb in ((False, "lose"), (True, "gain")):
        holders: dict[bytes, list[int]] = defaultdict(list)
        for at, (part, _) in enumerate(parts):
            for line in _on_one_side(part, is_new):
                holders[line].append(at)
        together: dict[tuple[int, ...], list[str]] = defaultdict(list)
        for line, own in holders.items():
            is_common = len(own) >= max(len(parts) / _SMALLEST_SHARE, _FEWEST)
            if is_common and sum(map(str.isalpha, text := decode(line))) >= _LETTERS:
                together[tuple(own)].append(text)
        told: set[int] = set()
        for group in sorted(together, key=len, reverse=True)[:_THEMES]:
            if not told.issuperset(group):
                told.update(group)
                part, rank = parts[group[0]]
                how_many = counted(len(group), "snapshot" if part.finding.entry else "file")
                lines = ", ".join(map(quoted, together[group][:_LINES]))
                yield f"in the remainder, {how_many} {verb} {lines}", rank


def _on_one_side(part: Part, is_new: bool) -> list[bytes]:
    """The distinct lines of a part's runs that the expectation has only after, or only before."""
    delta = part.delta
    runs = [site.place for site in part.sites if site.how == "lone" and site.edit[is_new]]
    if delta is None or not runs:
        return []
    lines_of = delta.added if is_new else delta.removed
    other = set(map(bytes.strip, delta.old_lines if is_new else delta.new_lines))
    own = dict.fromkeys(line.strip() for place in runs for line in lines_of(place))
    return [line for line in own if line not in other]

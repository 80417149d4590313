"""Find the few edits that break a pattern, within one diff or among files that make one edit."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from golden_hooks.common.text import counted, decode
from golden_hooks.diff.delta import Delta, Hunk, differing_lines, split_lines
from golden_hooks.diff.edits import EditSite, WordEdit, joined, sites
from golden_hooks.diff.words import SEARCH_LIMIT

_REPEATED = 3
_OUTLIER_LINES = 5
_OUTLIER_SITES = 10
_SAMPLE = 50
_CONTEXTS = (0, 2, 8)
_NUMBER = re.compile(r"\d+")
_FIGURE = re.compile(r"\b[0-9a-f]{7,}\b|-?\d+(?:[.,]\d+)*")
_LETTERS = re.compile(r"[^\W\d]+")
_SMALLEST_GROUP = 3
_MINORITY = 4
"""At most one file in this many can be an outlier. More are a pattern of their own."""
_OUTLIER_KINDS = 5
"""If files differ from the rest in more ways than this, none of them is an outlier."""


def shape(text: str) -> str:
    """The text with every number replaced by 0."""
    return _NUMBER.sub("0", text)


def edit_shape(edit: WordEdit) -> WordEdit:
    """The edit with every number and hash replaced by 0."""
    old, new = (_FIGURE.sub("0", side) for side in edit)
    return old, new


def word_before(site: EditSite) -> str:
    return _first_word(site.left[::-1])[::-1]


def word_after(site: EditSite) -> str:
    return _first_word(site.right)


def _first_word(text: str) -> str:
    word = _LETTERS.search(text)
    return word[0] if word else ""


def are_few(chosen: Sequence[EditSite]) -> bool:
    few_sites = 0 < len(chosen) <= _OUTLIER_SITES
    return few_sites and differing_lines(joined(site.place for site in chosen)) <= _OUTLIER_LINES


def find_outlier_sites(found: Sequence[EditSite]) -> list[EditSite]:
    """In a diff that mostly repeats itself, the few rare edits, or common edits in rare places."""
    kinds: tuple[Callable[[EditSite], Hashable], ...] = (
        lambda site: (site.edit, word_before(site)),
        lambda site: site.edit,
        lambda site: edit_shape(site.edit),
    )
    for kind in kinds if len(found) > _REPEATED else ():
        keys = list(map(kind, found))
        counts = Counter(keys)
        rare = [site for site, key in zip(found, keys, strict=True) if counts[key] < _REPEATED]
        if len(rare) < len(found) and are_few(rare):
            return rare
    return []


class Bulk:
    """The differing lines of a delta that is too long for a word diff."""

    def __init__(self, delta: Delta) -> None:
        self._delta = delta
        self.removed, self.added = delta.all_removed, delta.all_added

    def find_outlier_sites(self, peer: Bulk | None) -> list[EditSite]:
        """The few lines that differ from `peer`, or else that the repeated edits do not explain."""
        if peer and (found := self._unlike(peer.added)):
            return found
        pairs = self._first_pairs()
        for rules in _replacements(pairs):
            unexplained = sum(_replaced(was, rules) != now for was, now in pairs)
            fits = unexplained <= _OUTLIER_LINES < len(pairs)
            if fits and (found := self._unlike(_replaced(self.removed, rules))):
                return found
        return []

    def _first_pairs(self) -> list[tuple[bytes, bytes]]:
        old, new = self._delta.old_lines, self._delta.new_lines
        hunks = (zip(old[a:b], new[c:d], strict=False) for a, b, c, d in self._delta.hunks)
        return list(islice(chain.from_iterable(hunks), _SAMPLE))

    def _unlike(self, expected: bytes) -> list[EditSite]:
        """The added lines that differ from `expected`, if they are few."""
        if expected == self.added:
            return []
        wanted, found = split_lines(expected), split_lines(self.added)
        if max(abs(len(wanted) - len(found)), len(set(wanted).difference(found))) > _OUTLIER_LINES:
            return []  # Far quicker than learning the same from a diff.
        rest = Delta(expected, self.added).hunks
        if not 0 < differing_lines(rest) <= _OUTLIER_LINES:
            return []
        old = [line for a, b, _, _ in self._delta.hunks for line in range(a, b)]
        new = [line for _, _, c, d in self._delta.hunks for line in range(c, d)]
        if len(wanted) != len(old):  # The old side of `rest` counts the peer's lines.
            paired = len(old) == len(new)
            rest = [
                Hunk(*((c, d) if paired else (min(c, len(old)),) * 2), c, d) for *_, c, d in rest
            ]
        return [EditSite(("", ""), place) for hunk in rest for place in _in_files(hunk, old, new)]


def _in_files(hunk: Hunk, old: list[int], new: list[int]) -> Iterator[Hunk]:
    """Map a hunk over the differing lines alone to single-line hunks over the whole files."""
    a, b, c, d = hunk
    for step in range(max(b - a, d - c)):
        yield Hunk(*_line(old, a + step, b), *_line(new, c + step, d))


def _line(numbers: list[int], at: int, end: int) -> tuple[int, int]:
    """The span of line `at`. From `end` on, the empty span where that line would be."""
    if at < end:
        return numbers[at], numbers[at] + 1
    place = numbers[end - 1] + 1 if end else min(numbers, default=0)
    return place, place


def _replacements(pairs: list[tuple[bytes, bytes]]) -> Iterator[list[WordEdit]]:
    """Guess sets of search-and-replace rules from the repeated edits, each with more context."""
    found = [site for pair in pairs for site in sites(*pair, SEARCH_LIMIT)]
    for width in _CONTEXTS:
        counts = Counter(_widened(site, width) for site in found)
        yield [rule for rule, count in counts.most_common(_OUTLIER_SITES) if count >= _REPEATED]


def _widened(site: EditSite, width: int) -> WordEdit:
    left = site.left[-width:] if width else ""
    right = "" if left or not width else site.right[:width]
    old, new = (left + side + right for side in site.edit)
    return old, new


def _replaced(data: bytes, rules: list[WordEdit]) -> bytes:
    text = decode(data)
    for old, new in rules:
        text = text.replace(old, new) if old else text
    return text.encode("utf-8", "surrogateescape")


class Variant(NamedTuple):
    """An edit as most files make it, or one unusual way of making it."""

    edit: WordEdit
    mark: Hashable = None
    """What the files that make it in this way have in common; None for the usual way."""
    how: str = ""


class EditedFile(NamedTuple):
    """A file that makes the edit."""

    sites: list[EditSite]
    has_own_edit: bool
    """Whether it also makes an edit that few others do."""


class _Trait(NamedTuple):
    of: Callable[[EditSite], str]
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


def variants(edit: WordEdit, holders: Sequence[EditedFile]) -> list[list[Variant]]:
    """For each file that makes `edit`, the variant at each of its sites.

    A site is unusual if few files have the same text around it, or make the edit that often.
    """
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
        # Fewer sites are not unusual if another edit in the file may have replaced one.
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
        outliers = list(filter(None, rare))
        if is_minority(len(outliers), len(values)) and len(set(outliers)) <= _OUTLIER_KINDS:
            for file, own in enumerate(values):
                yield from ((file, at) for at, value in enumerate(own) if value in rare[file])
            return

"""Score the edits of the remainder: the less the rest of the change explains one, the higher.

The weights of a new word began as a logistic fit to the faults that benchmarks/ranking.py plants.
The others were set by hand, against benchmarks/regressions.py.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import compress, groupby, islice, pairwise
from math import log2, log10
from operator import attrgetter, itemgetter
from typing import NamedTuple

from golden_hooks.common.text import decode
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.edits import EditSite
from golden_hooks.report.digest import churn
from golden_hooks.report.digest.parts import Part
from golden_hooks.report.digest.patterns import same_edit
from golden_hooks.report.digest.remainder import RemainderEdit

_SCORED_WORDS = 30_000
_WORDS_PER_FILE = 100
_READ_BYTES = 1_000_000
_READ_ROWS = 200
_MISPLACED = 1.0
"""The score of a pattern's own edit in an odd place, which is often harmless."""
_NEAR = 48
_WORD = re.compile(r"\w+(?:\.(?<=\d\.)\d\w*)*")
_WORD_OR_BREAK = re.compile(rf"{_WORD.pattern}|\n")


class _NewWord(NamedTuple):
    """A word that an edit adds, with its neighbours in the line."""

    before: str
    text: str
    after: str
    replaced: str | None
    """The word that it replaced, or empty. None if either side of the edit has several words."""
    row: int
    column: int


def scored(parts: Sequence[Part], code: Sequence[Delta]) -> list[Part]:
    """Give the parts of the remainder their edits. `code` holds the change's other text files.

    An edit scores less for each higher one in its file or of its shape, so that the first few
    edits of a report are as different as they can be.
    """
    scorer = _Scorer({part.delta: part.sites for part in parts if part.delta}, code)
    edits = [(edit, at) for at, part in enumerate(parts) for edit in scorer.edits(part)]
    seen: Counter[Hashable] = Counter()
    found: list[list[RemainderEdit]] = [[] for _ in parts]
    for edit, at in sorted(edits, key=lambda found: -found[0].score):
        same = same_edit(edit.site), edit.site.oddity, edit.finding.severity
        shape, path = _shape(edit.site), edit.finding.path
        crowding = 1.5 * log2(1 + seen[path]) + 2.5 * log2(1 + seen[shape])
        found[at].append(edit._replace(score=edit.score - crowding, is_repeat=same in seen))
        seen.update(() if same in seen else (same, shape, path))
    return [
        part._replace(edits=sorted(own, key=lambda edit: (edit.is_repeat, -edit.score)))
        for part, own in zip(parts, found, strict=True)
    ]


def _shape(site: EditSite) -> Hashable:
    """The signs of an edit's first line, without its words."""
    old, new = (side.strip()[:_NEAR].partition("\n")[0] for side in site.edit)
    return site.how, _WORD.sub("w", churn.shape(old)), _WORD.sub("w", new)


class _Scorer:
    def __init__(self, files: Mapping[Delta, Sequence[EditSite]], code: Sequence[Delta]) -> None:
        self._words: dict[int, list[_NewWord]] = {}
        room = _SCORED_WORDS
        for done, (delta, sites) in enumerate(files.items()):
            share = max(room // (len(files) - done), _WORDS_PER_FILE)
            for site in sorted(sites, key=lambda site: len(site.edit[1])):
                self._words[id(site)] = own = list(islice(_new_words(delta, site), share))
                share, room = share - len(own), room - len(own)
        words = [word for own in self._words.values() for word in own]
        self._sites = Counter(same_edit(site) for sites in files.values() for site in sites)
        self._files = Counter(edit for own in files.values() for edit in set(map(same_edit, own)))
        self._brought = Counter(word.text for word in words)
        self._steps = Counter(map(_step, words))
        self._slots: dict[Hashable, Counter[str]] = defaultdict(Counter)
        self._successors: dict[str | None, set[str]] = defaultdict(set)
        for word in words:
            self._slots[_slot(word)][word.text] += 1
            self._successors[word.replaced].add(word.text)
        self._usual = {slot: max(held.values()) for slot, held in self._slots.items()}
        self._lost = Counter(
            line.strip()
            for sites in files.values()
            for site in sites
            if site.how == "lone"
            for line in set(site.edit[0].split("\n"))
        )
        # Of all runs of words in the snapshots, only those that `_score` asks about are counted.
        old, new = _distinct_lines(files) if words else ([], [])
        frames = {(word.before, word.after) for word in words}
        pairs = {pair for word in words for pair in pairwise(word[:3])}
        self._old = set(_framed(old, frames))
        self._new = Counter(_framed(new, frames))
        self._pairs = Counter(filter(pairs.__contains__, pairwise(new)))
        self._frames = Counter(map(itemgetter(0, 2), self._new.elements()))
        self._code = _new_in(code) if words else set()

    def edits(self, part: Part) -> Iterator[RemainderEdit]:
        """One edit for each place, with the score of its least explained site."""
        finding, delta, sites = part.finding, part.delta, part.sites
        if delta is None or not sites:
            return
        busy = 0.8 * log2(len(set(map(same_edit, sites))) or 1)
        arrived = set(_WORD.findall(decode(delta.all_added[:_READ_BYTES])))
        for _, group in groupby(sites, attrgetter("place")):
            own = [(*self._best(site, arrived), site) for site in group]
            own.sort(key=lambda found: -found[0])
            score, row, span, site = own[0]
            score -= busy + 0.35 * log2(len(own))
            places = self._sites[same_edit(site)]
            yield RemainderEdit(
                finding, delta, [found[3] for found in own], row, span, places, score
            )

    def _best(self, site: EditSite, arrived: set[str]) -> tuple[float, int, slice]:
        """The score of a site, and the row and columns that earn it."""
        edit = same_edit(site)
        score, row, span = 0.0, 0, site.columns.new if site.columns else slice(0, 0)
        if words := self._words[id(site)]:
            score, word = max(((self._score(w), w) for w in words), key=lambda found: found[0])
            row = word.row
            if span.stop - span.start > _NEAR or not site.columns:
                span = slice(word.column, word.column + len(word.text))
        elif site.how != "edited" and not edit[1]:
            row = self._most_missed(site.edit[0], arrived)
        kind = churn.kind_of(site)
        if site.oddity and not kind:
            return _MISPLACED, row, span
        # An edit that is repeated is probably intended, and one that looks like churn is slight.
        score -= log2(self._files[edit]) + log2(self._sites[edit])
        score -= 3.0 * (kind not in (None, churn.NUMBERS))
        # Many real faults lose content, most of all words that the file gains nowhere else.
        went = set(_WORD.findall(edit[0], 0, _READ_ROWS * _NEAR))
        if len(went) > len(words) and site.how in ("edited", "lone"):
            lost = max(len(went - arrived) - len(words), 0) / len(went)
            score += 1.0 + 3.5 * lost + 1.0 * (site.how == "lone")
        return score, row, span

    def _most_missed(self, removed: str, arrived: set[str]) -> int:
        """The row of removed lines that other files lose least, and has most words that went."""

        def worth(line: str) -> tuple[bool, int, int]:
            words = {word for word in _WORD.findall(line) if not _is_number(word)}
            return bool(words), -self._lost[line.strip()], min(len(words - arrived), 3)

        values = list(map(worth, removed.removesuffix("\n").split("\n")[:_READ_ROWS]))
        return values.index(max(values))

    def _score(self, word: _NewWord) -> float:
        before, text, after, old = word[:4]
        slot, phrase, step = _slot(word), word[:3], _step(word)
        pairs = (before, text), (text, after)
        # A word that many edits bring is probably intended.
        repeated = 0.6 * log2(self._brought[text]) + (0.9 * log2(self._steps[step]) if step else 0)
        # So is a word that the changed code has, or a phrase that the old snapshots had.
        known = (
            1.5 * (len(text) > 1 and text in self._code)
            + 0.6 * ((pairs[0] in self._code) + (pairs[1] in self._code))
            + 1.8 * (phrase in self._old)
            + 0.25 * ((self._pairs[pairs[0]] > 1) + (self._pairs[pairs[1]] > 1))
        )
        # Where much changes anyway, as ids and totals do, one more change says little.
        busy = 0.5 * log2(len(self._slots[slot]))
        busy += 0.6 * log2(len(self._successors[old])) if old else 0
        # One value replaced by another is suspicious if similar places hold something else.
        unlike = (
            1.7 * (old is not None)
            + 3.0 * (bool(old) and _is_number(old or "") == _is_number(text))
            + 3.5 * (bool(old) and (before, old, after) in self._new)
            + 3.5 * (self._frames[before, after] > self._new[phrase])
            + 0.9 * log2(self._usual[slot] / self._slots[slot][text])
        )
        return unlike - repeated - known - busy - 0.3 * _digits_kept(word)


def _new_words(delta: Delta, site: EditSite) -> Iterator[_NewWord]:
    """Each word that an edit adds. The ends of a line count as the word `\\n`."""
    old, new = site.edit
    if not new or site.how in ("moved", "wrapped"):
        return
    went = _WORD.findall(old, 0, _NEAR * 10)
    for row, line in enumerate(delta.added(site.place)):
        text, before, after = decode(line), "\n", "\n"
        start, end = 0, len(text)
        if site.columns:
            start, end = site.columns.new.start, site.columns.new.stop
            before = ["\n", *_WORD.findall(text, max(start - _NEAR, 0), start)][-1]
            after = [*_WORD.findall(text, end, end + _NEAR), "\n"][0]
        came = list(islice(_WORD.finditer(text, start, end), _SCORED_WORDS))
        replaced = "".join(went) if site.columns and len(came) <= 1 >= len(went) else None
        words = [before, *[match[0] for match in came], after]
        for at, match in enumerate(came):
            yield _NewWord(words[at], words[at + 1], words[at + 2], replaced, row, match.start())


def _framed(words: Sequence[str], frames: set[tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    """Each three words in a row whose outer two are among `frames`."""
    is_framed = map(frames.__contains__, zip(words, words[2:], strict=False))
    return compress(zip(words, words[1:], words[2:], strict=False), is_framed)


def _words_of(lines: Iterable[bytes]) -> list[str]:
    return _WORD_OR_BREAK.findall(decode(b"\n".join([b"", *lines, b""])))


def _distinct_lines(deltas: Iterable[Delta]) -> tuple[list[str], list[str]]:
    """The words of the distinct old lines, and of the new ones, in the smallest files."""
    old: dict[bytes, None] = {}
    new: dict[bytes, None] = {}
    room = _READ_BYTES
    for delta in sorted(deltas, key=_size):
        if (room := room - _size(delta)) < 0:
            break
        old |= dict.fromkeys(map(bytes.strip, delta.old_lines))
        new |= dict.fromkeys(map(bytes.strip, delta.new_lines))
    kept = _words_of(line for line in new if line in old)
    went, came = (
        [line for line in one if line not in other] for one, other in ((old, new), (new, old))
    )
    return kept + _words_of(went), kept + _words_of(came)


def _new_in(code: Iterable[Delta]) -> set[Hashable]:
    """The words and pairs of words that a file's added lines have, and its removed ones lack."""
    found: set[Hashable] = set()
    for delta in code:
        old, new = dict.fromkeys(delta.old_lines), dict.fromkeys(delta.new_lines)
        added = _words_of(line.strip() for line in new if line not in old)
        removed = _words_of(line.strip() for line in old if line not in new)
        found |= {*added, *pairwise(added)}.difference(removed, pairwise(removed))
    return found


def _size(delta: Delta) -> int:
    return max(size or 0 for size in delta.sizes)


def _is_number(word: str) -> bool:
    return word[:1].isdigit()


def _slot(word: _NewWord) -> Hashable:
    """The word's two neighbours, with all numbers treated as equal."""
    return _is_number(word.before) or word.before, _is_number(word.after) or word.after


def _step(word: _NewWord) -> int | None:
    """By how much a whole number moved. Line numbers, for one, all move by the same step."""
    old, new = word.replaced or "", word.text
    is_whole = old.isdecimal() and new.isdecimal() and len(old + new) < 40
    return int(new) - int(old) if is_whole else None


def _digits_kept(word: _NewWord) -> float:
    """How many leading digits a fraction shares with the one that it replaced."""
    if "." not in word.text or not word.replaced:
        return 0
    try:
        return min(max(-log10(abs(float(word.text) / float(word.replaced) - 1)), 0), 16)
    except (ValueError, ArithmeticError):
        return 0

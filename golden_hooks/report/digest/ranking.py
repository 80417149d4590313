"""Rank the entries of a report, so that what the rest of the change explains least comes first.

Each new word gets an outlier score. The weights began as a logistic fit to the faults that
benchmarks/ranking.py plants. They are rounded, and set by hand for what the benchmark does not
exercise: the change's code, signs, and the size of a deviation.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import compress, count, groupby, islice, pairwise
from math import inf, log2, log10

from golden_hooks.common.text import counted
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.edits import WordEdit, WordEdits
from golden_hooks.findings import SEVERITIES
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.shortlist import NewWord, Outlier, new_words, shortlist, words_of

_AHEAD_OF_MISPLACED_EDITS = 3
_SCORED_WORDS = 60_000
_WORDS_PER_FILE = 100
_READ_BYTES = 3_000_000
_BATCH_BYTES = 50_000
_FEW_CLUES = 30
_CROWD = 5
_PADDING = re.compile(r"\s+|\s*([\W_])\1{2,}\s*")

_Phrase = tuple[str, str, str]


def ranked(
    entries: Sequence[DigestEntry],
    edits: Mapping[Delta, WordEdits],
    code: Sequence[Delta],
) -> list[DigestEntry]:
    """Sort entries by severity and then by outlier score.

    `edits` are those of each file's content, and `code` holds the change's other text files.
    """
    scorer = WordScorer(edits, code)
    homes = {
        id(site): (at, finding)
        for at, entry in enumerate(entries)
        for finding, sites in zip(entry.findings, entry.sites, strict=False)
        for site in sites
    }
    found: list[list[Outlier]] = [[] for _ in entries]
    for word, score in scorer.scores():
        at, finding = homes[id(word.site)]
        found[at].append(Outlier(finding, word, score))
    scored = [
        entry._replace(outliers=(own := shortlist(outliers)), why=scorer.why(own[0].word))
        if outliers
        else entry
        for entry, outliers in zip(entries, found, strict=True)
    ]
    peers = groupby(
        sorted(scored, key=lambda entry: (_severity_order(entry), _outlier_order(entry))),
        _severity_order,
    )
    return [
        entry.at_its_outlier()
        for _, own in peers
        for entry in _with_misplaced_edits_lifted(list(own), scorer)
    ]


def _severity_order(entry: DigestEntry) -> tuple[int, ...]:
    return (
        SEVERITIES.index(entry.example.severity),
        not entry.callouts,
        bool(entry.view and entry.view.triviality),
        bool(entry.aspect),
    )


def _outlier_order(entry: DigestEntry) -> tuple[float, ...]:
    view, count = entry.view, len(entry.findings)
    if view is None:
        score = inf
    else:
        score = round(entry.outliers[0].score, 1) if entry.outliers else -2 * log2(count)
    return -score, count, -view.size if view else 0


def _with_misplaced_edits_lifted(
    entries: list[DigestEntry], scorer: WordScorer
) -> list[DigestEntry]:
    """Move up the entries in which one file makes a common edit in an unusual place.

    They score as low as the common edit, but are worth reading early. They are often harmless, so
    the first few unexplained edits stay ahead of them.
    """
    ends = [
        end
        for end, entry in enumerate(entries, 1)
        if entry.outliers and scorer.explanation(entry.outliers[0].word) is None
    ]
    cut = max(ends[:_AHEAD_OF_MISPLACED_EDITS], default=0)
    rest = sorted(
        entries[cut:], key=lambda entry: entry.outlier_note is None or len(entry.findings) > 1
    )
    return [*entries[:cut], *rest]


class WordScorer:
    """Scores each new word of a change. The less the rest explains it, the higher its score."""

    def __init__(self, files: Mapping[Delta, WordEdits], code: Sequence[Delta]) -> None:
        self._edits = files
        self._words: list[NewWord] = []
        for done, (delta, edits) in enumerate(files.items()):
            share = (_SCORED_WORDS - len(self._words)) // (len(files) - done)
            self._words += islice(new_words(delta, edits), max(share, _WORDS_PER_FILE))
        self._files = Counter(edit for edits in files.values() for edit in edits)
        self._sites: Counter[WordEdit] = Counter()
        for edits in files.values():
            for edit, sites in edits.items():
                self._sites[edit] += len(sites)
        self._brought = Counter(word.text for word in self._words)
        self._on_line = Counter((word.delta, word.line) for word in self._words)
        self._steps = Counter(map(_step, self._words))
        self._slots: dict[Hashable, Counter[str]] = defaultdict(Counter)
        self._successors: dict[str | None, set[str]] = defaultdict(set)
        for word in self._words:
            self._slots[_slot(word)][word.text] += 1
            self._successors[word.replaced].add(word.text)
        self._usual = {slot: max(held.values()) for slot, held in self._slots.items()}
        self._count_phrases()
        self._code = _new_in(code) if self._words else set()

    def scores(self) -> Iterator[tuple[NewWord, float]]:
        return ((word, self._score(word)) for word in self._words)

    def why(self, word: NewWord) -> str:
        """The strongest reason for the score."""
        if explanation := self.explanation(word):
            return explanation
        if self._survives(word):
            return "the old value stays in like places, and no other file makes this edit"
        unexplained = ", and the change's code does not explain it" * bool(self._code)
        return f"no other file makes this edit{unexplained}"

    def explanation(self, word: NewWord) -> str | None:
        """What in the rest of the change accounts for the word, if anything does."""
        edit = word.site.edit
        if self._files[edit] > 1:
            return f"the same edit is made in {counted(self._files[edit], 'snapshot')}"
        if self._is_in_code(word):
            return "its new words appear in the change's own code"
        if self._sites[edit] > 1:
            return f"the same edit is made in {counted(self._sites[edit], 'place')}"
        if (variety := len(self._slots[_slot(word)])) >= _CROWD:
            return f"one of {variety:,} different values that changed in like places"
        return None

    def _score(self, word: NewWord) -> float:
        before, text, after, old = word.before, word.text, word.after, word.replaced
        edit, slot, phrase = word.site.edit, _slot(word), (before, text, after)
        pairs = (before, text), (text, after)
        step = _step(word)
        # An edit that is repeated is probably intended.
        repeated = (
            1.0 * log2(self._files[edit])
            + 1.3 * log2(self._sites[edit])
            + 0.6 * log2(self._brought[text])
            + 0.9 * (log2(self._steps[step]) if step else 0)
        )
        # So is a word that the changed code has, or a phrase that the old snapshots had.
        known = (
            1.5 * self._is_in_code(word)
            + 0.6 * ((pairs[0] in self._code) + (pairs[1] in self._code))
            + 1.8 * (self._old[phrase] > 0)
            + 0.25 * ((self._new[pairs[0]] > 1) + (self._new[pairs[1]] > 1))
        )
        # Where much changes anyway, as ids and totals do, one more change says little.
        busy = (
            0.9 * log2(len(self._slots[slot]))
            + 0.6 * (log2(len(self._successors[old])) if old else 0)
            + 0.65 * log2(len(self._edits[word.delta]))
            + 0.35 * log2(self._on_line[word.delta, word.line])
            + 0.8 * (not edit[0].strip())
        )
        # One value replaced by another is suspicious if similar places hold something else.
        unlike = (
            1.0 * (old is not None)
            + 1.7 * (bool(old) and _is_number(old or "") == _is_number(text))
            + 2.0 * self._survives(word)
            + 1.0 * (self._frames[before, after] > self._new[phrase])
            + 0.5 * log2(self._usual[slot] / self._slots[slot][text])
        )
        # Padding and rules follow from the length of what they align or underline.
        slight = 0.3 * _digits_kept(word) + 2.5 * bool(_PADDING.fullmatch(text))
        return unlike - repeated - known - busy - slight

    def _is_in_code(self, word: NewWord) -> bool:
        return len(word.text) > 1 and word.text in self._code

    def _survives(self, word: NewWord) -> bool:
        """Whether the replaced word still stands between the same neighbours somewhere else."""
        return bool(word.replaced) and (word.before, word.replaced, word.after) in self._new

    def _count_phrases(self) -> None:
        """Count the word pairs and triples in the changed files, as far as scores need them."""
        texts = {word.text for word in self._words}
        frames = {(word.before, word.after) for word in self._words}
        openers = {first for first, _ in frames}
        wanted = texts | openers
        self._new: Counter[Hashable] = Counter()
        self._old: Counter[Hashable] = Counter()
        self._frames: Counter[Hashable] = Counter()
        # Every phrase that is needed has a new word, or the longer side of a frame.
        clues = {*texts, *(max(frame, key=lambda w: len(w.strip())) for frame in frames)}
        for batch in _batches(self._edits):
            new, added, removed = (_lines_with(clues, text) for text in batch)
            words = words_of(new)
            places = _places(words, wanted)
            kept = _framed(words, places, frames)
            self._new.update(kept)
            self._frames.update(phrase[::2] for phrase in kept)
            around = _triples(words, [at - 1 for at in places if at and words[at] in texts])
            # A pair of two new words is met from both sides, and counts once.
            self._new.update(phrase[1:] for phrase in around)
            self._new.update(phrase[:2] for phrase in around if phrase[0] not in texts)
            # The old files are the new ones, but for the lines that differ.
            went, came = (
                _framed(own, _places(own, openers), frames)
                for own in map(words_of, (removed, added))
            )
            self._old.update([*kept, *went])
            self._old.subtract(Counter(came))


def _batches(deltas: Iterable[Delta]) -> Iterator[Iterator[bytes]]:
    """The new text, added lines and removed lines of the smallest files, joined into batches."""
    room, batch, held = _READ_BYTES, [], 0
    for delta in sorted(deltas, key=_size):
        if (room := room - _size(delta)) < 0:
            break
        batch.append((delta.new or b"", delta.all_added, delta.all_removed))
        if (held := held + _size(delta)) > _BATCH_BYTES:
            yield map(b"\n".join, zip(*batch, strict=True))
            batch, held = [], 0
    if batch:
        yield map(b"\n".join, zip(*batch, strict=True))


def _lines_with(clues: set[str], text: bytes) -> bytes:
    """Drop the lines that hold no clue, if clues are few. That is faster than splitting them."""
    if len(clues) > _FEW_CLUES or "\n" in clues:
        return text
    search = re.compile("|".join(map(re.escape, clues)).encode("utf-8", "surrogateescape")).search
    return b"\n".join(filter(search, text.split(b"\n")))


def _places(words: list[str], wanted: set[str]) -> list[int]:
    return list(compress(count(), map(wanted.__contains__, words)))


def _framed(words: list[str], starts: list[int], frames: set[tuple[str, str]]) -> list[_Phrase]:
    """The three-word phrases at `starts` whose first and last word are one of the `frames`."""
    return [phrase for phrase in _triples(words, starts) if phrase[::2] in frames]


def _new_in(code: Iterable[Delta]) -> set[Hashable]:
    """The words and pairs of words that a file's added lines have, and its removed ones lack."""
    found: set[Hashable] = set()
    for delta in code:
        old, new = dict.fromkeys(delta.old_lines), dict.fromkeys(delta.new_lines)
        added = words_of(b"".join(line for line in new if line not in old))
        removed = words_of(b"".join(line for line in old if line not in new))
        found |= {*added, *pairwise(added)}.difference(removed, pairwise(removed))
    return found


def _triples(words: list[str], starts: list[int]) -> list[_Phrase]:
    """The run of three words from each start that has one."""
    end = len(words) - 2
    return [(words[at], words[at + 1], words[at + 2]) for at in starts if at < end]


def _size(delta: Delta) -> int:
    return max(size or 0 for size in delta.sizes)


def _is_number(word: str) -> bool:
    return word[:1].isdigit()


def _slot(word: NewWord) -> Hashable:
    """The word's two neighbours, with all numbers treated as equal."""
    return _is_number(word.before) or word.before, _is_number(word.after) or word.after


def _step(word: NewWord) -> int | None:
    """By how much a whole number moved. Line numbers, for one, all move by the same step."""
    old, new = word.replaced or "", word.text
    is_whole = old.isdecimal() and new.isdecimal() and len(old + new) < 40
    return int(new) - int(old) if is_whole else None


def _digits_kept(word: NewWord) -> float:
    """How many leading digits a fraction shares with the one that it replaced."""
    if "." not in word.text or not word.replaced:
        return 0
    try:
        return min(max(-log10(abs(float(word.text) / float(word.replaced) - 1)), 0), 16)
    except (ValueError, ArithmeticError):
        return 0

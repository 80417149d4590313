"""Find, word by word, the differences that also occur between runs of the reference."""

from __future__ import annotations

import re
from collections.abc import Sequence

from golden_hooks.diff.delta import Delta, Hunk

# A number, time or id counts as one word, so that digits that agree by chance do not match.
_WORD = re.compile(rb"[\w\x80-\xff+-]+(?:[.:][\w\x80-\xff+-]+)*| +|.", re.DOTALL)
_LABEL = re.compile(rb"[A-Za-z_\x80-\xff]\D*+\d{0,2}")

Landmark = tuple[bytes, int]
"""A position in an output: the last plain word on its line, and the values counted since."""


def without_noise(references: Sequence[bytes], candidates: Sequence[bytes]) -> bytes:
    """Return the first candidate output, with its noisy words replaced by the first reference's.

    A position is noisy if the references differ there, or if another run of the candidate matches
    them.
    """
    if len(set(references)) == 1 and len(set(candidates)) == 1:
        return candidates[0]
    base, *others = (_WORD.findall(data) for data in dict.fromkeys(references))
    words, *reruns = (_WORD.findall(data) for data in dict.fromkeys(candidates))
    if others and all(sorted(other) == sorted(base) for other in (*others, words)):
        return references[0]  # Only the order varies, and a few runs cannot show every order.
    noise = [hunk for other in others for hunk in _hunks(base, other)]
    noisy = _covered(noise)
    elastic = _covered([hunk for hunk in noise if not _keeps_length(hunk)], margin=1)
    # A slash between two noisy words is noise too: in base64, runs may share one by chance.
    noisy |= {at for at in range(1, len(base)) if base[at] == b"/" and {at - 1, at + 1} <= noisy}
    differing = [_covered(_hunks(base, rerun), margin=1) for rerun in reruns]
    pieces, at = [], 0
    for hunk in _hunks(base, words):
        place = _covered([hunk]) or {hunk.old_start}
        explained = _within(place, hunk, noisy, elastic)
        if explained or any(place.isdisjoint(places) for places in differing):
            pieces += words[at : hunk.new_start] + base[hunk.old_start : hunk.old_end]
            at = hunk.new_end
    return b"".join(pieces + words[at:])


def steady_edits(
    references: Sequence[bytes], candidates: Sequence[bytes]
) -> tuple[list[bytes], list[bytes]]:
    """Return the words that the candidate removes in every run, and those that it adds."""
    olds, news = ([_WORD.findall(data) for data in runs] for runs in (references, candidates))
    base, words = olds[0], _WORD.findall(without_noise(references, candidates))
    always_old, always_new = (set(runs[0]).intersection(*runs[1:]) for runs in (olds, news))
    removed: list[bytes] = []
    added: list[bytes] = []
    for hunk in _hunks(base, words):
        old, new = base[hunk.old_start : hunk.old_end], words[hunk.new_start : hunk.new_end]
        if not _keeps_length(hunk):
            # Ignore words that both sides have, so that an extra line with a timestamp is not an
            # edit.
            old = [word for word in old if word not in always_new]
            new = [word for word in new if word not in always_old]
        removed += filter(always_old.__contains__, old)
        added += filter(always_new.__contains__, new)
    return removed, added


def landmarks(old: bytes, new: bytes) -> set[Landmark]:
    """Locate each difference between two outputs, in a form that is comparable across cases."""
    words, found = _WORD.findall(old), set()
    differing = {hunk.old_start for hunk in _hunks(words, _WORD.findall(new))}
    label, values = b"", 0
    for at, word in enumerate([*words, b""]):
        if at in differing:
            found.add((label, values))
        if word == b"\n":
            label, values = b"", 0
        elif _LABEL.fullmatch(word):
            label, values = word, 0
        else:
            values += word[:1].isalnum()
    return found


def _within(place: set[int], hunk: Hunk, noisy: set[int], elastic: set[int]) -> bool:
    """Whether a change is noise. It may add or remove words only where the reference does too."""
    if _keeps_length(hunk):
        return place <= noisy
    return not place.isdisjoint(elastic) and all(at in noisy or at in elastic for at in place)


def _hunks(old: list[bytes], new: list[bytes]) -> list[Hunk]:
    if len(old) == len(new):
        return [Hunk(at, at + 1, at, at + 1) for at, word in enumerate(old) if word != new[at]]
    lines = (b"".join(b"%b\n" % word.replace(b"\n", b"\\n") for word in run) for run in (old, new))
    return [piece for hunk in Delta(*lines).hunks for piece in _split(hunk)]


def _split(hunk: Hunk) -> list[Hunk]:
    if not _keeps_length(hunk):
        return [hunk]
    shift = hunk.new_start - hunk.old_start
    return [Hunk(at, at + 1, at + shift, at + shift + 1) for at in range(*hunk[:2])]


def _keeps_length(hunk: Hunk) -> bool:
    return hunk.old_end - hunk.old_start == hunk.new_end - hunk.new_start


def _covered(hunks: Sequence[Hunk], margin: int = 0) -> set[int]:
    return {at for hunk in hunks for at in range(hunk.old_start - margin, hunk.old_end + margin)}

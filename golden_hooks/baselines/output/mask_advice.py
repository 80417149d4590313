"""Advise on masks: suggest missing ones, and show when they hide too much."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.baselines.output.comparison import compare
from golden_hooks.baselines.output.masks import (
    NAMED,
    OSC,
    PLACEHOLDER,
    REPO_PATH,
    Mask,
    Masker,
    masked,
)
from golden_hooks.baselines.output.modes import Comparison
from golden_hooks.common.text import clipped, decode, shell_word
from golden_hooks.diff.delta import Delta

_MASKS_SUGGESTED = 5
_UNIX_TIME = rb"(?<![\d.])[12]\d{9}(?:\.?\d{1,9})?\b"
_GUESSES = 60
_LINES_STUDIED = 200
_LINE_LIMIT = 10_000
_WORD = r"(\w+(?:[.:+/=-]\w+)*)"
_SHAPES = (r"\d+", r"[\d.]+", "[0-9a-f]+", r"\w+", r"[\w.:+/=-]+")


def assess_masks(
    masks: Sequence[Mask], runs: Sequence[bytes], roots: Sequence[str], hide: Masker = masked
) -> tuple[tuple[Mask, ...], list[str]]:
    """Set `varied` on each mask, and warn about masks that hide nothing or constant text."""
    seen = [hide(run, masks, roots).hidden for run in runs]
    assessed, warnings = [], []
    for mask in masks:
        first, last = seen[0][mask], seen[-1][mask]
        assessed.append(mask._replace(varied=first != last if len(runs) > 1 else None))
        pairs = zip(first, last, strict=False)
        steady = next(filter(None, (_steady_text(mask, *pair) for pair in pairs)), "")
        if not first and not last:
            warnings.append(f"the mask {mask.label} hides nothing")
        # These two vary between machines, but seldom between two runs.
        elif steady and len(runs) > 1 and mask.name not in (REPO_PATH, OSC):
            warnings.append(
                f"the mask {mask.label} hides text that was equal on both runs, "
                f"such as '{clipped(steady, 80)}'; narrow it, unless that text varies elsewhere"
            )
    return tuple(assessed), warnings


def _steady_text(mask: Mask, one: str, other: str) -> str:
    """Return the words that two matches share, except timestamps and the pattern's own words."""
    if one == other:
        return one
    if mask.pattern is None:
        return ""
    words = (re.findall(_WORD, re.sub(NAMED["timestamp"], "", text)) for text in (one, other))
    common = (word for word, twin in zip(*words, strict=False) if word == twin)
    return " ".join(word for word in common if word not in mask.pattern.replace("\\", ""))


def advice(first: bytes, second: bytes, roots: Sequence[str]) -> str:
    """Suggest how to make two outputs equal. A mask is tested before it is suggested."""
    if sorted(re.findall(rb"\w+|\S", first)) == sorted(re.findall(rb"\w+|\S", second)):
        return "only the order or the spacing varies, so sort the output"
    # Unix times also differ only in their last digits, but would soon exceed the tolerance.
    is_close = compare(first, second, Comparison("numbers", 0, 1e-9)) is None
    if is_close and re.findall(_UNIX_TIME, first) == re.findall(_UNIX_TIME, second):
        return "only the last digits of numbers vary, so add: --compare numbers --rtol 1e-9"
    try:
        if masks := _fitting_masks(first, second, roots):
            return f"if that is noise, add: {' '.join(map(_flags, masks))}"
    except BaselineFault:
        pass  # A guessed pattern timed out.
    return "make the output deterministic, or hide what varies with --mask REGEX --why TEXT"


def _flags(mask: Mask) -> str:
    if mask.name:
        return f"--named-mask {mask.name}"
    return f"--mask {shell_word(mask.pattern or '')} --why 'WHY IT VARIES'"


def _fitting_masks(first: bytes, second: bytes, roots: Sequence[str]) -> list[Mask]:
    """Find masks that make the two outputs equal, trying the named ones first; else none."""
    masks: list[Mask] = []
    for mask in (Mask(name=name) for name in NAMED if name != REPO_PATH):
        one, other = (masked(run, [mask], roots) for run in (first, second))
        if one.hidden != other.hidden:
            masks.append(mask)
            first, second = one.data, other.data
    for pattern in dict.fromkeys(islice(_patterns(Delta(first, second)), _GUESSES)):
        if first == second or len(masks) >= _MASKS_SUGGESTED:
            break
        mask = Mask(pattern)
        one, other = (masked(run, [mask]) for run in (first, second))
        pairs = list(zip(one.hidden[mask], other.hidden[mask], strict=False))
        if pairs and all(text != twin for text, twin in pairs):
            masks.append(mask)
            first, second = one.data, other.data
    return masks if first == second else []


def _patterns(delta: Delta) -> Iterator[str]:
    """Yield candidate patterns for each word that differs, from the simplest to the narrowest."""
    pairs = (
        pair
        for hunk in delta.hunks
        for pair in zip(delta.removed(hunk), delta.added(hunk), strict=False)
    )
    for lines in islice(pairs, _LINES_STUDIED):
        old, new = (re.split(_WORD, decode(line[:_LINE_LIMIT]).rstrip("\r\n")) for line in lines)
        for at in range(1, min(len(old), len(new)), 2):
            if old[at] != new[at]:
                yield from _word_patterns(old, new, at)


def _word_patterns(old: list[str], new: list[str], at: int) -> Iterator[str]:
    """Yield patterns for the word at index `at`. The lists alternate separators and words."""
    # Keep a label such as `req-` or `pid=`, but no digits that merely happened to agree.
    label = re.match(r"(?:[^\W\d]+[.:+/=_-])*", old[at])
    prefix = label[0] if label and new[at].startswith(label[0]) else ""
    words = (old[at][len(prefix) :], new[at][len(prefix) :])
    shape = next((s for s in _SHAPES if all(re.fullmatch(s, word) for word in words)), _SHAPES[-1])
    start = at - 2 if at > 2 and old[at - 2] == new[at - 2] else at - 1
    before = ("^" if at == 1 and not prefix else "") + _literal(prefix or "".join(old[start:at]))
    pattern = f"^{shape}" if before == "^" else f"(?<={before}){shape}"
    yield pattern
    after = _literal("".join(old[at + 1 : at + 3]))
    yield f"{pattern}(?={after})" if after else f"{pattern}$"
    yield rf"{pattern[:-1]}{{{len(words[0])}}}\b"


def _literal(text: str) -> str:
    return re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", text)


def newly_hidden(
    output: bytes,
    old: Sequence[Mask],
    new: Sequence[Mask],
    roots: Sequence[str],
    hide: Masker = masked,
) -> Delta | None:
    """Return a diff of what the new masks hide and the old ones did not, or None."""
    if [mask.label for mask in old] == [mask.label for mask in new]:
        return None
    delta = Delta(hide(output, old, roots).data, hide(output, new, roots).data)
    for hunk in delta.hunks:
        before, after = (_unmasked(lines) for lines in (delta.removed(hunk), delta.added(hunk)))
        # If a mask was only narrowed, the old visible text is a subsequence of the new.
        remaining = iter(after)
        if not all(byte in remaining for byte in before):
            return delta
    return None


def _unmasked(lines: list[bytes]) -> bytes:
    return re.sub(PLACEHOLDER.encode(), b"", b"".join(lines))

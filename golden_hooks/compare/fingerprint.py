"""Identify what the two sides of a mismatch did, in a form that a later run can repeat. No I/O."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.compare.differences import MISMATCH, Difference, differences, in_key_order
from golden_hooks.compare.noise import steady_edits
from golden_hooks.compare.observe import STDOUT, Observation, Reading
from golden_hooks.compare.settings import Rules


class Unsteady(Exception):
    """No digest would hold for a later run. The message is a clause that says why."""


class Fingerprint(NamedTuple):
    old: str
    new: str
    shown: dict[str, tuple[bytes, bytes]]
    """For each part that differs, the two texts to diff."""


def fingerprint(
    found: Sequence[Difference],
    references: Sequence[Observation],
    candidates: Sequence[Observation],
    rules: Rules,
) -> Fingerprint:
    """Digests of the parts that were `found` to differ, if further runs of both sides agree."""
    parts = {difference.part for difference in found}
    for again in (*found, *differences(references, candidates, rules)):
        if again.kind != MISMATCH:
            raise Unsteady(f"the reference varies in {again.part}; add a mask")
        if again.part not in parts and not again.hidden_by:
            raise Unsteady(f"the candidate varies in {again.part}")
    digests, shown = (hashlib.sha256(), hashlib.sha256()), {}
    for difference in sorted(found, key=lambda difference: difference.part):
        part = difference.part
        olds = [difference.expected, *(run.parts[part] for run in references)]
        news = [difference.actual, *(run.parts[part] for run in candidates)]
        is_json = rules.comparison.mode == "json" and part.endswith(STDOUT)
        texts = (
            _steady(olds, is_json, f"the reference varies in {part}; add a mask"),
            _steady(news, is_json, f"the candidate varies in {part}"),
        )
        hidden = _hidden_edits(olds, news)
        for digest, text, words in zip(digests, texts, hidden, strict=True):
            for field in (part.encode(), text, words):
                digest.update(b"%d:%b" % (len(field), field))
        shown[part] = (olds[0].normalized, news[0].normalized) if any(hidden) else difference.shown
    return Fingerprint(digests[0].hexdigest(), digests[1].hexdigest(), shown)


def _steady(runs: Sequence[Reading], is_json: bool, complaint: str) -> bytes:
    texts = {in_key_order(run.masked.data) if is_json else run.masked.data for run in runs}
    if len(texts) > 1:
        raise Unsteady(complaint)
    return texts.pop()


def _hidden_edits(olds: Sequence[Reading], news: Sequence[Reading]) -> tuple[bytes, bytes]:
    """The words that changed under a mask although they are no noise: a mask must be earned."""
    edits = steady_edits(*([_hidden(run) for run in runs] for runs in (olds, news)))
    # A line break only parts two matches, and the masked text shows how many there are.
    removed, added = (b"\0".join(word for word in words if word != b"\n") for words in edits)
    return removed, added


def _hidden(run: Reading) -> bytes:
    matches = (match for found in run.masked.hidden.values() for match in found)
    return "\n".join(matches).encode("utf-8", "surrogateescape")

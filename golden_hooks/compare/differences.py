"""Compare a candidate's runs with a reference's, one observed part at a time. No I/O."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.baselines.output.compare_json import JsonNumber, parse_json
from golden_hooks.baselines.output.comparison import compare
from golden_hooks.baselines.output.folders import compare_folders
from golden_hooks.baselines.output.masks import Mask
from golden_hooks.baselines.output.modes import Comparison, Mismatch
from golden_hooks.compare.noise import without_noise
from golden_hooks.compare.observe import EXIT_CODE, FILES, STDOUT, Observation, Reading
from golden_hooks.compare.settings import Rules

MISMATCH, NONDETERMINISM = "mismatch", "nondeterminism"


class Difference(NamedTuple):
    part: str
    kind: str
    expected: Reading
    actual: Reading
    """The candidate's reading; for nondeterminism, that of another run of the reference."""
    summary: str
    shown: tuple[bytes, bytes]
    """The two texts to diff in the report."""
    hidden_by: tuple[Mask, ...] = ()
    """The masks that cover the difference, although the reference never varied there."""


def differences(
    references: Sequence[Observation], candidates: Sequence[Observation], rules: Rules
) -> list[Difference]:
    """Classify each difference between the runs, mismatches first."""
    found = []
    for part in references[0].parts:
        olds, news = ([run.parts[part] for run in runs] for runs in (references, candidates))
        if difference := _Part(part, rules.comparison).difference(olds, news):
            found.append(difference)
    return sorted(found, key=lambda difference: difference.kind != MISMATCH)


class _Part:
    def __init__(self, name: str, comparison: Comparison) -> None:
        self._name = name
        # Only stdout and .json files are JSON documents, and an exit code has no tolerance.
        exact = comparison.mode == "json" and not name.endswith((STDOUT, FILES))
        self._comparison = Comparison() if exact or name.endswith(EXIT_CODE) else comparison

    def difference(self, olds: list[Reading], news: list[Reading]) -> Difference | None:
        first, texts = olds[0], [old.masked.data for old in olds]
        noise = next(filter(None, (self._between(first, old) for old in olds[1:])), None)
        found = next(filter(None, (self._between(first, new) for new in news)), None)
        if not noise:
            return found or self._hidden(olds, news)
        if found and (rest := self._beyond_noise(texts, [new.masked.data for new in news])):
            remarks = filter(None, (rest[0].summary, "noise is shown as the reference has it"))
            return found._replace(summary="; ".join(remarks), shown=rest[1])
        return noise._replace(kind=NONDETERMINISM)

    def _between(self, old: Reading, new: Reading) -> Difference | None:
        mismatch = self._compare(old.masked.data, new.masked.data)
        if mismatch is None:
            return None
        shown = old.masked.data, mismatch.shown
        return Difference(self._name, MISMATCH, old, new, mismatch.summary, shown)

    def _hidden(self, olds: list[Reading], news: list[Reading]) -> Difference | None:
        """Find a difference that a mask hides although the reference is deterministic there."""
        unjustified = tuple(
            mask for mask in olds[0].masked.hidden if _hides_steady_text(mask, olds, news)
        )
        if not unjustified:
            return None
        # The matches may only be reordered, which JSON allows.
        rest = self._beyond_noise(*([run.normalized for run in runs] for runs in (olds, news)))
        if rest is None:
            return None
        return Difference(self._name, MISMATCH, olds[0], news[0], "", rest[1], unjustified)

    def _beyond_noise(
        self, olds: list[bytes], news: list[bytes]
    ) -> tuple[Mismatch, tuple[bytes, bytes]] | None:
        """Return the mismatch that remains once noise is removed, with the two texts to show."""
        if self._comparison.mode == "json" and not self._name.endswith(FILES):
            olds, news = list(map(in_key_order, olds)), list(map(in_key_order, news))
        mismatch = self._compare(olds[0], without_noise(olds, news))
        return None if mismatch is None else (mismatch, (olds[0], mismatch.shown))

    def _compare(self, old: bytes, new: bytes) -> Mismatch | None:
        comparator = compare_folders if self._name.endswith(FILES) else compare
        return comparator(old, new, self._comparison)


def _hides_steady_text(mask: Mask, olds: list[Reading], news: list[Reading]) -> bool:
    """Whether the mask hides a change to text that was equal in all runs of the reference."""
    references, candidates = (
        ["\n".join(run.masked.hidden[mask]).encode("utf-8", "surrogateescape") for run in runs]
        for runs in (olds, news)
    )
    return without_noise(references, candidates) != references[0]


def in_key_order(data: bytes) -> bytes:
    """Reformat JSON with sorted keys and one value per line. Other data is returned unchanged."""
    try:
        return _spelled(parse_json(data)).encode() + b"\n"
    except ValueError:
        return data


def _spelled(value: object) -> str:
    if isinstance(value, dict):
        members = (f"{json.dumps(key)}: {_spelled(value[key])}" for key in sorted(value))
        return "{" + ",\n".join(members) + "}"
    if isinstance(value, list):
        return "[" + ",\n".join(map(_spelled, value)) + "]"
    return value.text if isinstance(value, JsonNumber) else json.dumps(value)

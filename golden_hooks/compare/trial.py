"""Run each case as many times as needed to tell a real mismatch from noise."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from golden_hooks.baselines.capture import last_words
from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.compare.corpus import Case
from golden_hooks.compare.differences import MISMATCH, NONDETERMINISM, Difference, differences
from golden_hooks.compare.noise import Landmark, landmarks
from golden_hooks.compare.observe import STDOUT, Observation
from golden_hooks.compare.sandbox import TimedOut, Unobserved
from golden_hooks.compare.settings import Rules, Settings
from golden_hooks.compare.sides import ComparedSides, Side

SAME, ENVIRONMENT, UNOBSERVED = "same", "environment", "unobserved"
VERSION_SPECIFIC = "version-specific"
_STEADY_RUNS = 4
"""A reference with this many identical runs is treated as deterministic."""
_NOISY_RUNS = 8
_ENVIRONMENT_ROUNDS = 4

SideObserver = Callable[[Side, Mapping[str, str]], Observation]
Spot = tuple[str, Landmark]
"""An observed part, such as stdout, and a position in it."""
_MAX_REFERENCE_RUNS = 24

CaseObserver = Callable[[Case, Side, Mapping[str, str]], Observation]


class Series(NamedTuple):
    """The runs of one case on one reference and the candidate, with the same `pins`."""

    references: list[Observation]
    candidates: list[Observation]
    differences: list[Difference]
    pins: Mapping[str, str]

    @property
    def kind(self) -> str:
        return self.differences[0].kind if self.differences else SAME


class CaseResult(NamedTuple):
    case: Case
    kind: str
    reference: Side | None = None
    differences: Sequence[Difference] = ()
    remark: str = ""
    rejected: bool = False
    """Whether the reference exited with a code other than 0."""
    killed: bool = False
    silent: bool = False
    noisy: frozenset[Spot] = frozenset()
    """Where the reference differed from itself, masked or not."""
    series: Series | None = None
    """The runs, kept while noise seen in other cases may still change the result."""
    printed: str | None = None
    """The SHA-256 of the candidate's stdout."""
    reference_printed: str | None = None


class Trial:
    def __init__(
        self, case: Case, sides: ComparedSides, settings: Settings, observe: SideObserver
    ) -> None:
        self._case = case
        self._sides = sides
        self._settings = settings
        self._observe = observe

    def result(self) -> CaseResult:
        try:
            outcomes = [self._against(reference) for reference in self._sides.references]
        except TimedOut as fault:
            return self._after_timeout(fault)
        except (Unobserved, BaselineFault) as fault:
            return CaseResult(self._case, UNOBSERVED, remark=str(fault))
        return self._across_versions(outcomes) if outcomes[1:] else outcomes[0][0]

    def _after_timeout(self, first: TimedOut) -> CaseResult:
        """Classify a timeout.

        It is a mismatch only if the candidate times out again, and every reference ends within half
        the time limit.
        """
        unobserved = CaseResult(self._case, UNOBSERVED, remark=str(first))
        if first.side != self._sides.candidate:
            return unobserved
        try:
            self._observe(first.side, {})
        except TimedOut:
            pass
        except (Unobserved, BaselineFault):
            return unobserved
        else:
            return unobserved._replace(remark=f"{first}, but not in every run")
        for reference in self._sides.references:
            began = time.monotonic()
            try:
                self._observe(reference, {})
            except (Unobserved, BaselineFault) as fault:
                return unobserved._replace(remark=f"{first}, and {fault}")
            if (took := time.monotonic() - began) > self._settings.timeout / 2:
                remark = f"{first}, and {reference.label} needs {took:.1f} s; raise --timeout"
                return unobserved._replace(remark=remark)
        remark = f"{first}, twice, where {self._sides.references[0].label} answers"
        return CaseResult(self._case, MISMATCH, self._sides.references[0], remark=remark)

    def _against(self, reference: Side) -> tuple[CaseResult, Series]:
        series = self._series(reference, {}, thorough=True)
        old, new = series.references[0], series.candidates[0]
        kind = series.kind
        if kind == SAME and old.crashed:
            raise Unobserved(f"both sides crashed (exit code {old.exit_code})")
        if kind == SAME and not old.exit_code and (complaint := old.missing_program(reference)):
            raise Unobserved(f"a part of the command could not start{last_words(complaint)}")
        if kind != SAME and self._settings.pins != self._settings.variables:
            pinned = self._series(reference, self._settings.pins, thorough=kind != MISMATCH)
            if pinned.kind == SAME and self._follows_the_pins(reference):
                kind = ENVIRONMENT
            elif kind == NONDETERMINISM and pinned.kind == MISMATCH:
                kind, series = MISMATCH, pinned
        is_open = kind == MISMATCH or (kind == SAME and len(series.candidates) > 1)
        result = CaseResult(
            self._case,
            kind,
            reference,
            series.differences,
            rejected=old.exit_code != 0,
            killed=new.killed,
            silent=old.silent,
            noisy=_noisy(series.references),
            series=series if is_open else None,
            printed=hashlib.sha256(new.parts[STDOUT].raw).hexdigest(),
            reference_printed=hashlib.sha256(old.parts[STDOUT].raw).hexdigest(),
        )
        return result, series

    def _series(self, reference: Side, pins: Mapping[str, str], *, thorough: bool) -> Series:
        """Run the reference before and after the candidate, so a clock tick shows as noise."""
        candidate, rules = self._sides.candidate, self._settings.rules
        olds, news = [self._observe(reference, pins)], [self._observe(candidate, pins)]
        while True:
            olds.append(self._observe(reference, pins))
            found = differences(olds, news, rules)
            mismatches = [difference for difference in found if difference.kind == MISMATCH]
            if not mismatches or len(olds) >= _NOISY_RUNS:
                break
            under_masks = all(difference.hidden_by for difference in mismatches)
            if under_masks or (thorough and not _is_steady(olds)):
                news.append(self._observe(candidate, pins))  # The mismatch may be random.
            elif not thorough or len(olds) >= _STEADY_RUNS:
                break
        return Series(olds, news, found, pins)

    def _follows_the_pins(self, reference: Side) -> bool:
        """Whether, in every round, the difference shows without the pins and not with them."""
        return all(
            self._series(reference, {}, thorough=False).kind != SAME
            and self._series(reference, self._settings.pins, thorough=False).kind == SAME
            for _ in range(_ENVIRONMENT_ROUNDS)
        )

    def _across_versions(self, outcomes: list[tuple[CaseResult, Series]]) -> CaseResult:
        """Combine the results for several references. The candidate must match at least one."""
        by_kind = {result.kind: result for result, _ in reversed(outcomes)}
        mismatch = by_kind.get(MISMATCH)
        match = by_kind.get(SAME)
        if mismatch is None or NONDETERMINISM in by_kind or (ENVIRONMENT in by_kind and not match):
            return by_kind.get(NONDETERMINISM) or by_kind.get(ENVIRONMENT) or by_kind[SAME]
        rules, mismatch = self._settings.rules, mismatch._replace(series=None)
        runs = [series.references for _, series in outcomes]
        if not any(differences(runs[0], other[:1], rules) for other in runs[1:]):
            return mismatch._replace(remark="all references agree here")
        if match and match.reference:
            remark = f"it behaves as {match.reference.label}"
            return mismatch._replace(kind=VERSION_SPECIFIC, remark=remark)
        pooled = [run for series in runs for run in series]
        if not differences(pooled, outcomes[0][1].candidates, rules):
            remark = "a mask covers it, and the references differ there too"
            return mismatch._replace(kind=VERSION_SPECIFIC, remark=remark)
        return mismatch._replace(remark="the references differ, and it behaves as none of them")


def _noisy(runs: Sequence[Observation]) -> frozenset[Spot]:
    return frozenset(
        (part, landmark)
        for part, first in runs[0].parts.items()
        for other in {run.parts[part].normalized for run in runs[1:]} - {first.normalized}
        for landmark in landmarks(first.normalized, other)
    )


def _is_steady(runs: Sequence[Observation]) -> bool:
    texts = [[part.masked.data for part in run.parts.values()] for run in runs]
    return all(text == texts[0] for text in texts)


def reconsidered(
    results: Sequence[CaseResult], rules: Rules, observe: CaseObserver
) -> list[CaseResult]:
    """Reclassify doubtful cases, using the noise seen in all cases.

    Coarse noise, such as a duration of `0.01 s`, may show in only some cases. A candidate that
    matched only on a rerun passes if the reference varies at that position in any case. A mismatch
    at such a position stands only after many more runs of the reference.
    """
    noisy = frozenset().union(*(result.noisy for result in results))
    settled, has_failed = [], False
    for result in results:
        if (series := result.series) and result.reference:
            found = _first_mismatches(series.references, series, rules)
            varies = _places(found) <= noisy
            if (result.kind == SAME and not varies) or (result.kind == MISMATCH and varies):
                again = partial(observe, result.case, result.reference, series.pins)
                # One confirmed mismatch decides the verdict.
                limit = 0 if has_failed else _MAX_REFERENCE_RUNS
                result = rerun_reference(result, series, found, rules, again, limit)
                has_failed = has_failed or result.kind == MISMATCH
        settled.append(result)
    return settled


def rerun_reference(
    result: CaseResult,
    series: Series,
    found: list[Difference],
    rules: Rules,
    again: Callable[[], Observation],
    limit: int,
) -> CaseResult:
    """Call `again` until the reference's runs explain the `found` differences, or reach `limit`."""
    runs = list(series.references)
    try:
        while found and len(runs) < limit:
            runs.append(again())
            found = _first_mismatches(runs, series, rules)
    except (Unobserved, BaselineFault) as fault:
        return CaseResult(result.case, UNOBSERVED, remark=str(fault))
    # A mismatch in a later run of the candidate still counts.
    found = found or differences(runs, series.candidates, rules)
    return result._replace(kind=found[0].kind if found else SAME, differences=found)


def _first_mismatches(runs: list[Observation], series: Series, rules: Rules) -> list[Difference]:
    """Return the mismatches of the candidate's first run, ignoring its reruns."""
    found = differences(runs, series.candidates[:1], rules)
    return [difference for difference in found if difference.kind == MISMATCH]


def _places(found: Sequence[Difference]) -> set[Spot]:
    return {(one.part, mark) for one in found for mark in landmarks(*one.shown)}

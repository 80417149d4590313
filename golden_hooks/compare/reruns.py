"""Rerun doubtful cases, because coarse noise such as `0.01 s` may show only in other cases."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from golden_hooks.baselines.output.faults import BaselineFault
from golden_hooks.compare.corpus import Case
from golden_hooks.compare.differences import MISMATCH, Difference, differences
from golden_hooks.compare.noise import landmarks
from golden_hooks.compare.observe import Observation
from golden_hooks.compare.sandbox import Unobserved
from golden_hooks.compare.settings import Rules
from golden_hooks.compare.sides import Side
from golden_hooks.compare.trial import SAME, UNOBSERVED, Result, Series, Spot

_PATIENT_RUNS = 24

CaseObserver = Callable[[Case, Side, Mapping[str, str]], Observation]


def reconsidered(results: Sequence[Result], rules: Rules, observe: CaseObserver) -> list[Result]:
    """Reclassify doubtful cases, using the noise seen in all cases.

    A candidate that matched only on a rerun is accepted where the reference also varies, in any
    case. A mismatch at such a position is confirmed only after many more runs of the reference.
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
                limit = 0 if has_failed else _PATIENT_RUNS
                result = rerun_reference(result, series, found, rules, again, limit)
                has_failed = has_failed or result.kind == MISMATCH
        settled.append(result)
    return settled


def rerun_reference(
    result: Result,
    series: Series,
    found: list[Difference],
    rules: Rules,
    again: Callable[[], Observation],
    limit: int,
) -> Result:
    """Call `again` until the reference's runs explain the `found` differences, or reach `limit`."""
    runs = list(series.references)
    try:
        while found and len(runs) < limit:
            runs.append(again())
            found = _first_mismatches(runs, series, rules)
    except (Unobserved, BaselineFault) as fault:
        return Result(result.case, UNOBSERVED, remark=str(fault))
    # A mismatch in a later run of the candidate still counts.
    found = found or differences(runs, series.candidates, rules)
    return result._replace(kind=found[0].kind if found else SAME, differences=found)


def _first_mismatches(runs: list[Observation], series: Series, rules: Rules) -> list[Difference]:
    """The mismatches of the candidate's first run, ignoring its reruns."""
    found = differences(runs, series.candidates[:1], rules)
    return [difference for difference in found if difference.kind == MISMATCH]


def _places(found: Sequence[Difference]) -> set[Spot]:
    return {(one.part, mark) for one in found for mark in landmarks(*one.shown)}

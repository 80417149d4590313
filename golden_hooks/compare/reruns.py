"""Coarse noise, such as `0.01 s`, can hide from the few runs of one case. Other cases show it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from golden_hooks.compare.corpus import Case
from golden_hooks.compare.differences import MISMATCH, Difference, differences
from golden_hooks.compare.noise import landmarks
from golden_hooks.compare.observe import Observation
from golden_hooks.compare.sandbox import Unobserved
from golden_hooks.compare.settings import Rules
from golden_hooks.compare.sides import Side
from golden_hooks.compare.trial import SAME, UNOBSERVED, Result, Series, Spot
from golden_hooks.output.faults import BaselineFault

_PATIENT_RUNS = 24

CaseObserver = Callable[[Case, Side, Mapping[str, str]], Observation]


def reconsidered(results: Sequence[Result], rules: Rules, observe: CaseObserver) -> list[Result]:
    """Settle the cases that the noise of the whole run calls into question.

    A candidate that agreed only on a further run is excused where the reference varies too, in
    any case. A mismatch at such a place stands only after many more runs of the reference.
    """
    noisy = frozenset().union(*(result.noisy for result in results))
    settled, has_failed = [], False
    for result in results:
        if (series := result.series) and result.reference:
            found = _first_mismatches(series.references, series, rules)
            varies = _places(found) <= noisy
            if (result.kind == SAME and not varies) or (result.kind == MISMATCH and varies):
                again = partial(observe, result.case, result.reference, series.pins)
                # Once a mismatch has stood up to that, the verdict is known.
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
    """Run the reference `again` until it explains what was `found`, or has had `limit` runs."""
    runs = list(series.references)
    try:
        while found and len(runs) < limit:
            runs.append(again())
            found = _first_mismatches(runs, series, rules)
    except (Unobserved, BaselineFault) as fault:
        return Result(result.case, UNOBSERVED, remark=str(fault))
    # What only a further run of the candidate got wrong is wrong all the same.
    found = found or differences(runs, series.candidates, rules)
    return result._replace(kind=found[0].kind if found else SAME, differences=found)


def _first_mismatches(runs: list[Observation], series: Series, rules: Rules) -> list[Difference]:
    """Of the candidate's first run, with no further one to excuse it."""
    found = differences(runs, series.candidates[:1], rules)
    return [difference for difference in found if difference.kind == MISMATCH]


def _places(found: Sequence[Difference]) -> set[Spot]:
    return {(one.part, mark) for one in found for mark in landmarks(*one.shown)}

"""Run baselines in parallel, except those marked as serial."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Generator, Sequence
from itertools import groupby
from typing import TypeVar

from golden_hooks.common import process, progress
from golden_hooks.common.errors import GoldenHooksError

Result = TypeVar("Result")


def scheduled(
    work: Callable[[int], Result], serial: Sequence[bool], jobs: int | None
) -> Generator[Result, None, None]:
    """Yield `work(i)` for each index of `serial`, in order. Where it is True, run that alone."""
    for alone, group in groupby(range(len(serial)), key=serial.__getitem__):
        positions = list(group)
        if alone or len(positions) == 1:
            results: Generator[Result, None, None] = (work(position) for position in positions)
        else:
            results = process.parallel(work, positions, jobs)
        with contextlib.closing(results):
            for position, result in zip(positions, results, strict=True):
                progress.advance("checking baselines", position + 1, len(serial))
                yield result


def attempted(
    work: Callable[[int], Result], serial: Sequence[bool], jobs: int | None
) -> Generator[Result | GoldenHooksError, None, None]:
    """As `scheduled`, but an error is a result, so that it does not stop the others."""

    def attempt(position: int) -> Result | GoldenHooksError:
        try:
            return work(position)
        except GoldenHooksError as error:
            return error

    return scheduled(attempt, serial, jobs)

"""Time whole processes, taking turns so that a change in the machine's load hits all alike."""

from __future__ import annotations

import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

SCRIPTS = Path(sys.executable).parent
VERIFY = (SCRIPTS / "golden-hooks", "verify")


class Row(NamedTuple):
    work: str
    against: str
    value: float
    target: float | None = None
    unit: str = "x"

    @property
    def missed(self) -> bool:
        return self.target is not None and self.value > self.target

    def __str__(self) -> str:
        target = "" if self.target is None else f"{self.target:.3g}{self.unit}"
        cells = (self.work, self.against, f"{self.value:.3g}{self.unit}", target)
        return f"| {' | '.join(cells)}{' MISSED' * self.missed} |"


class Job(NamedTuple):
    command: Sequence[str | Path]
    cwd: Path
    exit_code: int = 0
    stdin: str | Path = os.devnull
    variables: dict[str, str] | None = None


class Cost(NamedTuple):
    seconds: float
    mebibytes: float
    """The peak resident memory of the largest process."""

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f} ms"


def measure(*jobs: Job, rounds: int) -> list[Cost]:
    """The median cost of each job, after one run of each to warm the caches."""
    # From a fresh process: a child's peak memory starts at the size of its parent.
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        runs = [pool.map(_once, jobs) for _ in range(rounds + 1)][1:]
    return [
        Cost(statistics.median(c.seconds for c in costs), max(c.mebibytes for c in costs))
        for costs in zip(*runs, strict=True)
    ]


def _once(job: Job) -> Cost:
    quiet, env = subprocess.DEVNULL, os.environ | (job.variables or {})
    with open(job.stdin, "rb") as stdin:
        start = time.perf_counter()
        child = subprocess.Popen(
            job.command, cwd=job.cwd, env=env, stdin=stdin, stdout=quiet, stderr=quiet
        )
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    # A run that failed early would look fast.
    if child.returncode != job.exit_code:
        raise RuntimeError(f"{job.command} exited with {child.returncode} in {job.cwd}")
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))

"""Capture the output that is to be frozen, and check that it is repeatable and fit to store."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Generator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from golden_hooks.baselines import freeze_checks
from golden_hooks.baselines.capture import Capture, attempted, last_words, violations
from golden_hooks.baselines.check import captures
from golden_hooks.baselines.format.meta import Meta, Parts
from golden_hooks.baselines.format.store import Baseline, sealed
from golden_hooks.baselines.judge import mismatches, require_comparable
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.oracle import read_oracle
from golden_hooks.baselines.output.folders import masker
from golden_hooks.baselines.output.mask_advice import advice, weigh_masks
from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.diff.delta import Delta

_CLOCK = rb"\d\d:\d\d:\d\d|\b[12]\d{9}\b"


class CaptureOptions(NamedTuple):
    """The flags that relax what is required of output, and how many commands run at once."""

    once: bool = False
    allow_empty: bool = False
    allow_outside: bool = False
    force: bool = False
    jobs: int | None = None


class Wanted(NamedTuple):
    baseline: Baseline
    meta: Meta
    oracle_path: str | None = None


class Draft(NamedTuple):
    """A baseline that is ready to be written."""

    baseline: Baseline
    meta: Meta
    parts: Parts
    run: Capture
    warnings: Sequence[str] = ()


class Unstable(GoldenHooksError):
    """Two runs in a row gave different output."""

    def __init__(self, cause: str, fix: str, delta: Delta | None = None) -> None:
        super().__init__(cause, fix)
        self.delta = delta


def drafts(
    project: Project, wanted: Sequence[Wanted], options: CaptureOptions
) -> Generator[Draft | GoldenHooksError, None, None]:
    """A draft of each, in order, or why there is none. All run once before any runs again."""

    def run(position: int) -> Capture:
        baseline, meta, _ = wanted[position]
        return next(captures(project, baseline, meta, options.allow_outside))

    def repeats(meta: Meta) -> bool:
        return meta.mode == "cmd" and not options.once

    def finish(position: int) -> Draft:
        first = firsts[position]
        if isinstance(first, GoldenHooksError):
            raise first
        runs = [first, run(position)] if repeats(wanted[position].meta) else [first]
        return _draft(project, wanted[position], runs, options)

    serial = [item.meta.serial for item in wanted]
    with contextlib.closing(attempted(run, serial, options.jobs)) as results:
        firsts = list(results)
    repeated = (it for it, item in zip(firsts, wanted, strict=True) if repeats(item.meta))
    outputs = (data for it in repeated if isinstance(it, Capture) for data in it.unmasked.values())
    if any(re.search(_CLOCK, data[: 1 << 20]) for data in outputs):
        # Wait for the next second, or a timestamp would be equal in both runs.
        time.sleep(1.02 - time.time() % 1)
    return attempted(finish, serial, options.jobs)


def replacing(draft: Draft, old: Meta) -> Draft:
    """A draft that keeps the date and the unknown keys of the baseline that it replaces."""
    created_at = old.created_at or draft.meta.created_at
    return draft._replace(meta=draft.meta._replace(created_at=created_at, record=old.record))


def _draft(
    project: Project, wanted: Wanted, runs: Sequence[Capture], options: CaptureOptions
) -> Draft:
    baseline, meta, oracle_path = wanted
    place, run = project.place(baseline), runs[0]
    if len(runs) > 1:
        _require_steady(meta, run, runs[1], place.roots)
    parts, warnings = run.parts, []
    if oracle_path is not None:
        parts = {**parts, layout.OUTPUT: read_oracle(project, baseline, meta, oracle_path)}
        if mismatches(meta, parts, run.parts):
            warnings.append("the program's output differs from the oracle, so check will fail")
    _require_storable(project, baseline, meta, run, parts, options.allow_empty)
    outputs = [b"\n".join(each.unmasked.values()) for each in runs]
    masks, doubts = weigh_masks(meta.masks, outputs, place.roots, masker(meta.mode))
    meta = sealed(meta, parts)._replace(exit_code=run.exit_code, masks=masks, created_at=_now())
    warnings += [*doubts, *freeze_checks.doubts(project, baseline, meta, run)]
    return Draft(baseline, meta, parts, run, warnings)


def _require_steady(meta: Meta, first: Capture, second: Capture, roots: Sequence[str]) -> None:
    for file, mismatch in mismatches(meta, first.parts, second.parts).items():
        raise Unstable(
            f"{'the output' if file == layout.OUTPUT else 'stderr'} differed between two runs",
            advice(first.parts[file], mismatch.shown, roots),
            Delta(first.parts[file], mismatch.shown),
        )
    if first.exit_code != second.exit_code:
        raise Unstable(
            f"the exit code differed between two runs: {first.exit_code}, then {second.exit_code}",
            "make the command clean up after itself",
        )


def _require_storable(
    project: Project, baseline: Baseline, meta: Meta, run: Capture, parts: Parts, allow_empty: bool
) -> None:
    if not any(parts.values()) and not allow_empty:
        fix = "pass --allow-empty if that is intended"
        if run.exit_code:
            cause = (
                f"the output is empty, and the exit code {run.exit_code}{last_words(run.stderr)}"
            )
            way_out = f"correct the command; to pin a failure, add --stderr or 2>&1, or {fix}"
            raise GoldenHooksError(cause, way_out)
        if run.stderr:
            said = last_words(run.stderr)
            cause = f"the output is empty, but the command wrote to stderr{said}"
            raise GoldenHooksError(cause, f"pin that with --stderr or 2>&1, or {fix}")
        raise GoldenHooksError("the output is empty", fix)
    require_comparable(meta, parts)
    for violation in violations(meta, run, project.place(baseline)):
        raise GoldenHooksError(violation, "repair the program or the invariant")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

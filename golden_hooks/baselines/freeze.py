"""Create a baseline: capture the output, check that it is repeatable, and store it."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from golden_hooks import layout
from golden_hooks.baselines import freeze_checks
from golden_hooks.baselines.format.describe import describe_change
from golden_hooks.baselines.format.faults import Damage
from golden_hooks.baselines.format.meta import Meta, Parts
from golden_hooks.baselines.format.store import Baseline, sealed
from golden_hooks.baselines.judge import mismatches
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.oracle import read_oracle
from golden_hooks.baselines.produce import captures, source_of
from golden_hooks.baselines.running import disk
from golden_hooks.baselines.running.capture import Capture, last_words, violations
from golden_hooks.baselines.running.folders import masker
from golden_hooks.baselines.stability import advice, weigh_masks
from golden_hooks.baselines.storable import require_comparable
from golden_hooks.baselines.update import refuse_garbage
from golden_hooks.diff.delta import Delta
from golden_hooks.errors import GoldenHooksError
from golden_hooks.git.worktree import add_setting

_CLOCK = rb"\d\d:\d\d:\d\d|\b[12]\d{9}\b"


class FreezeRequest(NamedTuple):
    name: str
    meta: Meta
    """The settings, with `file` as typed. Hashes, exit code and date are filled in."""
    oracle_path: str | None = None
    once: bool = False
    allow_empty: bool = False
    allow_outside: bool = False
    replace: bool = False
    force: bool = False


class Frozen(NamedTuple):
    baseline: Baseline
    meta: Meta
    parts: Parts
    written: Sequence[str]
    replaced: bool
    changes: Sequence[str]
    """How the settings differ from those that were replaced."""
    warnings: Sequence[str]


class Unstable(GoldenHooksError):
    """Two runs in a row gave different output."""

    def __init__(self, cause: str, fix: str, delta: Delta | None = None) -> None:
        super().__init__(cause, fix)
        self.delta = delta


def freeze(project: Project, request: FreezeRequest) -> Frozen:
    baseline = freeze_checks.new_baseline(project, request.name)
    exists = any(other.name == baseline.name for other in project.baselines_of(project.home))
    if exists and not (request.replace or request.force):
        raise freeze_checks.already_exists(baseline)
    meta = freeze_checks.with_stored_source(project, request.meta, request.allow_outside)
    freeze_checks.require_inputs(project, meta)
    runs = _steady_runs(project, baseline, meta, request)
    parts = runs[0].parts
    warnings = []
    if request.oracle_path is not None:
        parts = {**parts, layout.OUTPUT: read_oracle(project, baseline, meta, request.oracle_path)}
        if mismatches(meta, parts, runs[0].parts):
            warnings.append("the program's output differs from the oracle, so check will fail")
    _require_storable(project, baseline, meta, runs[0], parts, request.allow_empty)
    place = project.place(baseline)
    outputs = [b"\n".join(run.unmasked.values()) for run in runs]
    masks, doubts = weigh_masks(meta.masks, outputs, place.roots, masker(meta.mode))
    meta = sealed(meta, parts)._replace(exit_code=runs[0].exit_code, masks=masks, created_at=_now())
    changes: list[str] = []
    if exists and (old := _replaced_meta(baseline, request.force)):
        meta = meta._replace(created_at=old.created_at or meta.created_at, record=old.record)
        changes = describe_change(old, meta)
        if not request.force:
            refuse_garbage([old], meta, runs[0])
    warnings += [*doubts, *freeze_checks.doubts(project, baseline, meta, runs[0])]
    written = baseline.write(baseline.changes(meta, parts))
    source = source_of(baseline, meta)
    if project.repo is not None and meta.mode != "cmd" and disk.is_outside(project.repo, source):
        add_setting(project.repo, disk.ALLOW_OUTSIDE, source)
    return Frozen(baseline, meta, parts, written, exists, changes, warnings)


def _steady_runs(
    project: Project, baseline: Baseline, meta: Meta, request: FreezeRequest
) -> list[Capture]:
    first = next(captures(project, baseline, meta, request.allow_outside))
    if request.once or meta.mode != "cmd":
        return [first]
    if any(re.search(_CLOCK, data[: 1 << 20]) for data in first.unmasked.values()):
        # Wait for the next second, or a timestamp would be equal in both runs.
        time.sleep(1.02 - time.time() % 1)
    second = next(captures(project, baseline, meta, request.allow_outside))
    for file, mismatch in mismatches(meta, first.parts, second.parts).items():
        raise Unstable(
            f"{'the output' if file == layout.OUTPUT else 'stderr'} differed between two runs",
            advice(first.parts[file], mismatch.shown, project.place(baseline).roots),
            Delta(first.parts[file], mismatch.shown),
        )
    if first.exit_code != second.exit_code:
        raise Unstable(
            f"the exit code differed between two runs: {first.exit_code}, then {second.exit_code}",
            "make the command clean up after itself",
        )
    return [first, second]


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


def _replaced_meta(baseline: Baseline, force: bool) -> Meta | None:
    try:
        return baseline.meta()
    except Damage as damage:
        # An unreadable meta.json may describe an oracle, which only --force may replace.
        if force or not os.path.lexists(os.path.join(baseline.folder, layout.META)):
            return None
        raise GoldenHooksError(damage.cause, "pass --force to replace the baseline") from damage


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

"""Create a baseline: capture the output, check that it is repeatable, and store it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.baselines import freeze_checks
from golden_hooks.baselines.draft import Leeway, Wanted, drafts, replacing
from golden_hooks.baselines.families import require_no_family
from golden_hooks.baselines.format.describe import describe_change
from golden_hooks.baselines.format.faults import Damage
from golden_hooks.baselines.format.meta import Meta, Parts
from golden_hooks.baselines.format.store import Baseline, already_exists, names_in
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.produce import source_of
from golden_hooks.baselines.running import disk
from golden_hooks.baselines.update import refuse_garbage
from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.git.worktree import add_setting


class FreezeRequest(NamedTuple):
    name: str
    meta: Meta
    """The settings, with `file` as typed. Hashes, exit code and date are filled in."""
    oracle_path: str | None = None
    leeway: Leeway = Leeway()
    replace: bool = False


class Frozen(NamedTuple):
    baseline: Baseline
    meta: Meta
    parts: Parts
    written: Sequence[str]
    replaced: bool
    changes: Sequence[str]
    """How the settings differ from those that were replaced."""
    warnings: Sequence[str]


def freeze(project: Project, request: FreezeRequest) -> Frozen:
    leeway = request.leeway
    baseline = freeze_checks.new_baseline(project, request.name)
    exists = baseline.name in names_in(project.home)
    if exists and not (request.replace or leeway.force):
        raise already_exists("baseline", baseline.name)
    require_no_family(project, baseline.name)
    meta = freeze_checks.with_stored_source(project, request.meta, leeway.allow_outside)
    freeze_checks.require_inputs(project, project.home, meta)
    (draft,) = drafts(project, [Wanted(baseline, meta, request.oracle_path)], leeway)
    if isinstance(draft, GoldenHooksError):
        raise draft
    changes: list[str] = []
    if exists and (old := _replaced_meta(baseline, leeway.force)):
        draft = replacing(draft, old)
        changes = describe_change(old, draft.meta)
        if not leeway.force:
            refuse_garbage([old], draft.meta, draft.run)
    meta, parts = draft.meta, draft.parts
    warnings = [*draft.warnings, *freeze_checks.ignored_files(project, [(baseline, meta)])]
    written = baseline.write(baseline.changes(meta, parts), is_new=not exists)
    permit_source(project, baseline, meta)
    return Frozen(baseline, meta, parts, written, exists, changes, warnings)


def permit_source(project: Project, baseline: Baseline, meta: Meta) -> None:
    """Let later checks in this clone read a source that is outside it."""
    source = source_of(baseline, meta)
    if project.repo is not None and meta.mode != "cmd" and disk.is_outside(project.repo, source):
        add_setting(project.repo, disk.ALLOW_OUTSIDE, source)


def _replaced_meta(baseline: Baseline, force: bool) -> Meta | None:
    try:
        return baseline.meta()
    except Damage as damage:
        # An unreadable meta.json may describe an oracle, which only --force may replace.
        if force or not os.path.lexists(os.path.join(baseline.folder, layout.META)):
            return None
        raise GoldenHooksError(damage.cause, "pass --force to replace the baseline") from damage

"""Create a baseline: capture the output, check that it is repeatable, and store it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.baselines import freeze_checks, sources
from golden_hooks.baselines.check import refuse_garbage, source_of
from golden_hooks.baselines.draft import CaptureOptions, Wanted, drafts, replacing
from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.format.describe import describe_change
from golden_hooks.baselines.format.family import membership, succeeding
from golden_hooks.baselines.format.meta import Meta, Parts
from golden_hooks.baselines.format.names import family_name_problem
from golden_hooks.baselines.format.store import Baseline, already_exists, names_in
from golden_hooks.baselines.locate import (
    Chosen,
    Project,
    family_named,
    inputs_of,
    require_no_family,
)
from golden_hooks.baselines.plans import BaselinePlan
from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.common.template import PLACEHOLDER
from golden_hooks.git.worktree import add_setting


class FreezeRequest(NamedTuple):
    name: str
    meta: Meta
    """The settings, with `file` as typed. Hashes, exit code and date are filled in."""
    oracle_path: str | None = None
    options: CaptureOptions = CaptureOptions()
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
    options = request.options
    baseline = freeze_checks.new_baseline(project, request.name)
    exists = baseline.name in names_in(project.home)
    if exists and not (request.replace or options.force):
        raise already_exists("baseline", baseline.name)
    require_no_family(project, baseline.name)
    meta = freeze_checks.with_stored_source(project, request.meta, options.allow_outside)
    freeze_checks.require_inputs(project, project.home, meta)
    (draft,) = drafts(project, [Wanted(baseline, meta, request.oracle_path)], options)
    if isinstance(draft, GoldenHooksError):
        raise draft
    changes: list[str] = []
    if exists and (old := _replaced_meta(baseline, options.force)):
        draft = replacing(draft, old)
        changes = describe_change(old, draft.meta)
        if not options.force:
            refuse_garbage([old], draft.meta, draft.run)
    meta, parts = draft.meta, draft.parts
    warnings = [*draft.warnings, *freeze_checks.ignored_files(project, [(baseline, meta)])]
    written = baseline.write(baseline.changes(meta, parts), is_new=not exists)
    permit_source(project, baseline, meta)
    return Frozen(baseline, meta, parts, written, exists, changes, warnings)


def permit_source(project: Project, baseline: Baseline, meta: Meta) -> None:
    """Let later checks in this clone read a source that is outside it."""
    source = source_of(baseline, meta)
    if project.repo is not None and meta.mode != "cmd" and sources.is_outside(project.repo, source):
        add_setting(project.repo, sources.ALLOW_OUTSIDE, source)


def _replaced_meta(baseline: Baseline, force: bool) -> Meta | None:
    try:
        return baseline.meta()
    except Damage as damage:
        # An unreadable meta.json may describe an oracle, which only --force may replace.
        if force or not os.path.lexists(os.path.join(baseline.folder, layout.META)):
            return None
        raise GoldenHooksError(damage.cause, "pass --force to replace the baseline") from damage


def plan_family(project: Project, request: FreezeRequest) -> BaselinePlan:
    name, settings, options = request.name, request.meta, request.options
    if problem := family_name_problem(name):
        raise UsageError(f"the name '{name}' {problem}", "choose another")
    itself = freeze_checks.new_baseline(project, name)
    if name in names_in(project.home):
        raise UsageError(f"the baseline '{name}' already exists", "give the family another name")
    family = family_named(project, name)
    if family and not (request.replace or options.force):
        raise already_exists("family", name)
    require_usable(project, project.home, settings)
    inputs = inputs_of(project, project.home, settings)
    plan = BaselinePlan(project, options)
    if family is None:
        plan.add(itself, settings, inputs)
        if family_named(project, name):  # Another run has frozen it in the meantime.
            raise already_exists("family", name)
        return plan
    chosen = Chosen(itself, family, frozenset(family.members))
    plan.reshape(chosen, succeeding(settings, family), inputs, update=True)
    return plan


def require_usable(project: Project, home: str, settings: Meta) -> None:
    if PLACEHOLDER not in membership(settings).command:
        raise UsageError(
            f"the command of a family must hold {PLACEHOLDER}", "put it where the file's path goes"
        )
    freeze_checks.require_inputs(project, home, settings)

"""The `freeze` command: check its arguments, and create a baseline or a family."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.baselines import sources
from golden_hooks.baselines.check import precedents, refuse_harmful_update, source_of
from golden_hooks.baselines.draft import (
    CaptureOptions,
    Draft,
    DraftRequest,
    drafts,
    holds_own_path,
    ignored_file_warning,
    replacing,
    require_used_tolerance,
)
from golden_hooks.baselines.faults import Damage
from golden_hooks.baselines.format.describe import describe_change
from golden_hooks.baselines.format.family import member_settings, membership, with_next_revision
from golden_hooks.baselines.format.meta import ARGUMENTS, Meta, Parts
from golden_hooks.baselines.format.names import family_name_problem, name_problem
from golden_hooks.baselines.format.store import Baseline, already_exists, entries_in, names_in
from golden_hooks.baselines.locate import (
    ChosenFamily,
    Project,
    family_named,
    inputs_of,
    require_no_family,
)
from golden_hooks.baselines.output.masks import REPO_PATH, Mask
from golden_hooks.baselines.piped_input import refuse_dropped_input
from golden_hooks.baselines.plans import BaselinePlan
from golden_hooks.baselines.reach import unmatched_inputs
from golden_hooks.baselines.staleness import is_generated
from golden_hooks.baselines.watch import Watch, shares_project
from golden_hooks.common import layout, system
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.common.files import is_inside
from golden_hooks.common.globs import Globs
from golden_hooks.common.template import PLACEHOLDER
from golden_hooks.common.text import some
from golden_hooks.git.worktree import add_setting, addable_paths

_SERIAL = (
    "the command writes to {}, so it is stored with --serial; --writes would pin that, and keep "
    "old copies from it"
)
_CHANGED = (
    "the command has changed {}; --writes pins files from a private copy, and a file that is "
    "edited in place must be copied first"
)
_MASKED = "the output holds {}, unlike other clones, so it is stored with --named-mask repo-path"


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
    baseline = new_baseline(project, request.name)
    exists = baseline.name in names_in(project.home)
    if exists and not (request.replace or options.force):
        raise already_exists("baseline", baseline.name)
    require_no_family(project, baseline.name)
    meta = with_stored_source(project, request.meta, options.allow_outside)
    require_inputs(project, project.home, meta)
    refuse_dropped_input(meta, project.place(baseline))
    watch = Watch(project.top)

    def drafted(meta: Meta) -> Draft:
        (draft,) = drafts(project, [DraftRequest(baseline, meta, request.oracle_path)], options)
        if isinstance(draft, GoldenHooksError):
            if written := _written(project, watch, meta):
                draft.extend_fix(f". Note that {_CHANGED.format(written)}")
            raise draft
        return draft

    draft = drafted(meta)
    if _needs_path_mask(project, [draft]):
        draft = drafted(_with_path_mask(meta))
        draft = draft._replace(warnings=[_MASKED.format(project.top), *draft.warnings])
    if paths := _written(project, watch, meta):
        draft = draft._replace(
            meta=draft.meta._replace(serial=True),
            warnings=[_SERIAL.format(paths), *draft.warnings],
        )
    require_used_tolerance([draft])
    changes: list[str] = []
    if exists and (old := _replaced_meta(baseline, options.force)):
        draft = replacing(draft, old)
        changes = describe_change(old, draft.meta)
        if not options.force:
            olds = precedents(baseline.results(old), draft.meta)
            refuse_harmful_update(olds, draft.meta, draft.run)
    meta, parts = draft.meta, draft.parts
    written = baseline.write(baseline.changes(meta, parts), is_new=not exists)
    # Writing may add the rules that keep git from ignoring the baseline.
    warnings = [*draft.warnings, *ignored_file_warning(project, [(baseline, meta)])]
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
    """Plan to create or replace a family. Every member is captured before any is stored."""
    name, settings, options = request.name, request.meta, request.options
    if problem := family_name_problem(name):
        raise UsageError(f"the name '{name}' {problem}", "choose another")
    itself = new_baseline(project, name)
    if name in names_in(project.home):
        raise UsageError(f"the baseline '{name}' already exists", "give the family another name")
    family = family_named(project, name)
    if family and not (request.replace or options.force):
        raise already_exists("family", name)
    require_usable(project, project.home, settings)
    inputs = inputs_of(project, project.home, settings)
    _require_some_arguments(project.home, settings, inputs)
    refuse_dropped_input(member_settings(settings, inputs[0]), project.place(itself))

    def planned(settings: Meta) -> BaselinePlan:
        plan = BaselinePlan(project, options._replace(is_watched=True))
        if family is None:
            plan.add(itself, settings, inputs)
        else:
            chosen = ChosenFamily(itself, family, frozenset(family.members))
            plan.reshape(chosen, with_next_revision(settings, family), inputs, update=True)
        return plan

    watch = Watch(project.top)
    plan = planned(settings)
    notes = []
    if _needs_path_mask(project, [*plan.added, *plan.rewritten]):
        settings = _with_path_mask(settings)
        notes.append(_MASKED.format(project.top))
    if written := _written(project, watch, settings):
        # The members ran at once, so each may have read what another wrote.
        settings = settings._replace(serial=True)
        notes.append(_SERIAL.format(written))
    if notes:
        plan = planned(settings)
    if not plan.errors:
        plan.notes += notes
    elif written:
        plan.notes.append(_CHANGED.format(written))
    if family is None and family_named(project, name):  # Another run has frozen it meanwhile.
        raise already_exists("family", name)
    plan.require_used_tolerances()
    return plan


def _require_some_arguments(home: str, settings: Meta, inputs: Sequence[str]) -> None:
    paths = [path for one in inputs if (path := member_settings(settings, one).arguments_path)]
    if paths and not any(os.path.isfile(os.path.join(home, path)) for path in paths):
        raise UsageError(
            f"--args names no file that exists, such as {paths[0]}", "correct it, or write one"
        )


def _written(project: Project, watch: Watch, meta: Meta) -> str:
    """Name the files that a command has written in the project itself; "" if there are none."""
    written = watch.written([meta]) if shares_project(meta) else []
    return some([project.shown(path) for path in written])


def _needs_path_mask(project: Project, captured: Sequence[Draft]) -> bool:
    # A pinned file that holds the path may be committed, and then holds it in every clone.
    return any(one.meta.mode == "cmd" and holds_own_path(project, one.run) for one in captured)


def _with_path_mask(meta: Meta) -> Meta:
    return meta._replace(masks=(*meta.masks, Mask(name=REPO_PATH, why="clones differ")))


def require_usable(project: Project, home: str, settings: Meta) -> None:
    """Raise unless these settings can define a family."""
    command = membership(settings).command
    fed = f"{settings.stdin} {settings.arguments}"
    if PLACEHOLDER not in f"{command} {fed}" and "{stem}" not in fed:
        raise UsageError(
            f"the command of a family must hold {PLACEHOLDER}",
            f"put it where the file's path goes, or add --stdin {PLACEHOLDER}",
        )
    if settings.arguments and ARGUMENTS not in re.sub(r"'[^']*'|\"[^\"]*\"", "", command):
        raise UsageError(
            f"with --args, the command must hold {ARGUMENTS}", "put it outside any quotes"
        )
    require_inputs(project, home, settings)


def new_baseline(project: Project, name: str) -> Baseline:
    baseline = project.baseline(project.home, name)
    if problem := name_problem(name, entries_in(project.home)):
        raise UsageError(f"the name '{name}' {problem}", "choose another")
    if os.path.isfile(baseline.folder):
        raise UsageError(f"{project.shown(baseline.folder)} is a file", "choose another name")
    return baseline


def with_stored_source(
    project: Project, meta: Meta, allow_outside: bool, home: str | None = None
) -> Meta:
    """Convert the source path from relative to the current folder to relative to the home."""
    if meta.file is None:
        return meta
    home = home or project.home
    path = os.path.normpath(os.path.join(project.here, meta.file))
    if os.sep == "/" and "\\" in meta.file:
        raise UsageError(f"{meta.file} holds a backslash", "write the path with /")
    if is_inside(path, os.path.join(home, layout.GOLDEN)):
        raise UsageError(f"{meta.file} is inside {layout.GOLDEN}/", "name what the program wrote")
    outside = (
        sources.is_outside(project.repo, path) if project.repo else not is_inside(path, project.top)
    )
    if outside and not allow_outside:
        raise UsageError(
            f"{meta.file} is outside {project.top}", "pass --allow-outside if that is intended"
        )
    if os.path.isabs(meta.file):
        if outside:
            return meta
        path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    generated = project.repo is not None and is_generated(project.repo, path)
    return meta._replace(file=system.relative_path(path, home), generated=generated)


def stored_stdin(project: Project, typed: str, home: str) -> str:
    """Convert the path of `--stdin` from relative to the current folder to relative to the home."""
    if "{input}" in typed or "{stem}" in typed:
        return typed
    path = os.path.normpath(os.path.join(project.here, typed))
    if not is_inside(path, project.top):
        raise UsageError(f"{typed} is outside {project.top}", "copy it in, or use --stdin -")
    return system.relative_path(path, home)


def require_inputs(project: Project, home: str, meta: Meta) -> None:
    """Raise if an input glob is malformed, or matches no file that git would add."""
    if not meta.inputs:
        return
    Globs(meta.inputs).validate()
    paths = addable_paths(project.repo) if project.repo else None

    def matches(pattern: str) -> bool:
        return paths is None or any(map(Globs([pattern]).matches, paths))

    for fault in unmatched_inputs(
        project.repo.relative(home) if project.repo else "", meta, matches
    ):
        raise fault

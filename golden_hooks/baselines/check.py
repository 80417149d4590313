"""The `check` command: compare baselines with the work tree's output, and update them."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from golden_hooks.baselines import sources
from golden_hooks.baselines.capture import (
    Capture,
    capture_content,
    checked_in_order,
    command_captures,
    last_words,
    violations,
)
from golden_hooks.baselines.comparable import require_comparable
from golden_hooks.baselines.conditions import skip_reason, with_key, with_stored_result
from golden_hooks.baselines.faults import BaselineFault, Damage
from golden_hooks.baselines.format.describe import describe_change
from golden_hooks.baselines.format.meta import Meta, Parts, parse_meta
from golden_hooks.baselines.format.store import Baseline, digest, with_hashes
from golden_hooks.baselines.judge import Judgement, judge
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.output.folders import Files, Symlink
from golden_hooks.baselines.output.masks import with_lf
from golden_hooks.baselines.staleness import stale_source
from golden_hooks.baselines.watch import Watch, shares_project
from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.git.conflict_markers import conflict_sides
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import addable_paths, changed_files, is_ignored, would_record

FORCE = "pass --force if that is intended"


class Checked(NamedTuple):
    baseline: Baseline
    verdict: Judgement
    """If `meta.json` could not be read, only its `fault` is set."""


def check_baselines(
    project: Project,
    metas: Mapping[Baseline, Meta | Damage],
    *,
    jobs: int | None,
    allow_outside: bool,
) -> Generator[Checked, None, None]:
    """Yield a result for each baseline, in order."""

    @functools.cache
    def uncommitted() -> list[str]:
        return changed_files(project.repo) if project.repo else []

    def check(baseline: Baseline) -> Checked:
        meta = metas[baseline]
        if isinstance(meta, Damage):
            return Checked(baseline, Judgement(Meta(""), {}, fault=meta))
        try:
            if reason := skip_reason(meta, project.place(baseline)):
                return Checked(baseline, Judgement(meta, {}, skipped=reason))
            meta = with_key(meta, project.place(baseline))
            meta = with_stored_result(meta, baseline.read)
            files = {name: baseline.read(meta.path_of(name)) for name in meta.digests}
        except BaselineFault as error:
            return Checked(baseline, Judgement(meta, {}, fault=error))
        if project.repo and (
            fault := stale_source(project.repo, project.relative(baseline.home), meta, uncommitted)
        ):
            return Checked(baseline, Judgement(meta, {}, fault=fault))
        produced = captures(project, baseline, meta, allow_outside, files)
        return Checked(baseline, judge(meta, files, produced, project.place(baseline)))

    sharing = {
        b: meta for b, meta in metas.items() if isinstance(meta, Meta) and shares_project(meta)
    }
    watch = Watch(project.top)
    results = checked_in_order(check, list(metas), metas.__getitem__, project.site, jobs)
    with contextlib.closing(results):
        for first in results:
            if not (
                first.verdict.drifted
                and first.baseline in sharing
                and len(sharing) > 1
                and jobs != 1
            ):
                yield first
                continue
            # An update must not store what a command has read from another's scratch file.
            rest = [first, *results]
            is_doubtful = bool(watch.written(sharing.values()))
            for checked in rest:
                yield (
                    check(checked.baseline)
                    if is_doubtful and checked.baseline in sharing and checked.verdict.drifted
                    else checked
                )


def captures(
    project: Project,
    baseline: Baseline,
    meta: Meta,
    allow_outside: bool,
    expected: Mapping[str, bytes | None] | None = None,
) -> Iterator[Capture]:
    """Yield the current output. For a source whose line ends git converts, yield that form too."""
    place = project.place(baseline)
    if meta.mode == "cmd":
        yield from command_captures(meta, place, expected)
        return
    path = source_of(baseline, meta)
    if project.repo is not None:
        sources.require_permitted(project.repo, path, allow_outside)
    content: bytes | Files
    if meta.mode == "dir":
        content = sources.read_files(path, folder_listing(project, path, meta)[0], meta.source)
    else:
        content = sources.read_file(path, meta.source)
    yield capture_content(content, meta, place)
    if (
        project.repo is not None
        and not meta.normalize_eol
        and not sources.is_outside(project.repo, path)
    ):
        recorded = _as_recorded(project.repo, path, content)
        if recorded != content:
            yield capture_content(recorded, meta, place)


def source_of(baseline: Baseline, meta: Meta) -> str:
    return os.path.realpath(os.path.join(baseline.home, meta.source))


def folder_listing(project: Project, path: str, meta: Meta) -> tuple[list[str], int]:
    """Return the files of a pinned folder, and the number of git-ignored files left out.

    Ignored files are not in any commit, so they count only if the folder is generated, or has no
    other files.
    """
    names = sources.walk(path, meta.source)
    if meta.generated or project.repo is None or sources.is_outside(project.repo, path):
        return names, 0
    inner = project.repo.relative(path)
    listed = addable_paths(project.repo, f":(literal){inner}" if inner else ".")
    addable = {name[len(inner) :].lstrip("/") for name in listed if name != inner}
    kept = [name for name in names if name in addable] if addable else names
    return kept, len(names) - len(kept)


def _as_recorded(repo: Repository, path: str, content: bytes | Files) -> bytes | Files:
    if isinstance(content, bytes):
        return _converted(repo, path, content)
    return {
        name: data
        if isinstance(data, Symlink)
        else _converted(repo, os.path.join(path, name), data)
        for name, data in content.items()
    }


def _converted(repo: Repository, path: str, data: bytes) -> bytes:
    lf = with_lf(data)
    if len(lf) == len(data) or b"\0" in data or is_ignored(repo, repo.relative(path)):
        return data
    return lf if would_record(repo, path, lf) else data


class Updated(NamedTuple):
    meta: Meta
    written: Sequence[str] = ()
    """Absolute paths. Empty if the baseline was up to date or an invariant failed."""
    violations: Sequence[str] = ()


def update(
    project: Project,
    checked: Checked,
    *,
    force: bool,
    allow_outside: bool,
    allow_secret: bool = False,
) -> Updated:
    """Store the current output as the expected one. Raises GoldenHooksError if that is refused."""
    baseline, verdict = checked
    fault = verdict.fault
    if isinstance(fault, Damage) and (fault.conflict or (force and verdict.meta.mode)):
        olds = _conflicted_metas(baseline) if fault.file == layout.META else [verdict.meta]
        if skip_reason(olds[0], project.place(baseline)):
            raise fault
        meta = with_key(olds[0], project.place(baseline))
        actual = next(captures(project, baseline, meta, allow_outside))
        broken = tuple(violations(meta, actual, project.place(baseline)))
        verdict = Judgement(meta, {}, actual, violations=broken)
    elif fault is not None:
        raise fault
    else:
        olds = [verdict.meta]
    if verdict.violations or verdict.actual is None or (verdict.stored and not verdict.drifted):
        return Updated(verdict.meta, violations=verdict.violations)
    if not any(old.sha256 for old in olds):
        olds = precedents(baseline.results(verdict.meta), verdict.meta)
    meta, parts = replacement(verdict, olds, force=force)
    if not allow_secret:
        baseline.refuse_credentials(meta, parts)
    return Updated(meta, baseline.write(baseline.changes(meta, parts)))


def replacement(verdict: Judgement, olds: Sequence[Meta], *, force: bool) -> tuple[Meta, Parts]:
    """What an update of a drifted baseline stores. Raises GoldenHooksError if that is refused."""
    assert verdict.actual is not None
    parts = verdict.updated_parts
    meta = with_hashes(verdict.meta, parts)._replace(exit_code=verdict.actual.exit_code)
    oracles = (old.oracle for old in olds if old.oracle and old.sha256 == meta.sha256)
    meta = meta._replace(oracle=next(oracles, None))
    require_comparable(meta, parts)
    if not force:
        refuse_harmful_update(olds, meta, verdict.actual)
        refuse_emptied(olds, meta, parts)
    return meta, parts


def precedents(results: Iterable[Meta], new: Meta) -> list[Meta]:
    """The stored results that `new` is measured against. Other variants keep their oracles."""
    return [
        old._replace(oracle=None) if new.variant and old.variant and old.key != new.key else old
        for old in results
    ]


def refuse_harmful_update(olds: Sequence[Meta], new: Meta, actual: Capture) -> None:
    """Refuse an update that stores a new failing exit code or overwrites an oracle.

    `olds` has one entry, or both sides of a merge conflict.
    """
    if new.exit_code and all(old.exit_code != new.exit_code for old in olds):
        raise GoldenHooksError(
            f"the command now fails with exit code {new.exit_code}{last_words(actual.stderr)}",
            FORCE,
        )
    for old in olds:
        if old.oracle is not None and new.oracle is None:
            raise GoldenHooksError(
                f"the program's own output would overwrite an oracle ({old.oracle})", FORCE
            )


def refuse_emptied(olds: Sequence[Meta], new: Meta, parts: Parts) -> None:
    output, known = parts[layout.OUTPUT], [old for old in olds if old.sha256]
    had_text = all(old.sha256 not in (digest(b""), digest(output)) for old in known)
    # A first run of a command that writes files has no earlier stdout to lose.
    has_run = any(old.mode == "cmd" for old in known)
    if not output.strip() and had_text and (has_run or not new.written):
        raise GoldenHooksError("the output is now empty", FORCE)
    if pins_files(new) and not new.written and all(old.written for old in known):
        raise GoldenHooksError("the command no longer writes any of its files", FORCE)


def pins_files(meta: Meta) -> bool:
    return not all(glob.startswith("!") for glob in meta.writes)


def _conflicted_metas(baseline: Baseline) -> list[Meta]:
    """Parse both sides of a conflict in `meta.json`. Raises Damage if their settings differ."""
    ours, theirs = map(parse_meta, conflict_sides(baseline.read(layout.META) or b""))
    same_results = {
        field: getattr(ours, field) for field in ("sha256", "exit_code", "oracle", "written")
    }
    if differences := describe_change(ours, theirs._replace(**same_results)):
        raise Damage(
            layout.META,
            f"holds a merge conflict over its settings ({differences[0]})",
            "resolve that by hand, keep either sha256, and update with --force",
        )
    return [ours._replace(record={**theirs.record, **ours.record}), theirs]

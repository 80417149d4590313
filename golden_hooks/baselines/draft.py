"""Capture the output that is to be frozen, and check that it is repeatable and fit to store."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from golden_hooks.baselines.capture import (
    Capture,
    attempted,
    is_opaque,
    last_words,
    require_invariants,
    violations,
)
from golden_hooks.baselines.check import captures, folder_listing, pins_files, source_of
from golden_hooks.baselines.comparable import compared, require_comparable
from golden_hooks.baselines.conditions import skip_reason, with_key
from golden_hooks.baselines.escapes import without_escapes
from golden_hooks.baselines.format.meta import Meta, Parts
from golden_hooks.baselines.format.store import Baseline, with_hashes
from golden_hooks.baselines.format.written import written_path
from golden_hooks.baselines.judge import mismatches, title
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.oracle import read_oracle
from golden_hooks.baselines.output.folders import masker, texts_in
from golden_hooks.baselines.output.mask_advice import advice, assess_masks
from golden_hooks.baselines.output.masks import PLACEHOLDER, REPO_PATH, Mask, masked
from golden_hooks.baselines.output.tolerance_advice import require_applicable, tolerance_warnings
from golden_hooks.baselines.staleness import is_placeholder
from golden_hooks.baselines.watch import Watch, shares_project
from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.text import counted, some
from golden_hooks.diff.delta import Delta
from golden_hooks.git.worktree import ignoring_rules, is_ignored

NOT_RUN = Capture({}, {})
_CLOCK = rb"\d\d:\d\d:\d\d|\b[12]\d{9}\b"


class CaptureOptions(NamedTuple):
    """The flags that relax the checks on captured output, and the number of parallel jobs."""

    once: bool = False
    allow_empty: bool = False
    allow_outside: bool = False
    force: bool = False
    jobs: int | None = None
    allow_secret: bool = False
    allow_zero: bool = True
    """False only where a tolerance is first given. `amend` shows its effect instead."""
    is_watched: bool = False
    """Whether the caller deals with commands that write in the project."""


class DraftRequest(NamedTuple):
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
    project: Project, wanted: Sequence[DraftRequest], options: CaptureOptions
) -> list[Draft | GoldenHooksError]:
    """Return a draft or an error for each request, in order."""
    return without_escapes(
        lambda some: _drafts(project, some, options),
        wanted,
        lambda request: (request.meta, project.place(request.baseline)),
    )


def _drafts(
    project: Project, wanted: Sequence[DraftRequest], options: CaptureOptions
) -> list[Draft | GoldenHooksError]:
    """Run each command twice, to show that its output is repeatable.

    All first runs come before any second run, so that one wait for the clock serves them all.
    """

    def run(request: DraftRequest) -> Capture:
        if skip_reason(request.meta, project.place(request.baseline)):
            return NOT_RUN
        return next(captures(project, request.baseline, request.meta, options.allow_outside))

    def repeats(request: DraftRequest) -> bool:
        return request.meta.mode == "cmd" and not options.once

    def finish(started: tuple[DraftRequest, Capture | GoldenHooksError]) -> Draft:
        request, first = started
        if isinstance(first, GoldenHooksError):
            raise first
        if first is NOT_RUN:
            return _waiting(project, request, options)
        request = request._replace(meta=with_key(request.meta, project.place(request.baseline)))
        runs = [first, run(request)] if repeats(request) else [first]
        return _draft(project, request, runs, options)

    watch = Watch(project.top)
    firsts = attempted(run, wanted, lambda request: request.meta.serial, options.jobs)
    sharing = [request.meta for request in wanted if shares_project(request.meta)]
    if not options.is_watched and options.jobs != 1 and sharing[1:] and watch.written(sharing):
        # Each may have read what another wrote.
        return _drafts(project, wanted, options._replace(jobs=1))
    started = list(zip(wanted, firsts, strict=True))
    if any(repeats(request) and _shows_clock(first) for request, first in started):
        # Wait for the next second, or a timestamp would be equal in both runs.
        time.sleep(1.02 - time.time() % 1)
    return attempted(finish, started, lambda pair: pair[0].meta.serial, options.jobs)


def _waiting(project: Project, request: DraftRequest, options: CaptureOptions) -> Draft:
    """The draft of a baseline that is skipped here. It has no output, unless an oracle's."""
    baseline, settings, oracle_path = request
    reason = skip_reason(settings, project.place(baseline))
    meta, parts = settings.without_result()._replace(created_at=_now(), key=None), {}
    warning = f"{reason} here, so no output is stored; take it from CI with verify --patch FILE"
    if oracle_path is not None:
        if meta.variant:
            raise GoldenHooksError(f"{reason}, so the oracle's variant is unknown", "leave one out")
        parts = {layout.OUTPUT: read_oracle(project, baseline, meta, oracle_path)}
        meta = with_hashes(meta, parts)._replace(exit_code=0, oracle=settings.oracle)
        require_comparable(meta, parts)
        warning = f"{reason} here, so the program was not compared with the oracle"
    if not options.allow_secret:
        baseline.refuse_credentials(meta, parts)
    return Draft(baseline, meta, parts, NOT_RUN, [warning])


def _shows_clock(run: Capture | GoldenHooksError) -> bool:
    outputs = run.unmasked.values() if isinstance(run, Capture) else ()
    return any(re.search(_CLOCK, data[: 1 << 20]) for data in outputs)


def require_used_tolerance(sharing: Sequence[Draft]) -> None:
    """Refuse a tolerance that applies to none of these drafts, which have the same settings."""
    sharing = [draft for draft in sharing if draft.parts]
    if sharing and sharing[0].meta.comparison.has_tolerance:
        outputs = [one for draft in sharing for one in compared(draft.meta, draft.parts)]
        require_applicable(outputs, sharing[0].meta.comparison)


def replacing(draft: Draft, old: Meta) -> Draft:
    """Copy the creation date and unknown keys of the old baseline into the draft."""
    created_at = old.created_at or draft.meta.created_at
    return draft._replace(meta=draft.meta._replace(created_at=created_at, record=old.record))


def _draft(
    project: Project, wanted: DraftRequest, runs: Sequence[Capture], options: CaptureOptions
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
    outputs = [each.maskable for each in runs]
    masks, mask_warnings = assess_masks(meta.masks, outputs, place.roots, masker(meta.mode))
    meta = with_hashes(meta, parts)._replace(
        exit_code=run.exit_code, masks=masks, created_at=_now()
    )
    if not options.allow_secret:
        baseline.refuse_credentials(meta, parts)
    warnings += tolerance_warnings(
        compared(meta, parts), meta.comparison, allow_zero=options.allow_zero
    )
    warnings += [*mask_warnings, *_warnings(project, baseline, meta, run)]
    return Draft(baseline, meta, parts, run, warnings)


def _require_steady(meta: Meta, first: Capture, second: Capture, roots: Sequence[str]) -> None:
    for file, mismatch in mismatches(meta, first.parts, second.parts).items():
        raise Unstable(
            f"{title(file)} differed between two runs",
            _advice_on(
                file, first.parts.get(file), second.parts.get(file) and mismatch.shown, roots
            ),
            Delta(first.parts.get(file), mismatch.shown),
        )
    if first.exit_code != second.exit_code:
        raise Unstable(
            f"the exit code differed between two runs: {first.exit_code}, then {second.exit_code}",
            "make the command clean up after itself",
        )


def _advice_on(file: str, first: bytes | None, second: bytes | None, roots: Sequence[str]) -> str:
    if first is None or second is None or is_opaque(file, first):
        return "make the program deterministic, or leave the file out with --writes '!GLOB'"
    return advice(first, second, roots)


def _require_storable(
    project: Project, baseline: Baseline, meta: Meta, run: Capture, parts: Parts, allow_empty: bool
) -> None:
    wrote_nothing = pins_files(meta) and not any(map(written_path, parts))
    if meta.writes and (wrote_nothing or not any(parts.values())) and not allow_empty:
        _explain_failure_in_copy(project, meta, run)
    if wrote_nothing and not allow_empty:
        failure = f", and failed{last_words(run.stderr)}" if run.exit_code else ""
        raise GoldenHooksError(
            f"the command wrote no file that --writes names{failure}",
            "correct the glob, which must not match what the command reads, or pass --allow-empty",
        )
    if not allow_empty and meta.mode == "dir" and _holds_only_placeholders(parts[layout.OUTPUT]):
        cause = f"{meta.source} holds only placeholders, such as .gitkeep"
        raise GoldenHooksError(cause, "fill it first, or pass --allow-empty")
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
    require_invariants(violations(meta, run, project.place(baseline)))


def _explain_failure_in_copy(project: Project, meta: Meta, run: Capture) -> None:
    """Raise if a command that produced nothing may have failed only because it ran in a copy."""
    failed = f"the command failed{last_words(run.stderr)}"
    if run.exit_code and run.hidden:
        raise GoldenHooksError(
            f"{failed}; --writes matches {some(run.hidden)}, so the command did not see that",
            "narrow the glob to the files that it writes",
        )
    if run.exit_code and b"not a git repository" in run.stderr:
        raise GoldenHooksError(
            f"{failed}; with --writes it runs in a copy of the project that has no .git",
            "give it what it asks git for with --env, or leave --writes out",
        )
    if _names_project(project, meta.command or ""):
        raise GoldenHooksError(
            f"the command names {project.top}, so it works there and not in its private copy",
            "use relative paths",
        )


def _names_project(project: Project, command: str) -> bool:
    # A path into the repository's own .venv names a tool, not the code under test.
    return bool(re.search(rf"{re.escape(project.top)}(?!/\.?venv/|[\w.-])", command))


def _holds_only_placeholders(packed: bytes) -> bool:
    names = texts_in(packed)
    return bool(names) and all(
        is_placeholder(name) and "readme" not in name.lower() for name in names
    )


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _warnings(project: Project, baseline: Baseline, meta: Meta, run: Capture) -> Iterator[str]:
    """Yield warnings about output that can be stored, but may not be what the user meant."""
    if meta.exit_code:
        yield f"the command failed with exit code {meta.exit_code}{last_words(run.stderr)}"
    if run.hidden:
        yield f"--writes matches {some(run.hidden)}, so the command did not see that"
    if meta.generated:
        yield (
            f"git ignores {meta.source}, so it must be built before each check; "
            "--cmd with --writes would do that"
        )
    if run.has_strays:
        yield "the command left a background process; what that prints later is not compared"
    output = run.parts[layout.OUTPUT]
    if meta.masks and output.strip() and not re.sub(PLACEHOLDER.encode(), b"", output).strip():
        yield "the masks hide all of the output, so little is left to compare"
    yield from _portability_warnings(project, meta, run)
    has_crlf = meta.mode != "cmd" and b"\r\n" in output
    if has_crlf and len(list(captures(project, baseline, meta, allow_outside=True))) > 1:
        yield f"git records {meta.source} with LF, so other clones will differ; add --normalize-eol"
    if meta.mode == "dir":
        _, ignored = folder_listing(project, source_of(baseline, meta), meta)
        if ignored:
            yield f"{counted(ignored, 'git-ignored file')} in {meta.source} will not be compared"


def _portability_warnings(project: Project, meta: Meta, run: Capture) -> Iterator[str]:
    """Warn about a command or output that depends on this clone's path or on today's date."""
    if any(_names_project(project, text) for text in (meta.command or "", *meta.invariants)):
        top = project.top
        yield f"the command names {top}, unlike other clones and exports; use a relative path"
    if holds_own_path(project, run):
        yield f"the output holds {project.top}, unlike other clones; add --named-mask repo-path"
    for data in run.parts.values():
        if time.strftime("%Y-%m-%d", time.gmtime()).encode() in data:
            yield "the output holds today's date; if that is no coincidence, it fails tomorrow"


def holds_own_path(project: Project, run: Capture) -> bool:
    """Whether masked text output holds this clone's path, and not just as the end of another."""
    start = re.compile(rb"(?<![\w.-])" + re.escape(os.fsencode(project.top)))
    return any(
        start.search(data) and masked(data, [Mask(name=REPO_PATH)], [project.top]).data != data
        for file, data in run.parts.items()
        if not is_opaque(file, data)
    )


def ignored_file_warning(
    project: Project, frozen: Sequence[tuple[Baseline, Meta]]
) -> Iterator[str]:
    """Warn about the first file of these baselines that git ignores."""
    if project.repo is None:
        return
    paths = [
        project.relative(os.path.join(baseline.folder, file))
        for baseline, meta in frozen
        for file in (layout.META, *map(meta.path_of, meta.digests))
    ]
    for path in ignoring_rules(project.repo, paths):
        if is_ignored(project.repo, path):  # A rule does not apply to a tracked file.
            shown = project.shown(project.repo.absolute(path))
            yield f"git ignores {shown}, so no commit will hold it; fix .gitignore"
            return

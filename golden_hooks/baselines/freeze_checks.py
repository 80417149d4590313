"""Check the arguments of `freeze` for mistakes that would fail later or on another machine."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator, Sequence

from golden_hooks.baselines import sources
from golden_hooks.baselines.capture import Capture, last_words
from golden_hooks.baselines.check import captures, folder_listing, source_of
from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.names import name_problem
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.output.masks import PLACEHOLDER, REPO_PATH, Mask, masked
from golden_hooks.baselines.reach import input_globs, unmatched
from golden_hooks.common import layout, system
from golden_hooks.common.errors import UsageError
from golden_hooks.common.files import is_inside
from golden_hooks.common.globs import Globs
from golden_hooks.common.text import counted
from golden_hooks.git.worktree import addable_paths, ignoring_rules, is_ignored


def new_baseline(project: Project, name: str) -> Baseline:
    baseline = project.baseline(project.home, name)
    golden = os.path.join(project.home, layout.GOLDEN)
    if problem := name_problem(name, os.listdir(golden) if os.path.isdir(golden) else ()):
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
    return meta._replace(file=system.relative_path(path, home))


def require_inputs(project: Project, home: str, meta: Meta) -> None:
    if not meta.inputs:
        return
    Globs(meta.inputs).validate()
    if all(pattern.startswith("!") for pattern in meta.inputs):
        raise unmatched(" ".join(meta.inputs))
    if project.repo is None:
        return
    paths = addable_paths(project.repo)
    for written, pattern in zip(
        meta.inputs, input_globs(project.repo.relative(home), meta), strict=True
    ):
        if not pattern.startswith("!") and not any(map(Globs([pattern]).matches, paths)):
            raise unmatched(written)


def doubts(project: Project, baseline: Baseline, meta: Meta, run: Capture) -> Iterator[str]:
    if meta.exit_code:
        yield f"the command failed with exit code {meta.exit_code}{last_words(run.stderr)}"
    if run.has_strays:
        yield "the command left a background process; what that prints later is not compared"
    output = run.parts[layout.OUTPUT]
    if meta.masks and output.strip() and not re.sub(PLACEHOLDER.encode(), b"", output).strip():
        yield "the masks hide all of the output, so little is left to compare"
    yield from _clone_specific(project, meta, run)
    has_crlf = meta.mode != "cmd" and b"\r\n" in output
    if has_crlf and len(list(captures(project, baseline, meta, allow_outside=True))) > 1:
        yield f"git records {meta.source} with LF, so other clones will differ; add --normalize-eol"
    if meta.mode == "dir":
        _, ignored = folder_listing(project, source_of(baseline, meta), meta.source)
        if ignored:
            yield f"{counted(ignored, 'git-ignored file')} in {meta.source} will not be compared"


def ignored_files(project: Project, frozen: Sequence[tuple[Baseline, Meta]]) -> Iterator[str]:
    """Warn about the first file of these baselines that git would leave out."""
    if project.repo is None:
        return
    paths = [
        project.relative(os.path.join(baseline.folder, file))
        for baseline, meta in frozen
        for file in (layout.META, *meta.digests)
    ]
    for path in ignoring_rules(project.repo, paths):
        if is_ignored(project.repo, path):  # A rule does not apply to a tracked file.
            shown = project.shown(project.repo.absolute(path))
            yield f"git ignores {shown}, so no commit will hold it; fix .gitignore"
            return


def _clone_specific(project: Project, meta: Meta, run: Capture) -> Iterator[str]:
    """Warn about a command or output that depends on this clone's path or on today's date."""
    # A path into the repository's own .venv names a tool, not the code under test.
    named = re.compile(rf"{re.escape(project.top)}(?!/\.?venv/|[\w.-])")
    if any(map(named.search, (meta.command or "", *meta.invariants))):
        top = project.top
        yield f"the command names {top}, unlike other clones and exports; use a relative path"
    own_path = [Mask(name=REPO_PATH)]
    for data in run.parts.values():
        if os.fsencode(project.top) in data and masked(data, own_path, [project.top]).data != data:
            yield f"the output holds {project.top}, unlike other clones; add --named-mask repo-path"
        if time.strftime("%Y-%m-%d", time.gmtime()).encode() in data:
            yield "the output holds today's date; if that is no coincidence, it fails tomorrow"

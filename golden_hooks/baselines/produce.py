"""Capture a baseline's current output from the work tree."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from golden_hooks.baselines.format.meta import Meta
from golden_hooks.baselines.format.store import Baseline
from golden_hooks.baselines.locate import Project
from golden_hooks.baselines.output.normalize import with_lf
from golden_hooks.baselines.running import disk
from golden_hooks.baselines.running.capture import Capture, capture_content, command_captures
from golden_hooks.baselines.running.folders import Files, Symlink
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import addable_paths, is_ignored, would_record


def captures(
    project: Project,
    baseline: Baseline,
    meta: Meta,
    allow_outside: bool,
    expected: Mapping[str, bytes | None] | None = None,
) -> Iterator[Capture]:
    """Yield the output, then the source as git would record it if git converts its line ends."""
    place = project.place(baseline)
    if meta.mode == "cmd":
        yield from command_captures(meta, place, expected)
        return
    path = source_of(baseline, meta)
    if project.repo is not None:
        disk.require_permitted(project.repo, path, allow_outside)
    content: bytes | Files
    if meta.mode == "dir":
        content = disk.read_files(path, folder_listing(project, path, meta.source)[0], meta.source)
    else:
        content = disk.read_file(path, meta.source)
    yield capture_content(content, meta, place)
    if (
        project.repo is not None
        and not meta.normalize_eol
        and not disk.is_outside(project.repo, path)
    ):
        recorded = _as_recorded(project.repo, path, content)
        if recorded != content:
            yield capture_content(recorded, meta, place)


def source_of(baseline: Baseline, meta: Meta) -> str:
    return os.path.realpath(os.path.join(baseline.home, meta.source))


def folder_listing(project: Project, path: str, shown: str) -> tuple[list[str], int]:
    """The files of a pinned folder, and how many git-ignored ones are left out.

    Commits lack ignored files, so they are included only if the folder has no other files.
    """
    names = disk.walk(path, shown)
    if project.repo is None or disk.is_outside(project.repo, path):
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

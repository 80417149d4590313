"""Write a marker and stage it with its files, in place of the steps that it supersedes."""

from __future__ import annotations

import contextlib
import itertools
import os
import time
from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType

from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.files import require_inside, write_atomically
from golden_hooks.common.sealed import SIZE_LIMIT
from golden_hooks.git import staging
from golden_hooks.git.change import Change
from golden_hooks.git.repository import Repository
from golden_hooks.guard import marker, sources
from golden_hooks.guard.model import Approval, Step
from golden_hooks.guard.scope import narrows_guard


def name_prefix(change: Change, steps: Sequence[Step]) -> str:
    """How the name of a new marker starts."""
    prefix = time.strftime("%Y-%m-%d", time.gmtime())
    if any(step.address.path == layout.CONFIG for step in steps) and narrows_guard(change):
        prefix += f"-{layout.NARROWING}"
    return prefix


def unused_marker(change: Change, approval: Approval, steps: Sequence[Step]) -> tuple[str, bytes]:
    """A new marker's path and bytes. A marker counts once, so a recurring update gets a serial."""
    prefix = name_prefix(change, steps)
    head = change.after if change.kind == "range" else change.before
    for serial in itertools.count(1):
        path, data = marker.marker_file(approval, steps, prefix, serial)
        if len(data) > SIZE_LIMIT:
            raise UsageError("the marker would be larger than 64 MiB", "approve fewer at a time")
        parsed = marker.parse_marker(path, data)
        if not change.after.entry(path) and not sources.used_seals(head, [parsed]):
            break
    return path, data


def without_steps(change: Change, taken: Sequence[Step]) -> dict[str, bytes | None]:
    """The uncommitted markers that hold these steps, each replaced by one with its other steps."""
    files: dict[str, bytes | None] = {}
    names = {(step.approval.source, step.address) for step in taken}
    for path in dict.fromkeys(step.approval.source for step in taken):
        held = marker.parse_marker(path, change.after.read(path) or b"")
        files[path] = None
        if rest := [step for step in held.steps if (path, step.address) not in names]:
            files.update([unused_marker(change, held.approval, rest)])
    return files


def store(
    repo: Repository,
    markers: Mapping[str, bytes | None],
    files: Collection[str],
    deleted: set[str],
    contents: Mapping[str, bytes] = MappingProxyType({}),
) -> None:
    """None removes a marker. A kill leaves no file that `git add --all` would pick up."""
    written = {path: data for path, data in markers.items() if data is not None}
    for path in markers:
        require_inside(repo.absolute(path), repo.top)
    # The index first: a marker that is staged but not on disk counts as withdrawn.
    staging.stage(repo, files, deleted, contents=contents, new=written)
    try:
        for path, data in written.items():
            write_atomically(repo.absolute(path), data, scratch_folder=repo.git_dir)
    except BaseException:
        staging.stage(repo, (), written)
        raise
    for path in markers.keys() - written.keys():
        with contextlib.suppress(FileNotFoundError):
            os.unlink(repo.absolute(path))
        staging.stage(repo, (), [path])

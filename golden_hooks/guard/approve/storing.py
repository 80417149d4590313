"""Write a marker and stage it with its files, in place of the steps that it supersedes."""

from __future__ import annotations

import contextlib
import itertools
import os
import time
from collections.abc import Collection, Sequence

from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.files import require_inside, write_atomically
from golden_hooks.git import staging
from golden_hooks.git.change import Change
from golden_hooks.git.repository import Repository
from golden_hooks.guard import marker
from golden_hooks.guard.added import used_seals
from golden_hooks.guard.model import ApprovalSource, Step
from golden_hooks.guard.scope import narrows_guard


def unused_marker(
    change: Change, approval: ApprovalSource, steps: Sequence[Step], after: str | None
) -> tuple[str, bytes]:
    """The same update can recur with the same reason, but a marker counts only once."""
    prefix = time.strftime("%Y-%m-%d", time.gmtime())
    if any(step.address.path == layout.CONFIG for step in steps) and narrows_guard(change):
        prefix += f"-{layout.NARROWING}"
    head = change.after if change.kind == "range" else change.before
    for serial in itertools.count(1):
        path, data = marker.marker_file(approval, steps, after, prefix, serial)
        if len(data) > marker.SIZE_LIMIT:
            raise UsageError("the marker would be larger than 64 MiB", "approve fewer at a time")
        if not change.after.entry(path) and not used_seals(head, [marker.parse_marker(path, data)]):
            break
    return path, data


def without_steps(change: Change, taken: Sequence[Step]) -> dict[str, bytes | None]:
    """The uncommitted markers that hold these steps, each replaced by one with its other steps."""
    files: dict[str, bytes | None] = {}
    for path in dict.fromkeys(step.approval.source for step in taken):
        held = marker.parse_marker(path, change.after.read(path) or b"")
        files[path] = None
        if rest := [step for step in held.steps if step not in taken]:
            files.update([unused_marker(change, held.approval, rest, held.after)])
    return files


def store(
    repo: Repository, markers: dict[str, bytes | None], files: Collection[str], deleted: set[str]
) -> None:
    """None removes a marker. A kill leaves no file that `git add --all` would pick up."""
    written = {path: data for path, data in markers.items() if data is not None}
    for path in markers:
        require_inside(repo.absolute(path), repo.top)
    # The index first: a marker that is staged but not on disk counts as withdrawn.
    staging.stage(repo, files, deleted, contents=written)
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

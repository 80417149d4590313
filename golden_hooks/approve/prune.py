"""Remove markers whose updates have been merged."""

from __future__ import annotations

import contextlib
import os

from golden_hooks import layout
from golden_hooks.config import disk_config
from golden_hooks.files import require_inside
from golden_hooks.git import history, staging
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.markers.marker import is_marker_path


def spent_markers(repo: Repository) -> tuple[str, list[str]]:
    """The default branch, and the markers of the index that it held when this branch left it."""
    branch = history.require_default_branch(repo, disk_config(repo).default_branch)
    # The merge base, not the tip: after a squash, this branch still needs its own markers.
    base = Snapshot.of_commit(repo, history.merge_base(repo, branch, "HEAD"))
    indexed = Snapshot.of_index(repo).starting_with(f"{layout.UPDATES}/")
    return branch, [p for p, entry in indexed if is_marker_path(p) and base.entry(p) == entry]


def remove(repo: Repository, paths: list[str]) -> None:
    require_inside(repo.absolute(layout.UPDATES), repo.top)
    staging.require_unlocked(repo)
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(repo.absolute(path))
    staging.stage(repo, paths)

"""A merge, rebase or cherry-pick that has stopped at a conflict."""

from __future__ import annotations

import os

from golden_hooks.git import history
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Entry

BASE, OURS, THEIRS = 1, 2, 3


def conflict_stages(repo: Repository) -> dict[str, dict[int, Entry]]:
    """The versions of each unmerged path, by stage. A side that lacks the file has none."""
    stages: dict[str, dict[int, Entry]] = {}
    for record in repo.paths("ls-files", "--unmerged", "-z"):
        head, _, path = record.partition("\t")
        mode, oid, stage = head.split(" ")
        stages.setdefault(path, {})[int(stage)] = Entry(mode, oid)
    return stages


def picked_commit(repo: Repository) -> str | None:
    """The commit that a stopped rebase or cherry-pick is applying."""
    folders = (os.path.join(repo.git_dir, name) for name in ("rebase-merge", "rebase-apply"))
    # Git may leave REBASE_HEAD behind when a rebase ends.
    rebasing = any(map(os.path.isdir, folders))
    return (rebasing and repo.find_commit("REBASE_HEAD")) or repo.find_commit("CHERRY_PICK_HEAD")


def incoming_commit(repo: Repository) -> str | None:
    """The commit that is "theirs". A squash and a stash name none."""
    return next(iter(history.merge_heads(repo)), None) or picked_commit(repo)

"""Inspect a merge, rebase or cherry-pick that stopped at a conflict, or try a merge."""

from __future__ import annotations

import os
from collections.abc import Mapping

from golden_hooks.git import history
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Entry

BASE, OURS, THEIRS = 1, 2, 3
Stages = Mapping[str, Mapping[int, Entry]]


def conflict_stages(repo: Repository, which: str = "--unmerged") -> Stages:
    """For each unmerged path, its entries by stage: BASE, OURS and THEIRS.

    A stage is missing if that side does not have the file.
    """
    stages: dict[str, dict[int, Entry]] = {}
    for record in repo.paths("ls-files", which, "-z"):
        head, _, path = record.partition("\t")
        mode, oid, stage = head.split(" ")
        stages.setdefault(path, {})[int(stage)] = Entry(mode, oid)
    return stages


def conflicting_versions(repo: Repository, unmerged: Stages) -> Stages:
    """The unmerged files, and those whose conflict in the current merge is already resolved."""
    # Git remembers resolved conflicts until the next checkout, even after the commit. So ask for
    # them only while a merge is still in progress.
    is_open = incoming_commit(repo) or os.path.exists(repo.git_path("MERGE_MSG"))
    return {**conflict_stages(repo, "--resolve-undo"), **unmerged} if is_open else unmerged


def picked_commit(repo: Repository) -> str | None:
    """The commit that a stopped rebase or cherry-pick is applying."""
    folders = map(repo.git_path, ("rebase-merge", "rebase-apply"))
    # Git may leave REBASE_HEAD behind when a rebase ends.
    rebasing = any(map(os.path.isdir, folders))
    return (rebasing and repo.noted_commit("REBASE_HEAD")) or repo.noted_commit("CHERRY_PICK_HEAD")


def incoming_commit(repo: Repository) -> str | None:
    """The commit that is "theirs". None for a squash merge or a stash, where git records none."""
    return next(iter(history.merge_heads(repo)), None) or picked_commit(repo)


def trial_merge(repo: Repository, ours: str, theirs: str) -> str | None:
    """A commit, on no branch, that merges the two. None on a conflict, or before git 2.38."""
    merged = repo.attempt("merge-tree", "--write-tree", ours, theirs)
    if merged.returncode:
        return None
    parts = ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL")
    named = repo.with_variables(**{f"GIT_{part}": "golden-hooks" for part in parts})
    tree = merged.stdout.decode().strip()
    return named.text("commit-tree", "--no-gpg-sign", "-p", ours, "-p", theirs, "-m", "Merge", tree)

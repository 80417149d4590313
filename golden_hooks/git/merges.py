"""Inspect a merge that stopped at a conflict, and compute git's own merge of a file."""

from __future__ import annotations

import os

from golden_hooks.git import history
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Entry, Snapshot

BASE, OURS, THEIRS = 1, 2, 3


def is_clean_merge(
    snapshot: Snapshot, result: Entry, base: Entry, ours: Entry, theirs: Entry
) -> bool:
    """Whether `result` is what merging `ours` and `theirs` gives with no conflict."""
    if result.mode != (theirs.mode if ours.mode == base.mode else ours.mode):
        return False
    folder = snapshot.repo.scratch_folder()
    files = [os.path.join(folder, name) for name in ("ours", "base", "theirs")]
    for file, entry in zip(files, (ours, base, theirs), strict=True):
        with open(file, "wb") as stream:
            stream.write(snapshot.content(entry))
    wanted = snapshot.content(result)
    # `git merge` aligns by histogram; merge-file can too, from git 2.44 on.
    for flags in ((), ("--diff-algorithm=histogram",)):
        merged = snapshot.repo.attempt("merge-file", "--stdout", *flags, *files)
        if merged.returncode == 0 and merged.stdout == wanted:
            return True
    return False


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
    """The commit that is "theirs". None for a squash or a stash, which record none."""
    return next(iter(history.merge_heads(repo)), None) or picked_commit(repo)

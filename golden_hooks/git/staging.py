"""The user's own index: what is in conflict, and staging files."""

from __future__ import annotations

import os
from collections.abc import Iterable

from golden_hooks.errors import GitError
from golden_hooks.git.repository import Repository


def unmerged_paths(repo: Repository) -> set[str]:
    return {record.partition("\t")[2] for record in repo.paths("ls-files", "--unmerged", "-z")}


def stage(repo: Repository, paths: Iterable[str]) -> None:
    """Stage these paths as they are on disk, present or deleted."""
    ordered = sorted(paths)
    # First what is gone, or has had its folder replaced by a link: git will not look beyond one.
    gone = [path for path in ordered if not _is_on_disk(repo, path)]
    present = sorted(set(ordered).difference(gone))
    require_unlocked(repo)
    for flags, group in ((("--force-remove",), gone), (("--add", "--replace"), present)):
        if group:
            repo.run("update-index", *flags, "-z", "--stdin", stdin=_nul_separated(group))


def restore(repo: Repository, commit: str, paths: Iterable[str]) -> None:
    """Put these paths back as the commit has them, in the index and on disk."""
    require_unlocked(repo)
    flags = ("--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul")
    source = f"--source={commit}"
    repo.run("--literal-pathspecs", "restore", source, *flags, stdin=_nul_separated(paths))


def _nul_separated(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


def _is_on_disk(repo: Repository, path: str) -> bool:
    location = repo.absolute(path)
    folder = os.path.dirname(location)
    is_file = os.path.islink(location) or os.path.isfile(location)
    is_submodule = os.path.exists(os.path.join(location, ".git"))
    return (is_file or is_submodule) and os.path.realpath(folder) == folder


def require_unlocked(repo: Repository) -> None:
    lock = repo.git_path("index") + ".lock"
    if os.path.exists(lock):
        raise GitError(
            "git's index is locked", f"wait for the other git command, or remove a stale {lock}"
        )

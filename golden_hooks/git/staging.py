"""Stage and restore files in the user's own index."""

from __future__ import annotations

import os
from collections.abc import Iterable

from golden_hooks.errors import GitError
from golden_hooks.git.repository import Repository


def stage(repo: Repository, paths: Iterable[str], deleted: Iterable[str] = ()) -> None:
    """Stage `paths` as they are on disk, and the removal of `deleted` whatever is there."""
    require_unlocked(repo)
    wanted = set(paths)
    # Git refuses to look beyond a folder that has become a link.
    removed = {*deleted, *(path for path in wanted if _is_beyond_link(repo, path))}
    if removed:
        repo.run("update-index", "--force-remove", "-z", "--stdin", stdin=_nul_separated(removed))
    if rest := sorted(wanted - removed):
        flags = ("--add", "--remove", "--replace", "-z", "--stdin")
        repo.run("update-index", *flags, stdin=_nul_separated(rest))


def restore(repo: Repository, commit: str, paths: Iterable[str]) -> None:
    """Restore these paths from the commit, in the index and on disk."""
    require_unlocked(repo)
    flags = ("--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul")
    source = f"--source={commit}"
    repo.run("--literal-pathspecs", "restore", source, *flags, stdin=_nul_separated(paths))


def _nul_separated(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


def _is_beyond_link(repo: Repository, path: str) -> bool:
    folder = os.path.dirname(repo.absolute(path))
    return os.path.realpath(folder) != folder


def require_unlocked(repo: Repository) -> None:
    lock = repo.git_path("index") + ".lock"
    if os.path.exists(lock):
        raise GitError(
            "git's index is locked", f"wait for the other git command, or remove a stale {lock}"
        )

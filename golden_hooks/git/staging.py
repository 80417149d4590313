"""Stage and restore files in the user's own index."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from golden_hooks.common.errors import GitError
from golden_hooks.git.command import nul_separated
from golden_hooks.git.repository import Repository


def stage(
    repo: Repository,
    paths: Iterable[str],
    deleted: Iterable[str] = (),
    *,
    contents: Mapping[str, bytes] | None = None,
    mode: str = "100644",
) -> None:
    """Update the user's index.

    `paths` are staged as they are on disk. Whatever the disk holds, `deleted` are removed from the
    index, and `contents` are staged with the given bytes and `mode`.
    """
    require_unlocked(repo)
    wanted = set(paths)
    # Git refuses to add a path under a folder that has become a link, so remove it instead.
    removed = {*deleted, *(path for path in wanted if _is_beyond_link(repo, path))}
    if removed:
        repo.run("update-index", "--force-remove", "-z", "--stdin", stdin=nul_separated(removed))
    given = []
    for path, data in (contents or {}).items():
        oid = repo.run("hash-object", "-w", "--stdin", stdin=data).decode().strip()
        given += ["--cacheinfo", mode, oid, path]
    if (rest := sorted(wanted - removed)) or given:
        flags = ("--add", "--remove", "--replace", *given, "-z", "--stdin")
        repo.run("update-index", *flags, stdin=nul_separated(rest))


def staged_content(repo: Repository, path: str) -> bytes:
    """The staged bytes of a file; empty if the index lacks it, or holds it unmerged."""
    return repo.attempt("cat-file", "blob", f":0:{path}").stdout


def restore(repo: Repository, commit: str, paths: Iterable[str]) -> None:
    """Restore these paths from the commit, in the index and on disk."""
    require_unlocked(repo)
    flags = ("--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul")
    source = f"--source={commit}"
    repo.run("--literal-pathspecs", "restore", source, *flags, stdin=nul_separated(paths))


def _is_beyond_link(repo: Repository, path: str) -> bool:
    folder = os.path.dirname(repo.absolute(path))
    return os.path.realpath(folder) != folder


def require_unlocked(repo: Repository) -> None:
    lock = repo.git_path("index") + ".lock"
    if os.path.exists(lock):
        raise GitError(
            "git's index is locked", f"wait for the other git command, or remove a stale {lock}"
        )

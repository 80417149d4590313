"""Open a repository that has no work tree, to judge a range of its commits."""

from __future__ import annotations

import os
import tempfile

from golden_hooks.git.command import run_git
from golden_hooks.git.repository import OPENING_QUERY, Repository, git_environment, not_a_repository


def open_bare(path: str | os.PathLike[str] = ".") -> Repository:
    """Open the git directory that holds `path`, with an empty folder in place of a work tree.

    In a server's hook, git's variables stay in force, so the objects in quarantine are seen.
    """
    folder, env = os.path.abspath(path), git_environment()
    if not os.path.samefile(folder, "."):
        env.pop("GIT_DIR", None)
    result = run_git(("rev-parse", "--is-bare-repository", *OPENING_QUERY), folder, env)
    lines = os.fsdecode(result.stdout).split("\n")[:-1]
    if len(lines) < 3:
        raise not_a_repository(folder, result.stderr)
    is_bare, git_dir, object_format, *head = lines
    empty = tempfile.TemporaryDirectory(prefix="golden-hooks-", ignore_cleanup_errors=True)
    top, git_dir = os.path.realpath(empty.name), os.path.normpath(git_dir)
    env |= {"GIT_DIR": git_dir, "GIT_WORK_TREE": top}
    repo = Repository(top, git_dir, object_format, next(iter(head), None), env)
    repo.is_bare = is_bare == "true"
    repo.cleanup.enter_context(empty)
    return repo

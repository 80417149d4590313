"""What a branch will be merged into."""

from __future__ import annotations

from typing import NamedTuple

from golden_hooks.config import Config
from golden_hooks.git import history
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import current_ref


class BranchBase(NamedTuple):
    ref: str
    """The main line, as the user would type it. The remote's copy, if there is one."""
    fork: str
    """Its merge base with HEAD."""
    on_main_line: bool
    """HEAD's branch is itself that main line."""


def find_base(repo: Repository, config: Config) -> BranchBase | None:
    """The base of the checked-out branch; None if there is none, or history does not reach it."""
    ref = history.default_branch(repo, config.default_branch)
    fork = ref and repo.head and history.find_merge_base(repo, ref, repo.head)
    if not (ref and fork):
        return None
    return BranchBase(ref, fork, current_ref(repo) == history.branch_ref(ref))


def main_line_holds(repo: Repository, config: Config, commit: str) -> bool:
    """Whether a commit has landed: a main line, as published, descends from it."""
    ref = history.default_branch(repo, config.default_branch)
    return ref is not None and history.find_merge_base(repo, ref, commit) == commit

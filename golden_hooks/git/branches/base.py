"""Find the base of a branch: the main line that it will be merged into, and their merge base."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.common.errors import GitError
from golden_hooks.git import history, refs
from golden_hooks.git.branches.main_lines import BranchSettings, is_main_line, main_lines
from golden_hooks.git.refs import Branch
from golden_hooks.git.repository import Repository


class BranchBase(NamedTuple):
    ref: str
    """The main line's full ref, such as `refs/remotes/origin/main`."""
    fork: str
    """The merge base of the main line and HEAD."""
    on_main_line: bool
    """The checked-out branch is itself a main line.

    `ref` is then its copy on the remote, or another main line if it has not been pushed yet.
    """

    def name(self, repo: Repository) -> str:
        """The main line as the user would type it, such as `origin/main`."""
        return refs.short_name(repo, self.ref)


def find_base(repo: Repository, config: BranchSettings) -> BranchBase | None:
    """The base of the checked-out branch; None if it has none, or the clone is too shallow."""
    name = repo.branches.current
    found = repo.head and left_last(repo, base_candidates(repo, config, name), repo.head)
    if not (repo.head and found):
        return None
    line, fork = found
    if not history.is_certain_merge_base(repo, fork, line.commit, repo.head):
        return None
    on_main_line = name is not None and is_main_line(repo, config, name)
    return BranchBase(line.ref, fork, on_main_line)


def require_base(repo: Repository, config: BranchSettings) -> BranchBase:
    """As `find_base`, with an error that says why there is none."""
    if base := find_base(repo, config):
        return base
    for line in base_candidates(repo, config, repo.branches.current):
        history.merge_base(repo, refs.short_name(repo, line.ref), "HEAD")  # Raises a finer error.
    configured = config.default_branch
    raise GitError(
        f"the default branch '{configured}' does not exist" if configured else "no default branch",
        "set default_branch in .golden/config.toml, or run: git remote set-head origin --auto",
    )


def base_candidates(repo: Repository, config: BranchSettings, name: str | None) -> list[Branch]:
    """The main lines that the local branch `name` may be based on.

    If it is or tracks a main line, these are the copies of that one. Otherwise they are all.
    """
    lines, upstream = main_lines(repo, config), repo.branches.upstream_of(name)
    own = [line for line in lines if line.name == name]
    return own or [line for line in lines if upstream and line.name == upstream.name] or lines


def left_last(repo: Repository, lines: Sequence[Branch], head: str) -> tuple[Branch, str] | None:
    """The line from which `head` forked most recently, and the commit where it did.

    If several lines hold that commit, the first of them is returned.
    """
    tips = dict.fromkeys(line.commit for line in lines)
    fork = history.find_merge_base(repo, head, *tips) if tips else None
    if fork is None:
        return None
    if len(tips) == 1:
        return lines[0], fork
    holders = refs.containing(repo, fork)
    return next(((line, fork) for line in lines if line.ref in holders), None)

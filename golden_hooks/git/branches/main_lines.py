"""The main lines: the default branch, and other branches that work is merged into."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Protocol

from golden_hooks.git.refs import Branch, Branches
from golden_hooks.git.repository import Repository

_USUAL_NAMES = ("main", "master")
_OTHER_NAMES = ("trunk", "develop")


class BranchSettings(Protocol):
    """The keys of the config that name the main lines."""

    @property
    def default_branch(self) -> str | None: ...

    @property
    def main_lines(self) -> tuple[str, ...]: ...


def default_branch_name(repo: Repository, config: BranchSettings) -> str | None:
    """The name of the default branch, which need not exist in this clone.

    It comes from the config, else from a bare repository's or a remote's HEAD, else from a guess
    among the branches.
    """
    if not config.default_branch:
        if repo.is_bare and repo.branches.current:
            return repo.branches.current
        return next(iter(repo.branches.remote_heads), None) or _only_candidate(repo.branches)
    named = _named_with_remote(repo, config)
    return named.name if named else config.default_branch


def is_main_line(repo: Repository, config: BranchSettings, name: str) -> bool:
    return name == default_branch_name(repo, config) or is_listed(name, config.main_lines)


def is_listed(name: str, globs: Iterable[str]) -> bool:
    """Match as GitHub matches branch names: only `**` crosses a slash."""
    return any(
        fnmatchcase(name, glob) and ("**" in glob or name.count("/") == glob.count("/"))
        for glob in globs
    )


def main_lines(repo: Repository, config: BranchSettings) -> list[Branch]:
    """The remotes' copies of the main lines, with the default branch first.

    Local branches are used only if no remote has a main line, because they may be stale, or hold
    commits that have not been merged.
    """
    return _published(repo, config, config.main_lines)


def default_branch(repo: Repository, config: BranchSettings) -> Branch | None:
    """The default branch as published; None if the clone lacks it."""
    return next(iter(_published(repo, config, ())), None)


def _published(repo: Repository, config: BranchSettings, globs: tuple[str, ...]) -> list[Branch]:
    default, named = default_branch_name(repo, config), _named_with_remote(repo, config)
    lines = [
        branch
        for branch in repo.branches.listed
        if branch.name == default or is_listed(branch.name, globs)
        if named is None or branch.remote == named.remote
    ]
    lines.sort(key=lambda branch: branch.name != default)
    return [branch for branch in lines if branch.remote] or lines


def _named_with_remote(repo: Repository, config: BranchSettings) -> Branch | None:
    """The branch that a setting such as `default_branch = "upstream/main"` means."""
    listed, wanted = repo.branches.listed, config.default_branch
    if not wanted or any(branch.name == wanted for branch in listed):
        return None
    return next(
        (
            branch
            for branch in listed
            if branch.remote and f"{branch.remote}/{branch.name}" == wanted
        ),
        None,
    )


def _only_candidate(branches: Branches) -> str | None:
    """Guess the default branch from its usual names, or as the only published branch."""
    published = {branch.name for branch in branches.listed if branch.remote}
    local = {branch.name for branch in branches.listed if not branch.remote}
    # A checked-out local `trunk` or `develop` is more likely a work branch, so it does not count.
    others = local - {branches.current}
    for names, among in (
        (_USUAL_NAMES + _OTHER_NAMES, published),
        (_USUAL_NAMES, local),
        (_OTHER_NAMES, others),
    ):
        if found := next((name for name in names if name in among), None):
            return found
    # The only published branch counts, unless it is the checked-out one: a CI checkout or a
    # single-branch clone holds only that branch, whichever it is.
    if len(published) == 1 and branches.current not in (None, *published):
        return published.pop()
    return None

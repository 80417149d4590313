"""Look up the main lines on the remote, since a CI checkout has no refs for them."""

from __future__ import annotations

import os
from functools import cached_property

from golden_hooks.common.errors import GitError, MissingHistoryError
from golden_hooks.config import Config, config_or_default
from golden_hooks.git import history
from golden_hooks.git.branches.main_lines import is_listed
from golden_hooks.git.fetch import Remote
from golden_hooks.git.refs import HEADS
from golden_hooks.git.repository import Repository


class RemoteLines:
    """The remote's main lines. Each method fetches what it needs."""

    def __init__(self, remote: Remote, default: str | None) -> None:
        self._remote = remote
        self.default = default

    @cached_property
    def default_tip(self) -> str | None:
        return self._remote.tip(HEADS + self.default) if self.default else None

    def includes(self, branch: str) -> bool:
        return branch == self.default or is_listed(branch, self._globs)

    def may_include(self, branch: str) -> bool:
        """Whether the branch is protected while `main_lines` is unset.

        It may then be a main line, but not for certain, as a ruleset can protect every branch.
        """
        is_own = os.environ.get("GITHUB_REF", HEADS + branch) == HEADS + branch
        is_protected = is_own and os.environ.get("GITHUB_REF_PROTECTED") == "true"
        return is_protected and not self._config.main_lines

    def tips(self, besides: str | None = None) -> dict[str, str]:
        """The tip of each main line, by name. One listed line may be left out."""
        tips = {self.default: self.default_tip} if self.default and self.default_tip else {}
        if self._globs:
            tips |= self._remote.branch_tips(lambda name: name != besides and self.includes(name))
        return tips

    def latest_fork(self, head: str, besides: str | None = None) -> tuple[str, str, str] | None:
        """The main line that `head` forked from most recently, its tip, and their merge base."""
        forks: dict[str, str] = {}
        tips = self.tips(besides)
        for branch, tip in tips.items():
            if fork := merge_base(self._remote, tip, head):
                forks.setdefault(fork, branch)
        if len(forks) > 1:
            newest = history.find_merge_base(self._remote.view(), head, *forks)
            forks = {fork: branch for fork, branch in forks.items() if fork == newest} or forks
        return next(((branch, tips[branch], fork) for fork, branch in forks.items()), None)

    def landed(self, target: str, source: str | None = None) -> tuple[str, ...]:
        """The tips of the other main lines whose commits a change to `target` may bring in."""
        tips = [self.default_tip] if target != self.default else []
        if source and source not in (self.default, target) and self.includes(source):
            tips.append(self._remote.tip(HEADS + source))
        return tuple(filter(None, tips))

    @cached_property
    def _config(self) -> Config:
        """The default branch's config, so that a change cannot alter which lines are main."""
        return config_or_default(self._remote.view(), self.default_tip)

    @property
    def _globs(self) -> tuple[str, ...]:
        named = self._config.default_branch
        return (*self._config.main_lines, *([named] if named and named != self.default else []))


def merge_base(remote: Remote, one: str, other: str) -> str | None:
    """Fetch history until the merge base is found; None if the two share no history."""

    def find(repo: Repository) -> str | None:
        try:
            return history.merge_base(repo, one, other)
        except MissingHistoryError:
            raise
        except GitError:
            return None

    return remote.with_history(find)

"""Which change a push amounts to."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from golden_hooks.config import snapshot_config
from golden_hooks.errors import ConfigError, UsageError
from golden_hooks.git import history
from golden_hooks.git.change import Change, commit_change, range_change
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot


class Push(NamedTuple):
    local: str
    remote_ref: str
    remote_tip: str | None
    """None for a ref that the remote does not have yet."""


def stated_pushes(lines: str) -> list[Push]:
    """The refs that git lists on a pre-push hook's stdin, deletions left out."""
    pushes = []
    for line in filter(None, lines.split("\n")):
        fields = line.rsplit(" ", 3)
        if len(fields) != 4:
            raise UsageError(f"'{line}' is not a line from git push", "run this as a pre-push hook")
        _, local, remote_ref, remote_tip = fields
        if local.strip("0"):
            pushes.append(Push(local, remote_ref, remote_tip if remote_tip.strip("0") else None))
    return pushes


def runner_push(repo: Repository) -> Push:
    """pre-commit and prek consume stdin, and pass on the first ref only."""
    variable = os.environ.get
    local = variable("PRE_COMMIT_TO_REF") or variable("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    remote_ref = variable("PRE_COMMIT_REMOTE_BRANCH", "")
    return Push(repo.commit(local), remote_ref, variable("PRE_COMMIT_FROM_REF"))


def pushed_changes(repo: Repository, remote: str, pushes: Iterable[Push]) -> Iterator[Change]:
    for push in dict.fromkeys(pushes):
        if commit := repo.find_commit(push.local):  # A tag can name something else.
            yield _pushed_change(repo, remote, push, commit)


def _pushed_change(repo: Repository, remote: str, push: Push, commit: str) -> Change:
    """A branch is judged as its pull request will be; the default branch, from the remote's tip."""
    default = _default_branch(repo, commit)
    is_other = default and push.remote_ref != history.branch_ref(default)
    # A branch with a history of its own, such as gh-pages, is a main line too.
    if default and is_other and (repo.is_shallow or history.find_merge_base(repo, default, commit)):
        return range_change(repo, default, commit)
    # For a forced push the runners give a fork point, not the tip that would be overwritten.
    tracking = f"refs/remotes/{remote}/{push.remote_ref.removeprefix('refs/heads/')}"
    tips = (tracking, push.remote_tip) if "PRE_COMMIT" in os.environ else (push.remote_tip,)
    for tip in filter(None, tips):
        if before := repo.find_commit(tip):
            return commit_change(repo, before, commit, tip)
    return commit_change(repo, push.remote_tip and repo.commit(push.remote_tip), commit)


def _default_branch(repo: Repository, pushed: str) -> str | None:
    """As the usual default branch configures it: a push must not choose its own judge."""
    usual = history.default_branch(repo, None)
    authority = Snapshot.of_commit(repo, repo.commit(usual) if usual else pushed)
    try:
        configured = snapshot_config(authority).default_branch
    except ConfigError:
        return usual  # The push may be its repair.
    return history.default_branch(repo, configured) or usual

"""Work out the change that the pre-push hook has to judge for each pushed ref."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from golden_hooks.common.errors import GitError, UsageError
from golden_hooks.git import history
from golden_hooks.git.branches.base import base_candidates, left_last
from golden_hooks.git.branches.main_lines import BranchSettings, default_branch, is_main_line
from golden_hooks.git.change import Change, commit_change, range_change
from golden_hooks.git.refs import HEADS, REMOTES, Branch, advertised_tips, short_name
from golden_hooks.git.repository import Repository

ReadConfig = Callable[[str | None], BranchSettings]
"""Returns the config of a commit, or the defaults for None."""


class _Settings(NamedTuple):
    default_branch: str | None = None
    main_lines: tuple[str, ...] = ()


class Push(NamedTuple):
    local_ref: str
    local: str
    remote_ref: str
    remote_tip: str | None
    """None for a ref that the remote does not have yet."""


def stated_pushes(lines: str) -> list[Push]:
    """Parse the refs that git lists on a pre-push hook's stdin, leaving out deletions."""
    pushes = []
    for line in filter(None, lines.split("\n")):
        fields = line.rsplit(" ", 3)
        if len(fields) != 4:
            raise UsageError(f"'{line}' is not a line from git push", "run this as a pre-push hook")
        local_ref, local, remote_ref, remote_tip = fields
        if local.strip("0"):
            replaced = remote_tip if remote_tip.strip("0") else None
            pushes.append(Push(local_ref, local, remote_ref, replaced))
    return pushes


def runner_push(repo: Repository) -> Push:
    """The push as pre-commit and prek describe it. They consume stdin, and pass only one ref."""
    variable = os.environ.get
    local_ref = variable("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    local = repo.commit(variable("PRE_COMMIT_TO_REF") or local_ref)
    remote_ref = variable("PRE_COMMIT_REMOTE_BRANCH", "")
    return Push(local_ref, local, remote_ref, variable("PRE_COMMIT_FROM_REF"))


def pushed_changes(
    repo: Repository, remote: str, pushes: Iterable[Push], read_config: ReadConfig
) -> Iterator[Change]:
    for push in dict.fromkeys(pushes):
        if commit := repo.find_commit(push.local):  # A tag may point to a tree or a blob.
            config = _published_config(repo, remote, commit, read_config)
            yield _pushed_change(repo, config, remote, push, commit)


def _pushed_change(
    repo: Repository, config: BranchSettings, remote: str, push: Push, commit: str
) -> Change:
    """The change that one pushed ref makes.

    A work branch is compared with its base, as its pull request will be. A main line is compared
    with the tip that the push replaces.
    """
    name = push.remote_ref.removeprefix(HEADS)
    lines = _targets(repo, config, push)
    published = [line for line in lines if line.remote]
    # A branch that has no base, such as gh-pages, is treated like a main line.
    if not is_main_line(repo, config, name) and (change := _proposal(repo, published, commit)):
        return change
    if tip := _replaced_tip(repo, remote, push):
        return commit_change(repo, repo.commit(tip), commit, tip)
    if change := _proposal(repo, published, commit):
        return change
    if shared := _newest_shared(repo, remote, commit):
        return commit_change(repo, shared, commit)
    # The remote has none of this history, so every file is new to it.
    others = [line for line in lines if line.name != name]
    return _proposal(repo, others, commit) or commit_change(repo, None, commit)


def _published_config(
    repo: Repository, remote: str, commit: str, read_config: ReadConfig
) -> BranchSettings:
    """Read the main lines from the default branch, so that a push cannot choose its own base."""
    usual = default_branch(repo, _Settings())
    tips = [branch.commit for branch in repo.branches.listed if branch.remote == remote]
    shared = history.find_merge_base(repo, commit, *tips) if tips and not usual else None
    config = read_config(usual.commit if usual else shared)
    chosen = default_branch(repo, config)
    if chosen is None:
        return _Settings(None, config.main_lines)
    if chosen == usual:
        return config
    listed = read_config(chosen.commit).main_lines
    return _Settings(config.default_branch, (*config.main_lines, *listed))


def _targets(repo: Repository, config: BranchSettings, push: Push) -> list[Branch]:
    """The branches that the pushed one may be merged into."""
    is_current = push.local_ref == "HEAD"
    source = repo.branches.current if is_current else push.local_ref.removeprefix(HEADS)
    lines, upstream = base_candidates(repo, config, source), repo.branches.upstream_of(source)
    # If the config lists no main lines, a branch that tracks another remote branch is taken for a
    # backport to it.
    if upstream and upstream.remote and not config.main_lines:
        is_own_copy = upstream.name in (source, push.remote_ref.removeprefix(HEADS))
        return lines if is_own_copy else [*lines, upstream]
    return lines


def _proposal(repo: Repository, lines: Sequence[Branch], commit: str) -> Change | None:
    """The change that a pull request would show, against the line that `commit` left last."""
    found = left_last(repo, lines, commit)
    # In a shallow clone the fork may lie beyond the edge, which `range_change` reports.
    line = found[0] if found else lines[0] if lines and repo.is_shallow else None
    return line and range_change(repo, short_name(repo, line.ref), commit)


def _replaced_tip(repo: Repository, remote: str, push: Push) -> str | None:
    # For a forced push, pre-commit and prek give the fork point, not the tip that is overwritten.
    tracking = f"{REMOTES}{remote}/{push.remote_ref.removeprefix(HEADS)}"
    is_known = "PRE_COMMIT" in os.environ and repo.find_commit(tracking)
    return tracking if is_known else push.remote_tip


def _newest_shared(repo: Repository, remote: str, commit: str) -> str | None:
    """The newest ancestor of `commit` that the remote has; None if it has none."""
    copies = {branch.commit for branch in repo.branches.listed if branch.remote == remote}
    if copies:
        return history.find_merge_base(repo, commit, *copies)
    # There are no remote-tracking branches for a URL, or for a remote that was never fetched.
    tips = advertised_tips(repo, remote)
    known = history.present_commits(repo, tips)
    shared = history.find_merge_base(repo, commit, *known) if known else None
    if shared is None and len(known) < len(tips):
        raise GitError(
            "this clone lacks the remote's branches, so the push has nothing to be compared with",
            "fetch from that remote, then push again",
        )
    return shared

"""Commit the marker for a command to the pull request's branch.

The clone has no checkout, so no file of the pull request is on disk, and none is run.
"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping
from typing import NamedTuple

from golden_hooks.cli.choosing import find_ids
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import counted, some
from golden_hooks.config import config_or_default
from golden_hooks.git import publishing
from golden_hooks.git.branches.main_lines import is_main_line
from golden_hooks.git.change import range_change
from golden_hooks.git.fetch import REMOTE, Remote, signed_in
from golden_hooks.git.refs import HEADS, REMOTES
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve import proposal
from golden_hooks.guard.approve.draft import ApprovalRequest, Draft
from golden_hooks.guard.approve.judged import Choice, Scope
from golden_hooks.guard.approve.record import require_reason
from golden_hooks.hosts.github.approval.command import Command
from golden_hooks.hosts.github.approval.forge import PullRequest
from golden_hooks.hosts.github.runner import action_input, chosen_options, repository_url

_AGAIN = "check the new report, and comment again"


class Outcome(NamedTuple):
    commit: str
    approved: list[str]
    """The labels of the changes."""
    refused: int
    """How many changes are still refused."""


def commit_marker(pull: PullRequest, command: Command, commenter: str) -> Outcome:
    """Raises UsageError if the command cannot be granted. The branch is then as it was."""
    server = os.environ.get("GITHUB_SERVER_URL", "")
    with (
        tempfile.TemporaryDirectory(dir=os.environ.get("RUNNER_TEMP")) as folder,
        publishing.clone(f"{repository_url()}.git", folder, server, action_input("token")) as whole,
    ):
        _require_topic_branch(whole, pull)
        repo = publishing.detached_at(whole, pull.head)
        choice = _choice(repo, f"{REMOTES}{REMOTE}/{pull.base}", command)
        approved = [item.label for item in choice.items if item.is_open]
        message = f"Approve {counted(len(approved), 'golden change')}\n\nRequested-by: {commenter}"
        # The reason stays out of the message, where a forge would obey `[skip ci]` or `Fixes #1`.
        commit = publishing.commit_files(repo, _markers(repo, choice, command, commenter), message)
        pusher = signed_in(repo, server, action_input("push-token") or action_input("token"))
        if not publishing.advance(pusher, HEADS + pull.branch, pull.head, commit):
            raise _moved()
        refused = sum(item.is_open for item in choice.judged.items.values()) - len(approved)
    return Outcome(commit, approved, refused)


def _require_topic_branch(repo: Repository, pull: PullRequest) -> None:
    if repo.find_commit(f"{REMOTES}{REMOTE}/{pull.branch}") != pull.head:
        raise _moved()
    # The token may be allowed to push where the commenter is not.
    config = config_or_default(repo, repo.head)
    if pull.branch == repo.branches.current or is_main_line(repo, config, pull.branch):
        raise UsageError(
            f"`{pull.branch}` is a main line, to which a comment never commits",
            "approve on a branch made from it",
        )


def _choice(repo: Repository, base: str, command: Command) -> Choice:
    """The changes that `approve ID... --base` would take."""
    change = range_change(repo, base)
    changed = {side.oid for sides in change.paths.values() for side in sides if side}
    Remote(repo).files([str(change.before.commit), str(change.after.commit)], changed)
    scope = Scope(base, chosen_options().guard)
    try:
        judged, (selection,) = find_ids(repo, scope, [command.ids], work_tree_first=False)
    except UsageError as error:
        fix = f"a value has changed since it was shown, or the id is mistyped: {_AGAIN}"
        raise UsageError(error.cause.removesuffix(", so nothing was done"), fix) from error
    choice = Choice(judged, selection.whole)
    if any(item.is_open for item in choice.items):
        return choice
    if others := [entry.id for entries in selection.partial.values() for entry in entries]:
        cause = "each of these changes has edits in other entries"
        raise UsageError(cause, f"add their ids: {some(list(dict.fromkeys(others)), limit=40)}")
    raise UsageError("these changes need no further marker")


def _markers(
    repo: Repository, choice: Choice, command: Command, commenter: str
) -> Mapping[str, bytes]:
    reason, guard = require_reason(command.reason), choice.judged.scope.guard
    request = ApprovalRequest(reason, guard=guard, requester=commenter)
    files = Draft(proposal.chosen(repo, choice), request).markers
    if not (written := {path: data for path, data in files.items() if data is not None}):
        raise UsageError("these changes need no further marker")
    return written


def _moved() -> UsageError:
    return UsageError("the branch moved while this comment was handled", _AGAIN)

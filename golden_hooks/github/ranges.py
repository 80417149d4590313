"""Which two commits an event asks us to compare. docs/action.md gives the reasons."""

from __future__ import annotations

import os
from typing import NamedTuple

from golden_hooks.errors import GitError, MissingHistoryError
from golden_hooks.git import history
from golden_hooks.git.change import Change, commit_change
from golden_hooks.git.fetch import REMOTE, Remote
from golden_hooks.git.repository import Repository
from golden_hooks.github.event import WorkflowEvent

_HEADS = "refs/heads/"


class Range(NamedTuple):
    before: str | None
    after: str
    description: str
    base_ref: str | None = None
    """The base as a developer's own clone names it."""
    drawn_on: str | None = None
    """The commit on whose lines GitHub draws annotations, if that is not `after`."""

    def change(self, repo: Repository) -> Change:
        return commit_change(repo, self.before, self.after, self.base_ref)


def choose_range(event: WorkflowEvent, remote: Remote) -> Range:
    """Fetches what it needs to decide."""
    if event.name.startswith("pull_request"):
        return _pull_request(event, remote)
    if event.name == "merge_group":
        head = remote.commit(event.commit("merge_group.head_sha"))
        branch = event.required("merge_group.base_ref").removeprefix(_HEADS)
        return _proposal(remote, head, branch, event.commit("merge_group.base_sha"))
    if event.name == "workflow_run":
        return _workflow_run(event, remote)
    if event.name == "push" and event.required("ref").startswith(_HEADS):
        return _push(event, remote)
    return _checkout(event, remote)


def _checkout(event: WorkflowEvent, remote: Remote) -> Range:
    """The event names no change, but the job may have checked one out."""
    head = remote.commit(remote.view().commit("HEAD"))
    default = event.text("repository.default_branch")
    if not default or event.name == "schedule" or _is_own_main_line(head, default):
        return _tip_only(head)
    # Else a run by hand, or on a comment, could turn a refused branch green.
    tip = remote.tip(_HEADS + default)
    base = tip and _merge_base(remote, tip, head)
    # A tag counts only where the job may have asked for it, not on a branch that bears one.
    may_be_release = event.name != "issue_comment" and head != os.environ.get("GITHUB_SHA")
    if not base or base == head or (may_be_release and remote.is_tagged(head)):
        return _tip_only(head)
    return _since(base, head, default)


def _is_own_main_line(head: str, default: str) -> bool:
    """Whether the checkout is the event's own tag, default branch or protected branch."""
    ref = os.environ.get("GITHUB_REF", "")
    lasting = ref == _HEADS + default or ref.startswith("refs/tags/") or _is_protected()
    return lasting and head == os.environ.get("GITHUB_SHA")


def _is_protected() -> bool:
    return os.environ.get("GITHUB_REF_PROTECTED") == "true"


def _pull_request(event: WorkflowEvent, remote: Remote) -> Range:
    head = event.commit("pull_request.head.sha")
    branch = event.required("pull_request.base.ref")
    merge = _test_merge(event, remote, head)
    if merge is None:
        return _proposal(remote, remote.commit(head), branch, event.commit("pull_request.base.sha"))
    # The event's base.sha can be older than the base that was really merged.
    base = history.recorded_parents(remote.view(), merge)[0]
    remote.with_history(lambda repo: (repo.commit(base), repo.commit(head)))
    description = f"the merge of {head[:12]} into {branch} at {base[:12]}"
    return Range(base, merge, description, f"{REMOTE}/{branch}", drawn_on=head)


def _test_merge(event: WorkflowEvent, remote: Remote, head: str) -> str | None:
    """GitHub's merge of this very head, unless the job chose to check out the head itself."""
    repo = remote.view()

    def merges_head(commit: str | None) -> bool:
        return commit is not None and history.recorded_parents(repo, commit)[1:] == (head,)

    if repo.head == head:
        return None
    if repo.head and merges_head(repo.head):
        return remote.commit(repo.head)
    merge = remote.tip(f"refs/pull/{event.pull_request}/merge")
    return merge if merges_head(merge) else None


def _proposal(remote: Remote, head: str, branch: str, recorded_base: str) -> Range:
    """Commits that wait to enter `branch`."""
    tip = remote.tip(_HEADS + branch)
    base = tip and _merge_base(remote, tip, head)
    if base in (None, head):  # The branch is gone, or this is a re-run after the merge.
        base = _merge_base(remote, remote.commit(recorded_base), head)
    if base is None:
        raise GitError(f"{head[:12]} and {branch} share no history", f"rebase it onto {branch}")
    return _since(base, head, branch)


def _workflow_run(event: WorkflowEvent, remote: Remote) -> Range:
    head = remote.commit(event.commit("workflow_run.head_sha"))
    pull = "workflow_run.pull_requests.0"
    if branch := event.text(f"{pull}.base.ref"):
        return _proposal(remote, head, branch, event.commit(f"{pull}.base.sha"))
    # The list is empty for a fork's pull request, and for a push.
    branch = event.required("repository.default_branch")
    tip = remote.tip(_HEADS + branch)
    base = tip and _merge_base(remote, tip, head)
    if base and base != head:
        return _since(base, head, branch)
    parents = history.recorded_parents(remote.view(), head)
    if not parents:
        return _first_commits(head)
    return Range(remote.commit(parents[0]), head, f"{head[:12]} against its first parent")


def _push(event: WorkflowEvent, remote: Remote) -> Range:
    before, after = event.commit("before"), event.commit("after")
    if not after.strip("0"):  # A deleted branch; the checkout is of the default one.
        return _checkout(event, remote)
    after = remote.commit(after)
    created = not before.strip("0")
    if branch_range := _side_branch(event, remote, after, created):
        return branch_range
    if created:
        return _first_commits(after)
    try:
        before = remote.commit(before)
    except GitError as error:
        if not event.get("forced"):
            raise
        raise GitError(
            f"cannot fetch {before[:12]}, which this force push replaced ({error.cause})",
            f"in a clone that has it, run: golden-hooks verify --base {before} --head {after}",
        ) from error
    # Not the merge base: a force push that drops an approved update or ledger events must show.
    return Range(before, after, f"the push from {before[:12]} to {after[:12]}")


def _side_branch(event: WorkflowEvent, remote: Remote, head: str, created: bool) -> Range | None:
    """A working branch is judged whole, as its pull request will be; None for a main line."""
    ref, default = event.required("ref"), event.text("repository.default_branch")
    protected = _is_protected() and not created
    if not default or ref == _HEADS + default or protected:
        return None
    tip = remote.tip(_HEADS + default)
    base = tip and _merge_base(remote, tip, head)
    return _since(base, head, default) if base else None


def _merge_base(remote: Remote, one: str, other: str) -> str | None:
    def find(repo: Repository) -> str | None:
        try:
            return history.merge_base(repo, one, other)
        except MissingHistoryError:
            raise
        except GitError:
            return None

    return remote.with_history(find)


def _since(base: str, head: str, branch: str) -> Range:
    description = f"{head[:12]} against its merge base with {branch}, {base[:12]}"
    return Range(base, head, description, f"{REMOTE}/{branch}")


def _first_commits(head: str) -> Range:
    return Range(None, head, f"{head[:12]}, which has no earlier state to compare with")


def _tip_only(head: str) -> Range:
    return Range(
        head, head, f"{head[:12]} alone: this event names no change, so no rewrite is seen"
    )

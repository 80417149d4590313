"""Choose the two commits to compare for each kind of event. docs/action.md gives the reasons."""

from __future__ import annotations

import os
from typing import NamedTuple

from golden_hooks.common.errors import GitError
from golden_hooks.git import history
from golden_hooks.git.change import Change, commit_change
from golden_hooks.git.fetch import REMOTE, Remote
from golden_hooks.git.refs import HEADS
from golden_hooks.git.repository import Repository
from golden_hooks.hosts.github.event import WorkflowEvent
from golden_hooks.hosts.github.main_lines import RemoteLines, merge_base

_UNLISTED = (
    "; it is protected and main_lines is unset, so it must pass as a branch and as a main line"
)


class Range(NamedTuple):
    before: str | None
    after: str
    description: str
    base_ref: str | None = None
    """The base's name in a developer's clone, such as `origin/main`."""
    drawn_on: str | None = None
    """The commit on whose lines GitHub draws annotations, if that is not `after`."""
    landed: tuple[str, ...] = ()
    """Tips of main lines that may already hold commits of the range."""
    base_tip: str | None = None
    """The base's newest commit, if the range starts at an older one."""

    def change(self, repo: Repository) -> Change:
        return commit_change(repo, self.before, self.after, self.base_ref, self.base_tip)


def choose_ranges(event: WorkflowEvent, remote: Remote) -> list[Range]:
    """Choose and fetch one range, or two that end at the same commit and must both pass."""
    lines = RemoteLines(remote, event.text("repository.default_branch"))
    if event.name.startswith("pull_request"):
        branch, source = event.required("pull_request.base.ref"), "pull_request.head.ref"
        chosen = _pull_request(event, remote, branch)
        return [chosen._replace(landed=lines.landed(branch, event.text(source)))]
    if event.name == "merge_group":
        head = remote.commit(event.commit("merge_group.head_sha"))
        branch = event.required("merge_group.base_ref").removeprefix(HEADS)
        # `base_sha` is only the previous entry in the queue, so the merge base is preferred.
        chosen = _proposal(remote, head, branch, event.commit("merge_group.base_sha"))
        return [chosen._replace(landed=lines.landed(branch))]
    if event.name == "workflow_run":
        return [_workflow_run(event, remote, lines)]
    if event.name == "push" and event.required("ref").startswith(HEADS):
        return _push(event, remote, lines)
    return _checkout(event, remote, lines)


def _checkout(event: WorkflowEvent, remote: Remote, lines: RemoteLines) -> list[Range]:
    """For an event that names no change: judge the checked-out commit, as a branch if it is one."""
    head, ref = remote.commit(remote.view().commit("HEAD")), os.environ.get("GITHUB_REF", "")
    is_own, branch = head == os.environ.get("GITHUB_SHA"), ref.removeprefix(HEADS)
    if not lines.default or event.name == "schedule":
        return [_tip_only(head)]
    if is_own and (ref.startswith("refs/tags/") or lines.includes(branch)):
        return [_tip_only(head)]
    # Judge the whole branch, or a manual or comment-triggered run could turn a refused one green.
    chosen = _as_branch(lines, head)
    # A tagged commit counts as a release only if the job chose to check it out. Tagging a branch's
    # tip must not exempt the branch.
    may_be_release = event.name != "issue_comment" and not is_own
    if not chosen or chosen.before == head or (may_be_release and remote.is_tagged(head)):
        return [_tip_only(head)]
    return _both(chosen, _tip_only(head)) if is_own and lines.may_include(branch) else [chosen]


def _pull_request(event: WorkflowEvent, remote: Remote, branch: str) -> Range:
    head, repo = event.commit("pull_request.head.sha"), remote.view()

    def merges_head(commit: str | None) -> bool:
        return commit is not None and history.recorded_parents(repo, commit)[1:] == (head,)

    if repo.head == head:
        merge = None
    elif repo.head and merges_head(repo.head):
        merge = remote.commit(repo.head)
    elif event.get("pull_request.merged") is True:
        return _merged(event, remote, branch)
    else:
        merge = remote.tip(f"refs/pull/{event.pull_request}/merge")
    if merge is None or not merges_head(merge):
        return _proposal(remote, remote.commit(head), branch, event.commit("pull_request.base.sha"))
    # The merge is judged, not the head, because a clean merge can leave a baseline stale.
    # The event's base.sha can be older than the base that was really merged.
    base = history.recorded_parents(repo, merge)[0]
    remote.with_history(lambda repo: (repo.commit(base), repo.commit(head)))
    description = f"the merge of {head[:12]} into {branch} at {base[:12]}"
    return Range(base, merge, description, f"{REMOTE}/{branch}", drawn_on=head)


def _merged(event: WorkflowEvent, remote: Remote, branch: str) -> Range:
    """What a merged pull request added to its base: one commit, or its own commits rebased."""
    head = remote.commit(event.commit("pull_request.head.sha"))
    last = remote.commit(event.commit("pull_request.merge_commit_sha"))
    proposed = _proposal(remote, head, branch, event.commit("pull_request.base.sha"))

    def find_base(repo: Repository) -> str:
        # A rebase keeps each commit's author, date and message.
        own = {
            (commit.author, commit.date, commit.message) for commit in proposed.change(repo).commits
        }
        landed = history.log(repo, "--first-parent", f"-{len(own)}", last, "--")
        kept = [
            (commit.author, commit.date, commit.message) in own and len(commit.parents) < 2
            for commit in landed
        ]
        return repo.commit(f"{last}~{max([*kept, False].index(False), 1)}")

    base = remote.with_history(find_base)
    return Range(base, last, f"what the pull request added to {branch}, {base[:12]}..{last[:12]}")


def _proposal(remote: Remote, head: str, branch: str, recorded_base: str) -> Range:
    """The commits of `head` that are not in `branch` yet."""
    tip = remote.tip(HEADS + branch)
    base = tip and merge_base(remote, tip, head)
    if base in (None, head):  # The branch is gone, or this is a re-run after the merge.
        base = merge_base(remote, remote.commit(recorded_base), head)
    if base is None:
        raise GitError(f"{head[:12]} and {branch} share no history", f"rebase it onto {branch}")
    return _since(base, head, branch)._replace(base_tip=tip)


def _workflow_run(event: WorkflowEvent, remote: Remote, lines: RemoteLines) -> Range:
    head = remote.commit(event.commit("workflow_run.head_sha"))
    if pull := event.run_pull_request:
        branch = event.required(f"{pull}.base.ref")
        chosen = _proposal(remote, head, branch, event.commit(f"{pull}.base.sha"))
        return chosen._replace(landed=lines.landed(branch, event.text(f"{pull}.head.ref")))
    event.required("repository.default_branch")
    if (found := _as_branch(lines, head)) and found.before != head:
        return found
    parents = history.recorded_parents(remote.view(), head)
    if not parents:
        return _first_commits(head)
    description = f"{head[:12]} against its first parent"
    return Range(remote.commit(parents[0]), head, description, landed=(head,) if found else ())


def _push(event: WorkflowEvent, remote: Remote, lines: RemoteLines) -> list[Range]:
    before, after = event.commit("before"), event.commit("after")
    if not after.strip("0"):  # A deleted branch; the checkout is of the default one.
        return _checkout(event, remote, lines)
    after, branch = remote.commit(after), event.required("ref").removeprefix(HEADS)
    if not before.strip("0"):
        chosen = None if branch == lines.default else _as_branch(lines, after, branch)
        return [chosen or _first_commits(after)]
    if lines.includes(branch):
        # The push may merge another main line, whose pruned markers then count.
        others = [tip for name, tip in lines.tips(besides=branch).items() if name != branch]
        return [_replacement(event, remote, before, after)._replace(landed=(after, *others))]
    chosen = _as_branch(lines, after, branch)
    if chosen and not lines.may_include(branch):
        return [chosen]
    replacement = _replacement(event, remote, before, after)._replace(landed=lines.landed(branch))
    return _both(chosen, replacement) if chosen else [replacement]


def _replacement(event: WorkflowEvent, remote: Remote, before: str, after: str) -> Range:
    """Compare a push with the previous tip.

    The merge base would hide a force push that drops an approved update or ledger events.
    """
    try:
        before = remote.commit(before)
    except GitError as error:
        if not event.get("forced"):
            raise
        raise GitError(
            f"cannot fetch {before[:12]}, which this force push replaced ({error.cause})",
            f"in a clone that has it, run: golden-hooks verify --from {before} --head {after}",
        ) from error
    return Range(before, after, f"the push from {before[:12]} to {after[:12]}")


def _as_branch(lines: RemoteLines, head: str, name: str | None = None) -> Range | None:
    """All of a topic branch's commits, as in its pull request; None if it has no base."""
    if found := lines.latest_fork(head, besides=name):
        line, tip, fork = found
        return _since(fork, head, line)._replace(landed=lines.landed(line), base_tip=tip)
    return None


def _both(as_branch: Range, as_main_line: Range) -> list[Range]:
    return [as_branch._replace(description=as_branch.description + _UNLISTED), as_main_line]


def _since(base: str, head: str, branch: str) -> Range:
    description = f"{head[:12]} against its merge base with {branch}, {base[:12]}"
    return Range(base, head, description, f"{REMOTE}/{branch}")


def _first_commits(head: str) -> Range:
    return Range(None, head, f"{head[:12]}, which has no earlier state to compare with")


def _tip_only(head: str) -> Range:
    return Range(
        head, head, f"{head[:12]} alone: this event names no change, so no rewrite is seen"
    )

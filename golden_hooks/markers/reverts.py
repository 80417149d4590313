"""Recognise a true revert: a commit whose whole diff undoes one that carried an approval.

A removed marker alone proves nothing: `reset --soft main` and `merge -s ours` remove one too.
"""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator

from golden_hooks.errors import MissingHistoryError
from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.git.rawdiff import PathChange, PathChanges
from golden_hooks.git.repository import UNSHALLOW
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.markers.marker import (
    ApprovalSource,
    InvalidMarker,
    Step,
    is_marker_path,
    parse_marker,
)
from golden_hooks.markers.steps import delta_of, edit_digests, step_for
from golden_hooks.markers.trailers import has_trailer


def revert_steps(change: Change, paths: Collection[str], *, trailers: bool) -> list[Step]:
    """The steps of each true revert, in this change, that touches one of these paths."""
    steps: list[Step] = []
    unexplained = False
    for parent, message, diff in _single_parent_commits(change):
        touched = [path for path in paths if path in diff]
        if not touched:
            continue
        if undone := _undone_commit(change.after, parent, diff, touched[0], trailers):
            approval = ApprovalSource("revert", undone.oid, undone.message.partition("\n")[0])
            steps += [
                step_for(change.after, p, diff[p])._replace(approval=approval) for p in touched
            ]
        elif message.startswith("Revert") or _withdraws_approval(change, diff, touched):
            unexplained = True
    unexplained = unexplained or (not steps and _withdraws_approval(change, change.paths, paths))
    if unexplained and change.repo.is_shallow:
        raise MissingHistoryError(
            "this looks like a revert, but the shallow clone lacks the commit it undoes", UNSHALLOW
        )
    return steps


def _withdraws_approval(change: Change, diff: PathChanges, paths: Collection[str]) -> bool:
    """Whether a marker goes together with the update of one of these paths, unlike in a prune."""
    for name, (old, new) in diff.items():
        if not (is_marker_path(name) and old and new is None):
            continue
        with contextlib.suppress(InvalidMarker):
            for step in parse_marker(name, change.after.content(old)):
                if step.path in paths and step.path in diff and _may_undo(diff[step.path], step):
                    return True
    return False


def _may_undo(change: PathChange, step: Step) -> bool:
    old, new = (entry and entry.oid for entry in change)
    return old != step.new or new == step.old


def _single_parent_commits(change: Change) -> Iterator[tuple[str, str, PathChanges]]:
    if change.before.commit is None:
        return
    if change.after.commit is None:
        if not change.other_parents:
            yield change.before.commit, "", change.paths
        return
    span = f"{change.before.commit}..{change.after.commit}"
    commits = history.log(change.repo, "--min-parents=1", "--max-parents=1", span, "--")
    for commit, diff in history.with_changes(change.repo, commits):
        yield commit.parents[0], commit.message, diff


def _undone_commit(
    snapshot: Snapshot, tip: str, diff: PathChanges, path: str, trailers: bool
) -> history.Commit | None:
    # Merges too: `git revert -m 1` undoes the merge that brought a marker in.
    selection = ("--full-history", "--min-parents=1", tip, "--", path)
    for commit, done in history.with_changes(snapshot.repo, history.log(snapshot.repo, *selection)):
        markers = [name for name, (old, _) in done.items() if is_marker_path(name) and not old]
        if not (markers or (trailers and has_trailer(commit.message))):
            continue
        # A marker that has been pruned since is not there to remove.
        pruned = [name for name in markers if name not in diff]
        if done.keys() - pruned != diff.keys():
            continue
        kept = any(map(Snapshot.of_commit(snapshot.repo, tip).entry, pruned))
        if not kept and all(_undoes(snapshot, diff[name], done[name]) for name in diff):
            return commit
    return None


def _undoes(snapshot: Snapshot, change: PathChange, done: PathChange) -> bool:
    reverse = PathChange(done.new, done.old)
    if change == reverse:
        return True
    if [entry and entry.mode for entry in change] != [entry and entry.mode for entry in reverse]:
        return False
    edits = edit_digests(delta_of(snapshot, change))
    return bool(edits) and edits == edit_digests(delta_of(snapshot, reverse))

"""Recognise a true revert: a commit whose whole diff undoes one that carried an approval.

A removed marker alone proves nothing: `reset --soft main` and `merge -s ours` remove one too.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection, Iterator
from functools import cache

from golden_hooks.common.errors import MissingHistoryError
from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.git.rawdiff import PathChange, PathChanges
from golden_hooks.git.repository import UNSHALLOW
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.imprints import weight_of_change
from golden_hooks.guard.marker import InvalidMarker, is_marker_path, parse_marker
from golden_hooks.guard.model import ApprovalSource, Claim, Step
from golden_hooks.guard.trailers import has_trailer
from golden_hooks.guard.values import FileVersion, VersionStore

SEARCHED_UPDATES = 20
"""An older one is found by its marker, or by the commit that the revert names."""
_REVERTS = re.compile(r"reverts commit ([0-9a-f]{7,64})")


def revert_claims(
    change: Change, store: VersionStore, paths: Collection[str], *, trailers: bool
) -> list[Claim]:
    """Each true revert, in this change, that touches one of these paths."""
    claims: list[Claim] = []
    unexplained = False
    for own, message in _single_parent_commits(change):
        touched = [path for path in paths if path in own.paths]
        if not touched:
            continue
        if undone := _undone_commit(own, store, message, touched[0], trailers):
            approval = ApprovalSource("revert", undone.oid, undone.message.partition("\n")[0])
            claims.append((own, dict.fromkeys(own.paths, approval)))
        elif message.startswith("Revert") or _withdraws_approval(own, touched):
            unexplained |= change.repo.is_shallow
    if unexplained or (
        not claims and _withdraws_approval(change, paths) and change.repo.is_shallow
    ):
        raise MissingHistoryError(
            "this looks like a revert, but the shallow clone lacks the commit it undoes", UNSHALLOW
        )
    return claims


def _withdraws_approval(change: Change, paths: Collection[str]) -> bool:
    """Whether a marker goes together with the update of one of these paths, unlike in a prune."""
    for name, (old, new) in change.paths.items():
        if not (is_marker_path(name) and old and new is None):
            continue
        with contextlib.suppress(InvalidMarker):
            for step in parse_marker(name, change.after.content(old)).steps:
                path = step.end.path
                if path in paths and path in change.paths and _may_undo(change.paths[path], step):
                    return True
    return False


def _may_undo(change: PathChange, step: Step) -> bool:
    old, new = (entry and entry.oid for entry in change)
    return old != step.new or new == step.old


def _single_parent_commits(change: Change) -> Iterator[tuple[Change, str]]:
    repo, start = change.repo, change.before.commit
    if start is None:
        return
    if change.after.commit is None and start == repo.head:
        yield change, f"reverts commit {repo.find_commit('REVERT_HEAD')}"
        return
    span = f"{start}..{change.after.commit or repo.head}"
    commits = history.log(repo, "--min-parents=1", "--max-parents=1", span, "--")
    for commit, paths in history.with_changes(repo, commits):
        yield (
            Change("range", commit.parent, Snapshot.of_commit(repo, commit.oid), paths),
            commit.message,
        )


def _undone_commit(
    own: Change, store: VersionStore, message: str, path: str, trailers: bool
) -> history.Commit | None:
    diff = own.paths
    undoes = cache(lambda name, done: _undoes(store, name, diff[name], done))
    for commit, done in history.with_changes(own.repo, _suspects(own, message, path)):
        markers = [name for name, (old, _) in done.items() if is_marker_path(name) and not old]
        if not (markers or (trailers and has_trailer(commit.message))):
            continue
        # A marker that has been pruned since is not there to remove.
        pruned = [name for name in markers if name not in diff]
        if done.keys() - pruned != diff.keys() or any(map(own.before.entry, pruned)):
            continue
        if all(_is_removal_of(diff[name], name, done) or undoes(name, done[name]) for name in diff):
            return commit
    return None


def _suspects(own: Change, message: str, path: str) -> list[history.Commit]:
    """Merges too: `git revert -m 1` undoes the merge that brought a marker in."""
    repo, tip = own.repo, str(own.before.commit)
    searches = [(path, "--full-history"), (path, "--first-parent")]
    withdrawn = [name for name, (_, new) in own.paths.items() if is_marker_path(name) and not new]
    searches += [(name, "--first-parent") for name in withdrawn[:1]]
    found = {
        commit.oid: commit
        for name, walk in searches
        for commit in history.log(repo, walk, f"-{SEARCHED_UPDATES}", tip, "--", name)
    }
    for named in filter(None, map(repo.find_commit, _REVERTS.findall(message)[:1])):
        if named not in found and history.find_merge_base(repo, named, tip) == named:
            found[named] = history.log(repo, "-1", named, "--")[0]
    return [commit for commit in found.values() if commit.parents]


def _is_removal_of(change: PathChange, name: str, done: PathChanges) -> bool:
    """A formatter may have rewritten a marker since it was added."""
    return is_marker_path(name) and change.new is None and done[name].old is None


def _undoes(store: VersionStore, path: str, change: PathChange, done: PathChange) -> bool:
    reverse = PathChange(done.new, done.old)
    if change == reverse:
        return True
    if None in (*change, *reverse) or change.old == reverse.old:
        return False
    made, wanted = (
        weight_of_change(*(store.whole(FileVersion(path, it, False)) for it in pair if it))
        for pair in (change, reverse)
    )
    return made is not None and made == wanted

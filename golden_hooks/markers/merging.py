"""While a merge is being committed, tell the merger's own edits from what the parents bring."""

from __future__ import annotations

from typing import NamedTuple

from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.git.merges import is_clean_merge
from golden_hooks.git.rawdiff import PathChange, PathChanges
from golden_hooks.git.snapshot import Entry, Snapshot
from golden_hooks.git.worktree import current_ref
from golden_hooks.markers.guard import Guard
from golden_hooks.markers.rewrites import guarded_changes


class ParentView(NamedTuple):
    """The merge as a change from one of its parents."""

    change: Change
    edited: PathChanges
    """Files that are neither a parent's version nor git's own merge."""
    dropped: PathChanges
    """Files that take the other parent's version although this one had changed them."""


def sides_of_merge(change: Change, guard: Guard) -> list[ParentView]:
    views = [change, *map(change.against, change.other_parents)]
    bases = [_merge_base(change, parent) for parent in change.other_parents]
    sides = []
    seen: set[str] = set()
    # A working branch may give up its own update. The default branch is judged from its old tip.
    published = _published_tip(change, guard)
    for view, base in zip(views, [published and bases[0], *bases], strict=True):
        guarded = guarded_changes(guard, view.paths)
        edited = {
            path: entry
            for path, entry in guarded.items()
            if path not in seen
            and all(path in other.paths for other in views)
            and not _merges_cleanly(path, views, bases[0])
        }
        seen |= edited.keys()
        rival = views[1] if view is change else change
        dropped = {
            path: entry
            for path, entry in guarded.items()
            if base and path not in rival.paths and base.entry(path) != entry.old
        }
        if published and view is change:
            dropped = {p: it for p, it in dropped.items() if published.entry(p) == it.old}
        sides.append(ParentView(view, edited, dropped))
    return sides


def _published_tip(change: Change, guard: Guard) -> Snapshot | None:
    """The default branch as others have it, if that is the branch being merged into."""
    repo = change.repo
    default = history.default_branch(repo, guard.config.default_branch)
    if not default or current_ref(repo) != history.branch_ref(default):
        return None
    return Snapshot.of_commit(repo, repo.commit(default))


def _merge_base(change: Change, parent: str) -> Snapshot | None:
    head = change.before.commit
    found = head and history.find_merge_base(change.repo, head, parent)
    return Snapshot.of_commit(change.repo, found) if found else None


def _merges_cleanly(path: str, views: list[Change], base: Snapshot | None) -> bool:
    match base and base.entry(path), [view.paths[path] for view in views]:
        case Entry() as common, [
            PathChange(Entry() as ours, Entry() as result),
            PathChange(Entry() as theirs, _),
        ]:
            return is_clean_merge(views[0].after, result, common, ours, theirs)
    return False

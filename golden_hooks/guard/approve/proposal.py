"""Work out which change `approve` is asked to approve."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from golden_hooks.baselines import targets
from golden_hooks.common import layout
from golden_hooks.common.errors import GitError
from golden_hooks.config import disk_config
from golden_hooks.git import scratch
from golden_hooks.git.branches.base import find_base
from golden_hooks.git.change import Change, index_change, work_tree_change
from golden_hooks.git.conflict_markers import count_conflicts
from golden_hooks.git.merges import Stages, conflict_stages, conflicting_versions
from golden_hooks.git.rawdiff import index_changes
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard import sources
from golden_hooks.guard.approve.judged import Branch, Choice
from golden_hooks.guard.approve.partial_staging import plan_staging
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.model import Rewrite
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.succession.unchecked import abandons_snapshots
from golden_hooks.options import Options

Chooser = Callable[[Collection[str]], set[str]]


class Proposal(NamedTuple):
    change: Change
    chosen: set[str]
    """The changed paths that the user named."""
    unstaged: set[str]
    """Those of them whose version comes from the work tree."""
    superseded: frozenset[str] = frozenset()
    """The unstaged ones for which the index holds a third version."""
    withdrawn: frozenset[str] = frozenset()
    """Markers that are staged but not committed, and that the user has deleted."""
    merged: Change | None = None
    """For a committed branch whose base has moved on, what merging it would change there."""
    only: Callable[[Rewrite], bool] | None = None
    """Tells which rewrites of the chosen files are meant, if not all are."""
    contents: Mapping[str, bytes] = MappingProxyType({})
    """What to stage for the files that are staged only in part."""
    left: tuple[str, ...] = ()
    """The files that cannot be staged in part, and so are not staged."""
    message: str | None = None
    """The commit message that the change was judged with."""
    conflicts: Stages = MappingProxyType({})
    """The conflicts in the user's index. In the scratch index, `git add` has resolved them."""

    def takes(self, rewrite: Rewrite) -> bool:
        return self.only(rewrite) if self.only else not self.chosen.isdisjoint(rewrite.paths)


def committed(branch: Branch, choose: Chooser, guard: Sequence[str]) -> Proposal:
    change, merged = branch
    # A merge can lose the other side's events and leave the journal as it was.
    journals = {p for p, _ in change.after.containing(layout.JOURNAL) if layout.is_journal(p)}
    paths = {*journals, *change.paths, *(merged.paths if merged else ())}
    paths |= _read_otherwise(change, guard)
    return Proposal(change, choose(paths), set(), merged=merged)


def chosen(repo: Repository, choice: Choice) -> Proposal:
    """The changes that were chosen one by one, and how to stage those of the work tree."""
    change, rewrites = choice.judged.change, choice.rewrites
    paths = {path for item in choice.items for path in item.paths}
    if branch := choice.judged.branch:
        return Proposal(branch.change, paths, set(), merged=branch.merged, only=choice.includes)
    conflicts = conflicting_versions(repo, conflict_stages(repo))
    proposed = Proposal(change, paths, set(), only=choice.includes, conflicts=conflicts)
    if change.kind == "staged":
        return proposed._replace(message=choice.judged.judge.options.message)
    index = Snapshot.of_index(repo)
    whole, contents, left = plan_staging(change, index, rewrites)
    whole |= targets.whole_units(filter(layout.in_ledger, paths), change.paths)
    markers = (path for path, _ in index.starting_with(f"{layout.UPDATES}/"))
    withdrawn = (p for p in markers if not (change.after.entry(p) or change.before.entry(p)))
    return proposed._replace(
        unstaged=whole, withdrawn=frozenset(withdrawn), contents=contents, left=left
    )


def uncommitted(
    repo: Repository, choose: Chooser, *, staged_counts: bool, guard: Sequence[str] = ()
) -> Proposal:
    """The index as it would be with the chosen files staged.

    With `staged_counts`, a change that is only in the index, as after `git rm --cached`, stands.
    """
    work = work_tree_change(repo)
    staged = index_changes(repo, repo.head, "--diff-filter=u", "--ita-invisible-in-index")
    unmerged = conflict_stages(repo)
    conflicts = conflicting_versions(repo, unmerged)
    incoming = {path for parent in work.other_parents for path in work.against(parent).paths}
    incoming |= _left_unapproved(work) | _read_otherwise(work, guard)
    changed = {*work.paths, *staged, *unmerged}
    chosen = choose(changed | incoming) - {p for p in changed | incoming if layout.in_updates(p)}
    chosen |= _other_ends(work, chosen, guard)
    only_staged = staged.keys() - work.paths.keys() if staged_counts else set()
    unstaged = (chosen & changed) - only_staged
    require_resolved(work, unstaged & unmerged.keys(), conflicts)
    withdrawn = {
        p for p in staged.keys() - work.paths.keys() if layout.in_updates(p) and not staged[p].old
    }
    # The config stays as it is on disk, so that it guards what the user believes it does.
    as_indexed = changed - unstaged - withdrawn - ({layout.CONFIG} & work.paths.keys())
    as_indexed -= _abandoning_files(work, chosen, as_indexed, guard)
    entries = {p: staged[p].new if p in staged else work.before.entry(p) for p in as_indexed}
    change = work
    if entries:
        scratch.set_entries(work.repo, entries)
        change = index_change(work.repo, repo.head, "work tree", work.other_parents)
    superseded = (p for p in unstaged & staged.keys() if staged[p].new != change.after.entry(p))
    return Proposal(
        change, chosen, unstaged, frozenset(superseded), frozenset(withdrawn), conflicts=conflicts
    )


def require_resolved(change: Change, paths: Collection[str], conflicts: Stages) -> None:
    """Some tests expect conflict markers, so refuse only those that git has just written."""
    for path in sorted(conflicts.keys() & set(paths)):
        sides = map(count_conflicts, map(change.after.content, conflicts[path].values()))
        if count_conflicts(change.after.read(path) or b"") > max(sides):
            raise GitError(f"{path} still holds conflict markers", "resolve the conflict first")


def _left_unapproved(work: Change) -> set[str]:
    """The files that a withdrawn marker may leave refused: its own, under any later name."""
    paths = {path for marker in sources.withdrawn_markers(work) for path in marker.paths}
    base = find_base(work.repo, disk_config(work.repo)) if paths else None
    return paths | work.against(base.fork).paths.keys() if base else paths


def _read_otherwise(change: Change, guard: Sequence[str]) -> set[str]:
    """The files of the rewrites that an edit of a test makes, even if they have not changed."""
    own = Guard(change, guard)
    if not abandons_snapshots(change, own):
        return set()
    result = Judge(change, own, Options()).unapproved(change)
    return {one.live_address.path for one in result.rewrites if one.old_stays}


def _other_ends(work: Change, chosen: set[str], guard: Sequence[str]) -> set[str]:
    """A rename is approved and staged whole, whichever of its two files was named."""
    own = Guard(work, guard)
    ends = {path for path, sides in work.paths.items() if None in sides and own.reaches(path)}
    if ends <= chosen or chosen.isdisjoint(ends):
        return set()
    result = Judge(work, own, Options()).unapproved(work, ends)
    pairs = [*(one.paths for one in result.rewrites if not one.old_stays)]
    pairs += map(list, result.moved_files.items())
    return {path for pair in pairs if not chosen.isdisjoint(pair) for path in pair}


def _abandoning_files(
    work: Change, chosen: set[str], others: set[str], guard: Sequence[str]
) -> set[str]:
    """The tests and inputs among `others`, if they make a chosen file a rewrite.

    They are then judged as they are on disk, so that the approval holds before they are staged.
    """
    own = Guard(work, guard)
    files = {path for path in others & work.paths.keys() if not own.covers(path)}
    if not any(work.paths[path].old for path in files):
        return set()
    result = Judge(work, own, Options()).unapproved(work, chosen)
    return files if any(rewrite.old_stays for rewrite in result.rewrites) else set()

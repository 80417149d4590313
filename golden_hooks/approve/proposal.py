"""Work out which change `approve` is asked to approve."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from golden_hooks import layout
from golden_hooks.errors import GitError
from golden_hooks.git import scratch
from golden_hooks.git.change import Change, index_change, work_tree_change
from golden_hooks.git.merges import conflict_stages
from golden_hooks.git.rawdiff import index_changes
from golden_hooks.git.repository import Repository

Chooser = Callable[[Collection[str]], set[str]]


class Proposal(NamedTuple):
    change: Change
    chosen: set[str]
    """The changed paths that the user named."""
    unstaged: set[str]
    """Those of them whose version comes from the work tree."""
    superseded: frozenset[str] = frozenset()
    """Those of these of which another version is staged."""
    withdrawn: frozenset[str] = frozenset()
    """Markers that are staged but not committed, and that the user has deleted."""


def committed(change: Change, choose: Chooser) -> Proposal:
    # A merge can lose the other side's events and leave the journal as it was.
    journals = {p for p, _ in change.after.containing(layout.JOURNAL) if layout.is_journal(p)}
    return Proposal(change, choose(journals | change.paths.keys()), set())


def uncommitted(repo: Repository, choose: Chooser, *, staged_counts: bool) -> Proposal:
    """The index as it would be with the chosen files staged.

    With `staged_counts`, a change that is only in the index, as after `git rm --cached`, stands.
    """
    work = work_tree_change(repo)
    staged = index_changes(repo, repo.head, "--diff-filter=u", "--ita-invisible-in-index")
    unmerged = set(conflict_stages(repo))
    incoming = {path for parent in work.other_parents for path in work.against(parent).paths}
    changed = {*work.paths, *staged, *unmerged}
    chosen = choose(changed | incoming) - {p for p in changed | incoming if layout.in_updates(p)}
    only_staged = staged.keys() - work.paths.keys() if staged_counts else set()
    unstaged = (chosen & changed) - only_staged
    for path in sorted(unstaged & unmerged):
        if b"\n>>>>>>> " in (work.after.read(path) or b""):
            raise GitError(f"{path} still holds conflict markers", "resolve the conflict first")
    withdrawn = {
        p for p in staged.keys() - work.paths.keys() if layout.in_updates(p) and not staged[p].old
    }
    # The config stays as it is on disk, so that it guards what the user believes it does.
    as_indexed = changed - unstaged - withdrawn - ({layout.CONFIG} & work.paths.keys())
    entries = {p: staged[p].new if p in staged else work.before.entry(p) for p in as_indexed}
    scratch.set_entries(work.repo, entries)
    change = index_change(work.repo, repo.head, "work tree", work.other_parents)
    superseded = (p for p in unstaged & staged.keys() if staged[p].new != change.after.entry(p))
    return Proposal(change, chosen, unstaged, frozenset(superseded), frozenset(withdrawn))

"""A change: two snapshots and what differs between them."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Literal

from golden_hooks.common.errors import MissingHistoryError, NoWorkTreeError, UsageError
from golden_hooks.git import history
from golden_hooks.git.rawdiff import PathChanges, index_changes, tree_changes
from golden_hooks.git.repository import UNSHALLOW, Repository
from golden_hooks.git.snapshot import Snapshot

Kind = Literal["work tree", "staged", "range"]
_EMPTY_BLOBS = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)


class Change:
    def __init__(
        self,
        kind: Kind,
        before: str | None,
        after: Snapshot,
        paths: PathChanges,
        *,
        other_parents: tuple[str, ...] = (),
        base_ref: str | None = None,
        base_tip: str | None = None,
    ) -> None:
        self.kind = kind
        self.repo = after.repo
        self.before = after.altered(before, {path: entry.old for path, entry in paths.items()})
        self.after = after
        self.paths = paths
        self.other_parents = other_parents
        """The other parents of a merge that is being committed; otherwise empty."""
        self.base_ref = base_ref
        """The base as the user would type it, for the commands that we suggest."""
        self.base_tip = base_tip
        """The newest commit of the base that a range will be merged into, if there is one."""

    @cached_property
    def commits(self) -> list[history.Commit]:
        """The commits of a range, oldest first; none while the change is not yet committed."""
        if self.after.commit is None:
            return []
        span = [self.after.commit, *([f"^{self.before.commit}"] if self.before.commit else [])]
        if history.crosses_shallow_edge(self.repo, *span):
            raise MissingHistoryError("this shallow clone lacks commits of the range", UNSHALLOW)
        return history.log(self.repo, "--topo-order", "--reverse", *span, "--")

    @cached_property
    def other_sides(self) -> list[Snapshot]:
        return [Snapshot.of_commit(self.repo, parent) for parent in self.other_parents]

    @cached_property
    def from_each_parent(self) -> tuple[Change, ...]:
        """This change and, for a merge, the changes from its other parents to the same result."""
        return self, *map(self.against, self.other_parents)

    def against(self, commit: str | None) -> Change:
        """The change from another commit to the same result."""
        if self.after.commit is None:
            return index_change(self.repo, commit, self.kind)
        return commit_change(self.repo, commit, self.after.commit, self.base_ref, self.base_tip)


def open_for_judging(path: str | os.PathLike[str] = ".", *, is_range: bool) -> Repository:
    """Open the repository that holds `path`. For a range of commits it may be bare."""
    try:
        return Repository.discover(path)
    except NoWorkTreeError:
        if not is_range:
            raise
    from golden_hooks.git.bare import open_bare

    return open_bare(path)


def select_change(
    repo: Repository,
    *,
    staged: bool = False,
    base: str | None = None,
    head: str | None = None,
    replaced: str | None = None,
) -> Change:
    """The change that `--staged`, `--base`, `--head` and `--from` (`replaced`) choose."""
    flags = {"--staged": staged, "--base": base is not None, "--from": replaced is not None}
    if len(given := [flag for flag in flags if flags[flag]]) > 1:
        raise UsageError(f"{given[0]} and {given[1]} exclude each other", "choose one")
    end = "HEAD" if head is None else head
    if base is not None:
        return range_change(repo, base, end)
    if replaced is not None:
        return replacing_change(repo, repo.commit(replaced), repo.commit(end))
    if head is not None:
        raise UsageError("--head needs --base", "add --base with the branch to compare against")
    return staged_change(repo) if staged else work_tree_change(repo)


def staged_change(repo: Repository) -> Change:
    return index_change(repo, repo.head, "staged", history.merge_heads(repo))


def work_tree_change(repo: Repository) -> Change:
    """The change from HEAD to what `git add --all` would stage."""
    # Imported here because it loads hashlib and shutil, which the hooks do not need.
    from golden_hooks.git.scratch import work_tree_index

    return index_change(work_tree_index(repo), repo.head, "work tree", history.merge_heads(repo))


def range_change(repo: Repository, base: str, head: str = "HEAD") -> Change:
    """The change that `git diff BASE...HEAD` shows."""
    after = Snapshot.prefetched(repo, end := repo.commit(head))
    tip = repo.commit(base)
    fork = history.require_merge_base(repo, tip, end, f"{base} and {head}")
    return Change("range", fork, after, tree_changes(repo, fork, end), base_ref=base, base_tip=tip)


def replacing_change(repo: Repository, old: str, new: str) -> Change:
    """The change that `git diff OLD NEW` shows, which is what a push of NEW over OLD makes."""
    after = Snapshot.prefetched(repo, new)
    return Change("range", old, after, tree_changes(repo, old, new), base_ref=old)


def commit_change(
    repo: Repository,
    before: str | None,
    after: str,
    base_ref: str | None = None,
    base_tip: str | None = None,
) -> Change:
    """The change between two commits, which need not be related. None is the empty tree."""
    paths = {} if before == after else tree_changes(repo, before, after)
    snapshot = Snapshot.of_commit(repo, after)
    return Change("range", before, snapshot, paths, base_ref=base_ref or before, base_tip=base_tip)


def index_change(
    repo: Repository,
    before: str | None,
    kind: Kind,
    other_parents: tuple[str, ...] = (),
) -> Change:
    """The change from a commit (None for the empty tree) to the index."""
    after = Snapshot.of_index(repo)
    paths = index_changes(repo, before)
    if any(new and new.oid in _EMPTY_BLOBS for _, new in paths.values()):
        # `git add --intent-to-add` lists an empty file that the commit will not hold.
        listed, paths = paths, index_changes(repo, before, "--ita-invisible-in-index")
        intended = (path for path, entry in listed.items() if paths.get(path) != entry)
        after = after.altered(None, dict.fromkeys(intended))
    return Change(kind, before, after, paths, other_parents=other_parents)

"""A repository's history, as the parts of `log` share it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property

from golden_hooks.common import layout
from golden_hooks.git import history
from golden_hooks.git.change import Change, Kind
from golden_hooks.git.history import Commit
from golden_hooks.git.rawdiff import PathChanges, commit_changes, tree_changes
from golden_hooks.git.repository import Repository
from golden_hooks.git.trees import Trees
from golden_hooks.guard.log.archive import Archive
from golden_hooks.guard.log.graph import Graph
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.values import VersionStore


class Past:
    def __init__(self, repo: Repository, survey: history.Survey, guard: Sequence[str] = ()) -> None:
        """`survey` is that of HEAD and the folder of markers."""
        self.repo, self.head = repo, survey.tip
        self.trees = Trees(repo)
        self.now = self.change(self.head, self.head, {})
        self.guard = Guard(self.now, guard)
        """What is guarded today."""
        self.store = VersionStore(self.now.after)
        self.graph = Graph(repo, survey, self.guard.config)
        self.archive = Archive(repo, survey)
        self.touching = cache(self._begin_walk)
        """Begins to list the commits that change a place, each with the listed ones before it."""
        self.commits: dict[str, Commit] = {}
        """Those that have been read."""
        self.changed: dict[str, PathChanges] = {}
        """What the commits being walked changed."""

    def commit(self, oid: str) -> Commit:
        if oid not in self.commits:
            self.commits[oid] = history.log(self.repo, "--no-walk", oid, "--")[0]
        return self.commits[oid]

    def _begin_walk(self, tip: str, place: str) -> Callable[[], list[Commit]]:
        # Git's default would hide a merge that kept one side, and with it the update that it lost.
        limits = ("--simplify-merges", tip, "--", place) if place else (tip, "--")
        return self.repo.in_background(lambda: history.log(self.repo, "--topo-order", *limits))

    def change(self, start: str | None, end: str, paths: PathChanges | None = None) -> Change:
        paths = tree_changes(self.repo, start, end) if paths is None else paths
        return Change("range", start, self.trees.snapshot(end), paths)

    def read(self, oids: Sequence[str]) -> list[tuple[Commit, Change]]:
        """Each commit, and its change as its hook saw it."""
        repo, today = self.repo, self.now.after.entry(layout.CONFIG)
        pairs = [(oid, self.head) for oid in oids]
        # Every judgement starts with the config, so look all of them up at once.
        configs = repo.in_background(lambda: commit_changes(repo, pairs, layout.CONFIG))
        commits = history.log(repo, "--no-walk=unsorted", *oids, "--")
        # Nothing else can be done until the diffs are there, so two processes share them.
        half = len(commits) // 2
        older = repo.in_background(lambda: history.with_changes(repo, commits[half:]))
        found = history.with_changes(repo, commits[:half]) + older()
        self.commits.update((commit.oid, commit) for commit, _ in found)
        self.changed = {commit.oid: paths for commit, paths in found}

        def own_change(commit: Commit, paths: PathChanges) -> Change:
            differs, others = configs()[commit.oid].get(layout.CONFIG), commit.parents[1:]
            config = {layout.CONFIG: differs.new if differs else today}
            after = self.trees.snapshot(commit.oid).altered(commit.oid, config)
            kind: Kind = "staged" if others else "range"
            return Change(kind, commit.parent, after, paths, other_parents=others)

        return [(commit, own_change(commit, paths)) for commit, paths in found]

    @cached_property
    def edges(self) -> list[Commit]:
        """The commits of a shallow clone whose parents were never fetched, newest first."""
        if not self.repo.is_shallow:
            return []
        roots = history.log(self.repo, "--max-parents=0", self.head, "--")
        return [it for it in roots if history.recorded_parents(self.repo, it.oid)]

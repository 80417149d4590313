"""A repository's history, as the parts of `log` share it."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property

from golden_hooks.common import layout
from golden_hooks.config import Config
from golden_hooks.git import history
from golden_hooks.git.branches.base import BranchBase, find_base
from golden_hooks.git.change import Change, Kind
from golden_hooks.git.history import Commit, Survey
from golden_hooks.git.rawdiff import PathChanges, commit_changes, tree_changes
from golden_hooks.git.repository import Repository
from golden_hooks.git.trees import Trees
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.marker import InvalidMarker, Marker, is_marker_path, parse_marker, seal_in
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.sources import Checkout
from golden_hooks.guard.values import ValueStore
from golden_hooks.options import Options


class Past:
    def __init__(self, repo: Repository, survey: history.Survey, guard: Sequence[str] = ()) -> None:
        """`survey` is that of HEAD and the folder of markers."""
        self.repo, self.head = repo, survey.tip
        self.trees = Trees(repo)
        self.now = self.change(self.head, self.head, {})
        self.guard = Guard(self.now, guard)
        """What is guarded today."""
        self.store = ValueStore(self.now.after)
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

    def judge(self, change: Change, commit: Commit | None = None) -> Judge:
        """The judge of a past change. For a commit, it sees the branches as they stood then."""
        base = cache(lambda: self._base_of(commit) if commit else None)
        checkout = Checkout(
            base,
            main_lines=lambda: [found.ref] if (found := base()) else [],
            lower_branch=lambda: None,
            # Outside a merge, a resolution's step only let an unapproved commit be picked.
            is_resolving=lambda: bool(change.other_parents),
            may_be_used=lambda marker: self._may_be_used(marker, change),
        )
        options = Options(guard=self.guard.extra, message=commit.message if commit else None)
        guard = Guard(change, options.guard)
        return Judge(change, guard, options, store=self.store, checkout=checkout)

    def _base_of(self, commit: Commit) -> BranchBase | None:
        if commit.parent is None:
            return None
        if (target := self.graph.target_of(commit.oid)) is None:
            return BranchBase(commit.parent, commit.parent, on_main_line=True)
        fork = history.find_merge_base(self.repo, target, commit.parent)
        return BranchBase(target, fork, on_main_line=False) if fork else None

    def _may_be_used(self, marker: Marker, change: Change) -> bool:
        # No commit can have held a marker that names that very commit.
        is_fresh = marker.approval.fork == change.before.commit
        return not (is_fresh or self.archive.was_added_once(marker.seal))

    @cached_property
    def edges(self) -> list[Commit]:
        """The commits of a shallow clone whose parents were never fetched, newest first."""
        if not self.repo.is_shallow:
            return []
        roots = history.log(self.repo, "--max-parents=0", self.head, "--")
        return [it for it in roots if history.recorded_parents(self.repo, it.oid)]


class Graph:
    def __init__(self, repo: Repository, survey: Survey, config: Config) -> None:
        self._repo, self._survey, self._config = repo, survey, config
        self._head = survey.tip

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """Children come before their parents."""
        return self._survey.parents

    @cached_property
    def position(self) -> dict[str, int]:
        return {commit: at for at, commit in enumerate(self.parents)}

    def target_of(self, commit: str) -> str | None:
        """Where the main line stood that the commit's branch was for; None on the main line."""
        return self._targets.get(commit)

    def descends(self, commit: str, ancestor: str) -> bool:
        """Whether the two are the same, or the second is in the history of the first."""
        limit, waiting, seen = self.position[ancestor], [commit], {commit}
        while waiting:
            if self.position[at := waiting.pop()] > limit:
                continue
            if at == ancestor or (at in self._main_line and ancestor in self._main_line):
                return True
            waiting += (it for it in self.parents[at] if it not in seen)
            seen.update(self.parents[at])
        return False

    @cached_property
    def _main_line(self) -> dict[str, None]:
        """The commits at which it has stood, newest first."""
        base = find_base(self._repo, self._config)
        chain = [base.fork if base and not base.on_main_line else self._head]
        while parents := self.parents[chain[-1]]:
            chain.append(parents[0])
        return dict.fromkeys(chain)

    @cached_property
    def _targets(self) -> dict[str, str]:
        line, targets = self._main_line, {}
        merges = (it for it in map(self.parents.__getitem__, reversed(line)) if len(it) > 1)
        for target, *waiting in (*merges, (next(iter(line)), self._head)):
            while waiting:
                if (commit := waiting.pop()) not in line and commit not in targets:
                    targets[commit] = target
                    waiting += self.parents[commit]
        return targets


class Archive:
    def __init__(self, repo: Repository, survey: history.Survey) -> None:
        self._repo, self._survey = repo, survey
        self._parsed = cache(parse_marker)

    def was_added_once(self, seal: str) -> bool:
        return self._seals[seal] == 1

    def mentioning(self, name: str) -> Iterator[tuple[str, Marker]]:
        """The valid markers that may hold a path or an entry's name, each with its commit."""
        # JSON may spell any other character as an escape.
        fragments = [part.encode() for part in re.findall(r"(?a)[\w.-]+", name)]
        for addition, data in zip(self._additions, self._contents, strict=True):
            if all(map(data.__contains__, fragments)):
                with contextlib.suppress(InvalidMarker):
                    yield addition.commit, self._parsed(addition.path, data)

    @cached_property
    def _additions(self) -> list[history.Addition]:
        return [it for it in self._survey.additions if it.entry.is_file and is_marker_path(it.path)]

    @cached_property
    def _seals(self) -> Counter[str]:
        return Counter(seal_in(it.path) for it in self._additions)

    @cached_property
    def _contents(self) -> list[bytes]:
        return list(self._repo.objects.read_many([it.entry.oid for it in self._additions]))

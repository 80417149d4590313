"""Read HEAD's history for `log`, and set up the judge as it would have run at a past commit."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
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
from golden_hooks.guard.marker import (
    InvalidMarker,
    Marker,
    is_marker_path,
    is_typed_marker,
    parse_marker,
    seal_in,
)
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.sources import Checkout, current_checkout
from golden_hooks.guard.values import ValueStore
from golden_hooks.options import Options


class Past:
    """The commits, markers and values in HEAD's history."""

    def __init__(self, repo: Repository, extra_globs: Sequence[str] = ()) -> None:
        self.repo, self.head = repo, repo.head or repo.commit("HEAD")
        survey = Survey(repo, self.head, layout.UPDATES)
        self.trees = Trees(repo)
        self.now = Change("range", self.head, self.trees.snapshot(self.head), {})
        """An empty change at HEAD."""
        self.guard = Guard(self.now, extra_globs)
        """What is guarded today."""
        self.store = ValueStore(self.now.after)
        self.graph = CommitGraph(repo, survey, self.guard.config)
        self.markers = MarkerArchive(repo, survey)
        self.commit = cache(self._read_commit)
        self._main_lines = current_checkout(repo, self.guard.config, ()).main_lines
        self._last_read: dict[str, PathChanges] = {}

    @cached_property
    def shallow_edges(self) -> list[Commit]:
        """The commits of a shallow clone whose parents were never fetched, newest first."""
        if not self.repo.is_shallow:
            return []
        roots = history.log(self.repo, "--max-parents=0", self.head, "--")
        return [root for root in roots if history.recorded_parents(self.repo, root.oid)]

    def commits_changing(self, tip: str, path: str) -> list[Commit]:
        """The commits that change a path. Their `parents` are the previous commits in this list."""
        # By default git would hide a merge that kept one side, and the update that it dropped.
        limits = ("--simplify-merges", tip, "--", path) if path else (tip, "--")
        return history.log(self.repo, "--topo-order", *limits)

    def change(self, start: str, end: str) -> Change:
        return Change("range", start, self.trees.snapshot(end), tree_changes(self.repo, start, end))

    def read(self, oids: Sequence[str]) -> list[tuple[Commit, Change]]:
        """Each of these commits, with the change that its hook saw."""
        repo, todays_config = self.repo, self.now.after.entry(layout.CONFIG)
        pairs = [(oid, self.head) for oid in oids]
        # Judging a commit starts with its config, so look up all the configs at once.
        configs = repo.in_background(lambda: commit_changes(repo, pairs, layout.CONFIG))
        commits = history.log(repo, "--no-walk=unsorted", *oids, "--")
        # Everything else waits for the diffs, so they are split between two processes.
        half = len(commits) // 2
        older = repo.in_background(lambda: history.with_changes(repo, commits[half:]))
        found = history.with_changes(repo, commits[:half]) + older()
        self._last_read = {commit.oid: paths for commit, paths in found}

        def own_change(commit: Commit, paths: PathChanges) -> Change:
            differs, others = configs()[commit.oid].get(layout.CONFIG), commit.parents[1:]
            config = {layout.CONFIG: differs.new if differs else todays_config}
            after = self.trees.snapshot(commit.oid).altered(commit.oid, config)
            kind: Kind = "staged" if others else "range"
            return Change(kind, commit.parent, after, paths, other_parents=others)

        return [(commit, own_change(commit, paths)) for commit, paths in found]

    def changes_file(self, commit: str, path: str) -> bool:
        """Whether a file differs between a commit and its first parent."""
        if commit in self._last_read:
            return path in self._last_read[commit]
        entry, parents = self.trees.entry, self.graph.parents[commit]
        return not parents or entry(commit, path) != entry(parents[0], path)

    def judge(self, change: Change, commit: Commit | None = None) -> Judge:
        """The judge of a past change. For a commit, it sees the base where it stood at the time."""
        base = cache(lambda: self._base_of(commit) if commit else None)

        def main_lines() -> list[str]:
            then = [found.ref] if (found := base()) else []
            # A merge asks whether its other parent had landed, which today's tips would make true.
            # Other commits need them to find where a backported marker was written.
            return then if change.other_parents else [*then, *self._main_lines()]

        checkout = Checkout(
            base,
            main_lines,
            lower_branch=lambda: None,
            # Outside a merge, a `resolution` step only let an unapproved commit be cherry-picked.
            is_resolving=lambda: bool(change.other_parents),
            may_be_used=lambda marker: self._may_be_used(marker, change),
        )
        options = Options(guard=self.guard.extra, message=commit.message if commit else None)
        guard = Guard(change, options.guard)
        return Judge(change, guard, options, store=self.store, checkout=checkout)

    def _read_commit(self, oid: str) -> Commit:
        return history.log(self.repo, "--no-walk", oid, "--")[0]

    def _base_of(self, commit: Commit) -> BranchBase | None:
        if commit.parent is None:
            return None
        if (target := self.graph.merge_target(commit.oid)) is None:
            return BranchBase(commit.parent, commit.parent, on_main_line=True)
        fork = history.find_merge_base(self.repo, target, commit.parent)
        return BranchBase(target, fork, on_main_line=False) if fork else None

    def _may_be_used(self, marker: Marker, change: Change) -> bool:
        # A marker that names the change's start was written after it, so no earlier commit has it.
        is_fresh = marker.approval.fork == change.before.commit
        return not (is_fresh or self.markers.was_added_once(marker.seal))


class CommitGraph:
    """The ancestry of HEAD's commits, and how each of them reached the main line."""

    def __init__(self, repo: Repository, survey: Survey, config: Config) -> None:
        self._repo, self._survey, self._config = repo, survey, config

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """The parents of every commit, in topological order with HEAD first."""
        return self._survey.parents

    @cached_property
    def position(self) -> dict[str, int]:
        """Each commit's index in that order."""
        return {commit: index for index, commit in enumerate(self.parents)}

    def merge_target(self, commit: str) -> str | None:
        """The main line's commit that this commit's branch was, or will be, merged into.

        None for a commit that was made on the main line.
        """
        return self._merge_targets.get(commit)

    def on_same_branch(self, one: str, other: str) -> bool:
        """Whether two commits belong to one branch that is not the main line."""
        target = self.merge_target(one)
        return target is not None and target == self.merge_target(other)

    def descends(self, commit: str, ancestor: str) -> bool:
        """Whether `ancestor` is `commit` or one of its ancestors."""
        limit, waiting, seen = self.position[ancestor], [commit], {commit}
        while waiting:
            if self.position[current := waiting.pop()] > limit:
                continue
            if current == ancestor or (current in self._main_line and ancestor in self._main_line):
                return True
            waiting += (parent for parent in self.parents[current] if parent not in seen)
            seen.update(self.parents[current])
        return False

    @cached_property
    def _main_line(self) -> dict[str, None]:
        """The first-parent history of the main line, newest first."""
        base = find_base(self._repo, self._config)
        chain = [base.fork if base and not base.on_main_line else self._survey.tip]
        while parents := self.parents[chain[-1]]:
            chain.append(parents[0])
        return dict.fromkeys(chain)

    @cached_property
    def _merge_targets(self) -> dict[str, str]:
        line, targets = self._main_line, {}
        merges = [self.parents[commit] for commit in reversed(line) if self.parents[commit][1:]]
        # The current branch counts as if it were merged now.
        merges.append([next(iter(line)), self._survey.tip])
        for target, *waiting in merges:
            while waiting:
                if (commit := waiting.pop()) not in line and commit not in targets:
                    targets[commit] = target
                    waiting += self.parents[commit]
        return targets


class MarkerArchive:
    """Every marker that was ever committed, including those that have been pruned."""

    def __init__(self, repo: Repository, survey: Survey) -> None:
        self._repo, self._survey = repo, survey
        self._parsed = cache(parse_marker)

    def was_added_once(self, seal: str) -> bool:
        return self._seals[seal] == 1

    def mentioning(self, text: str) -> Iterator[tuple[str, Marker]]:
        """The valid markers that may contain this text, each with the commit that added it."""
        # Search only for characters that JSON does not escape.
        fragments = [part.encode() for part in re.findall(r"(?a)[\w.-]+", text)]
        for addition, data in zip(self._versions, self._contents, strict=True):
            if all(map(data.__contains__, fragments)):
                with contextlib.suppress(InvalidMarker):
                    yield addition.commit, self._parsed(addition.path, data)

    @cached_property
    def _additions(self) -> list[history.Addition]:
        added = self._survey.additions
        return [file for file in added if file.entry.is_file and is_marker_path(file.path)]

    @cached_property
    def _versions(self) -> list[history.Addition]:
        """With the edits of those markers whose reason may be typed in a later commit."""
        edits = (file for file in self._survey.edits if is_typed_marker(file.path))
        return [*(file for file in edits if file.entry.is_file), *self._additions]

    @cached_property
    def _seals(self) -> Counter[str]:
        return Counter(seal_in(file.path) for file in self._additions)

    @cached_property
    def _contents(self) -> list[bytes]:
        return list(self._repo.objects.read_many([file.entry.oid for file in self._versions]))

"""Ask the judge what a past commit did to each expectation, and whether that was approved.

`ChangeReader` judges the commit as its hook did. For what that refuses, `SeparateMarkers` looks
for a marker in another commit.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property, lru_cache

from golden_hooks.common import layout
from golden_hooks.common.errors import ConfigError, MissingHistoryError
from golden_hooks.expectations.inline.table import Readers, has_language
from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.git.history import Commit
from golden_hooks.git.repository import UNSHALLOW
from golden_hooks.guard.hook import judge_commit, judge_merge
from golden_hooks.guard.journals import ledger_findings, ledger_steps
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.log.model import (
    CommittedApproval,
    LogVerdict,
    Selection,
    ValueChange,
    main_file,
)
from golden_hooks.guard.log.past import Past
from golden_hooks.guard.marker import Marker
from golden_hooks.guard.model import Address, Result, Rewrite, Steps, Value
from golden_hooks.guard.scope import Guard, is_foreign
from golden_hooks.guard.sources import Checkout
from golden_hooks.guard.values import FileVersion
from golden_hooks.options import Options
from golden_hooks.rules import APPROVABLE, TOLERATED

_NEAREST_MARKERS = 8
EARLIER_STARTS = 8
"""After a rebase, a marker's range may start before up to this many earlier commits to the file."""

_NO_BRANCHES = Checkout(lambda: None, lambda: (), lambda: None, lambda: False)


class ChangeReader:
    """Lists what a commit did to the selected files, with the verdict of that commit's hook."""

    def __init__(self, past: Past, selection: Selection) -> None:
        self._past, self._selection = past, selection
        self._all_files = _AllFiles(past, selection)

    def changes(self, commit: Commit, change: Change) -> list[ValueChange]:
        """The changes in the selected files. Those of other files may be listed too."""
        selection = self._selection
        views = change.from_each_parent if selection.path else [change]
        paths = {path for view in views for path in view.paths if selection.includes_path(path)}
        try:
            judge = self._past.judge(change, commit)
            if layout.in_ledger(main_file(selection.path)):
                return list(self._ledger_changes(commit, judge, paths))
            guarded = set(filter(judge.guard.reaches, paths))
            if change.other_parents:
                found = self._merge_changes(commit, judge, guarded)
            else:
                found = self._commit_changes(commit, judge, guarded) if guarded else []
            found += self._unjudged(change, paths - guarded, "unguarded")
        except (ConfigError, MissingHistoryError):
            return self._unjudged(change, paths, "unknown")
        if change.other_parents or selection.is_folder:
            return found
        return self._with_moves_across_guard(judge, found)

    def paired(self, change: Change, paths: Collection[str]) -> list[ValueChange]:
        """Pair the old and new values of these files, guarded or not, without a verdict."""
        judge = self._judge_under(self._all_files, change)
        result = judge.unapproved(change, paths)
        if result.added or not all(rewrite.new for rewrite in result.rewrites):
            # A value may have moved to or from another file of the same type.
            suffixes = set(map(_suffix, paths))
            alike = (path for path in change.paths if _suffix(path) in suffixes)
            result = judge.unapproved(change, {*paths, *filter(is_foreign, alike)})
        rewritten = [ValueChange(rewrite.old, rewrite.new) for rewrite in result.rewrites]
        found = rewritten + self._free_changes(change, result)
        return [one for one in found if any(path in paths for path in one.rewrite.paths)]

    def file(self, change: Change, path: str, side: int) -> FileVersion | None:
        """A changed file before (`side` 0) or after (1) the change."""
        entry = change.paths[path][side]
        return entry and FileVersion.under(self._all_files, path, entry)

    def _commit_changes(self, commit: Commit, judge: Judge, paths: set[str]) -> list[ValueChange]:
        net, hook = _results(judge, paths)
        in_net, in_hook = set(map(_identity, net.rewrites)), set(map(_identity, hook.rewrites))
        found = [
            _judged(rewrite, commit)
            if _identity(rewrite) in in_hook
            else ValueChange(rewrite.old, rewrite.new, "draft")
            for rewrite in net.rewrites
        ]
        found += self._free_changes(judge.change, net)
        # The hook also objects to what only the whole branch shows, such as a reused name.
        from_branch = {
            rewrite.addresses[-1]: _judged(rewrite, commit)
            for rewrite in hook.rewrites
            if rewrite.keeps_name and _identity(rewrite) not in in_net
        }
        return [_with_verdict(one, one.new and from_branch.get(one.new.address)) for one in found]

    def _merge_changes(self, commit: Commit, judge: Judge, paths: set[str]) -> list[ValueChange]:
        """The rewrites that a merge answers for, and what it adds or renames by itself."""
        change = judge.change
        if self._past.shallow_edges and not history.find_merge_base(change.repo, *commit.parents):
            raise MissingHistoryError("this shallow clone lacks the merge base", UNSHALLOW)
        found = [_judged(rewrite, commit) for rewrite in judge_merge(judge).rewrites]
        listed = {one.addresses[-1] for one in found}
        own = self._changes_from_all_parents(change, paths)
        return found + [
            one for one in own if not _is_rewrite(one) and one.addresses[-1] not in listed
        ]

    def _changes_from_all_parents(self, change: Change, paths: set[str]) -> list[ValueChange]:
        """The pairs of a commit. For a merge, only those that it has against every parent."""
        first, *others = views = change.from_each_parent
        if not (paths := {path for path in paths if all(path in view.paths for view in views)}):
            return []
        found = self.paired(first, paths)
        for view in others:
            shared = {(one.addresses[-1], one.action) for one in self.paired(view, paths)}
            found = [one for one in found if (one.addresses[-1], one.action) in shared]
        return found

    def _unjudged(self, change: Change, paths: set[str], verdict: LogVerdict) -> list[ValueChange]:
        """The changes in files that the hook did not judge. Each rewrite gets this verdict."""
        if self._selection.is_folder:
            paths = set(filter(self._past.guard.reaches, paths))
        found = self._changes_from_all_parents(change, paths)
        if change.other_parents and any(map(_is_rewrite, found)):
            # A clean merge of two edits differs from both parents too. Only the judge can tell.
            judge = self._judge_under(_AllFiles(self._past, self._selection, paths), change)
            own = {rewrite.address for rewrite in judge_merge(judge).rewrites}
            found = [one for one in found if not _is_rewrite(one) or one.addresses[0] in own]
        return [one._replace(verdict=verdict) if _is_rewrite(one) else one for one in found]

    def _ledger_changes(
        self, commit: Commit, judge: Judge, paths: set[str]
    ) -> Iterator[ValueChange]:
        """A ledger's verdict comes from the ledger's own check, which approvals can lift."""
        change = judge.change
        findings = ledger_findings(change, judge.options)
        steps = list(ledger_steps(judge, paths))
        for path in sorted(paths & change.paths.keys()):
            whole = self._whole_file(change, path, path)
            rules = {finding.rule for finding in findings if finding.path == path}
            if rules.intersection(APPROVABLE):
                yield whole._replace(verdict="refused")
            elif rules.intersection(("marked-update", *TOLERATED)):
                own = tuple(step for step in steps if step.address.path == path)
                yield whole._replace(verdict="approved", approvals=_approvals(own, commit))
            elif not change.other_parents:
                yield whole

    def _with_moves_across_guard(self, judge: Judge, found: list[ValueChange]) -> list[ValueChange]:
        """Show a move into or out of the guard as one. The judge sees an addition or a removal."""
        change, reaches = judge.change, judge.guard.reaches
        added = {new: path for path, (old, new) in change.paths.items() if not old}
        for path, (old, new) in change.paths.items():
            if new or not (target := added.get(old)) or reaches(path) == reaches(target):
                continue
            ends = {path, target}
            if halves := [one for one in found if ends.issuperset(one.rewrite.paths)]:
                refused = [one for one in halves if one.verdict == "refused"]
                approved = [one for one in halves if one.verdict == "approved"]
                decisive = next(iter(refused + approved), None)
                found = [one for one in found if not ends.issuperset(one.rewrite.paths)]
                found.append(_with_verdict(self._whole_file(change, path, target), decisive))
        return found

    def _free_changes(self, change: Change, result: Result) -> list[ValueChange]:
        return [
            *(ValueChange(old, new) for old, new in result.renamed),
            *(self._whole_file(change, old, new) for old, new in result.moved_files.items()),
            *(ValueChange(None, value) for value in result.added),
        ]

    def _whole_file(self, change: Change, old_path: str, new_path: str) -> ValueChange:
        old, new = self.file(change, old_path, 0), self.file(change, new_path, 1)
        whole = self._past.store.whole
        return ValueChange(old and whole(old), new and whole(new))

    def _judge_under(self, guard: Guard, change: Change) -> Judge:
        return Judge(change, guard, Options(), store=self._past.store, checkout=_NO_BRANCHES)


class _AllFiles(Guard):
    """Guards every file, or `only` some, so that the judge pairs values that were not guarded."""

    def __init__(self, past: Past, selection: Selection, only: Collection[str] = ()) -> None:
        super().__init__(past.now, past.guard.extra)
        self._only = only
        self._today, self._by_entry = past.guard, selection.entry is not None

    def for_change(self, change: Change) -> Guard:
        return self

    def covers(self, path: str) -> bool:
        is_inline = self._today.reaches(path) or (self._by_entry and has_language(path))
        return not is_inline or self._today.covers(path)

    def readers(self, path: str) -> Readers:
        return Readers(sections=self._today.readers(path).sections)

    def reaches(self, path: str) -> bool:
        return not self._only or path in self._only

    def reaches_afterwards(self, path: str) -> bool:
        return True


def _results(judge: Judge, paths: set[str]) -> tuple[Result, Result]:
    """A commit judged on its own, and as its hook judged it. Both include at least these files."""
    change = judge.change
    if change.before.commit is None:
        first = judge.unapproved(change, paths)
        return first, first
    # The commit may update thousands of other files. Skip them if these pass without any rename.
    if all(None not in change.paths[path] for path in paths):
        own = judge.with_steps(change, judge.markers(change).valid, (), paths)
        is_in_place = all(rewrite.addresses[1:] == [rewrite.address] for rewrite in own.rewrites)
        if is_in_place and not (own.added or own.renamed or own.refused):
            return own, own
    return judge.with_approvals(change), judge_commit(judge)


def _judged(rewrite: Rewrite, commit: Commit) -> ValueChange:
    old, new = rewrite.old, rewrite.new
    if rewrite.covering:
        return ValueChange(old, new, "approved", _approvals(rewrite.covering, commit))
    return ValueChange(old, new, "free" if rewrite.cause == "dropped elsewhere" else "refused")


def _approvals(steps: Steps, commit: Commit) -> tuple[CommittedApproval, ...]:
    approvals = (step.approval for step in steps if step.approval.kind != "history")
    return tuple(CommittedApproval(approval, commit) for approval in approvals)


def _with_verdict(change: ValueChange, other: ValueChange | None) -> ValueChange:
    return change._replace(verdict=other.verdict, approvals=other.approvals) if other else change


def _is_rewrite(change: ValueChange) -> bool:
    return change.action in ("rewritten", "deleted")


def _identity(rewrite: Rewrite) -> tuple[object, ...]:
    return tuple(side and (side.address, side.id) for side in (rewrite.old, rewrite.new))


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]


class SeparateMarkers:
    """Finds the marker that approves a change from another commit, as `approve --base` writes it.

    A marker counts if the judge accepts the expectation with it, in a range with both commits.
    """

    def __init__(self, past: Past) -> None:
        self._past, self._graph = past, past.graph
        self._judged_range = lru_cache(maxsize=32)(self._judge_range)
        self._markers_for = cache(self._find_markers)

    def applied(
        self, commit: Commit, change: ValueChange, earlier: Sequence[Change]
    ) -> ValueChange:
        """The change as approved, if such a marker exists. `earlier` commits changed its file."""
        if change.verdict not in ("refused", "draft") or commit.parent is None:
            return change
        for adder, marker in self._nearest_markers(commit.oid, change):
            for span in self._ranges(commit.oid, adder, marker, earlier):
                covered = [
                    rewrite
                    for rewrite in self._judged_range(*span).rewrites
                    if any(s.approval.source == marker.approval.source for s in rewrite.covering)
                ]
                if covered and self._is_among(covered, span, commit, change):
                    approval = CommittedApproval(marker.approval, self._past.commit(adder), span)
                    return change._replace(verdict="approved", approvals=(approval,))
        return change

    def _nearest_markers(self, commit: str, change: ValueChange) -> list[tuple[str, Marker]]:
        """The markers to try, each with the commit that added it."""
        graph = self._graph

        def distance(added: tuple[str, Marker]) -> tuple[bool, int]:
            # Earlier markers count only on the same branch, so those of other branches go last.
            gap = graph.position[commit] - graph.position[added[0]]
            return gap < 0 and not graph.on_same_branch(commit, added[0]), abs(gap)

        found = (added for path in change.rewrite.paths for added in self._markers_for(path))
        unique = {marker.seal: (adder, marker) for adder, marker in found}
        return sorted(unique.values(), key=distance)[:_NEAREST_MARKERS]

    def _find_markers(self, path: str) -> list[tuple[str, Marker]]:
        """The markers that may approve another commit's change to this file."""
        found = list(self._moving_markers)
        for adder, marker in self._past.markers.mentioning(path):
            steps = [step for step in marker.steps if path in {a.path for a in step.addresses}]
            is_cumulative = any(step.kind == "cumulative" for step in steps)
            if is_cumulative or (steps and not self._past.changes_file(adder, path)):
                found.append((adder, marker))
        return found

    @cached_property
    def _moving_markers(self) -> list[tuple[str, Marker]]:
        """The markers that span a value's move. They do not name the files that it went through."""
        return [
            (adder, marker)
            for adder, marker in self._past.markers.mentioning("cumulative")
            if any(s.kind == "cumulative" and s.end.path != s.address.path for s in marker.steps)
        ]

    def _ranges(
        self, commit: str, adder: str, marker: Marker, earlier: Sequence[Change]
    ) -> Iterator[tuple[str, str]]:
        """The ranges that hold both commits, and start no earlier than the marker's merge base."""
        graph = self._graph
        fork = marker.approval.fork if marker.approval.fork in graph.position else None
        if fork and graph.descends(fork, commit):
            return
        if graph.descends(adder, commit):
            first, end = commit, adder
        elif graph.on_same_branch(commit, adder) and graph.descends(commit, adder):
            first, end = adder, commit
        else:
            return
        earlier_parents = (change.before.commit for change in earlier)
        for start in dict.fromkeys([fork, *graph.parents[first][:1], *earlier_parents]):
            is_before = start and start != first and graph.descends(first, start)
            if start and is_before and (not fork or graph.descends(start, fork)):
                yield start, end

    def _is_among(
        self, rewrites: list[Rewrite], span: tuple[str, str], commit: Commit, change: ValueChange
    ) -> bool:
        """Whether one of a range's rewrites is of the expectation that this commit changed."""
        if any(rewrite.addresses == change.addresses for rewrite in rewrites):
            return True
        # Other commits of the range may have renamed it, so find its names at both ends.
        start, end = span
        before = self._judged_range(start, str(commit.parent))
        after = self._judged_range(commit.oid, end)
        first = change.old and _other_name(before, change.old, backwards=True)
        last = change.new and _other_name(after, change.new, backwards=False)
        return any(
            value and name and value.address in (name, Address(name.path))
            for rewrite in rewrites
            for value, name in ((rewrite.old, first), (rewrite.new, last))
        )

    def _judge_range(self, start: str, end: str) -> Result:
        change = self._past.change(start, end)
        try:
            return self._past.judge(change).with_approvals(change)
        except (ConfigError, MissingHistoryError):
            return Result()


def _other_name(result: Result, value: Value, *, backwards: bool) -> Address | None:
    """A value's name at the end of a judged range, or at its start; None if it is not there."""
    pairs = [
        *result.renamed,
        *((rewrite.old, rewrite.new) for rewrite in result.rewrites),
        *((None, added) for added in result.added),
    ]
    name, order = value.address, -1 if backwards else 1
    for here, there in (pair[::order] for pair in pairs):
        if here and here.address == name:
            return there and there.address
    moved = result.moved_files
    files = {new: old for old, new in moved.items()} if backwards else moved
    return name._replace(path=files.get(name.path, name.path))

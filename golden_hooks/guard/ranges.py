"""Passing ranges add up: follow what the net change leaves refused through the range's commits.

10. An expectation is covered if the range can be cut into parts that each cover it, under the name
    that it has there. A week of approved updates passes although their markers were pruned.
11. Free parts never add up to a rewrite. A name that went and came back with another value, or an
    edit while the range had stopped guarding the file, passes only if a main line took that
    step as a change of its own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.errors import MissingHistoryError
from golden_hooks.git import history
from golden_hooks.git.change import Change, commit_change
from golden_hooks.git.rawdiff import PathChanges
from golden_hooks.git.repository import UNSHALLOW
from golden_hooks.guard.added import named_paths
from golden_hooks.guard.model import Address, ApprovalSource, Rewrite, Route, Ruling, Step
from golden_hooks.guard.net import NetJudge, steps_of_parent
from golden_hooks.guard.removed import with_removed_markers
from golden_hooks.guard.renames import redirected
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.values import Version

_CUTS_KEPT = 3
"""A part starts at one of this many latest cuts, or at the base."""
_FAILURE_LIMIT = 300
"""After this many parts that cover nothing, the search ends and the refusals stand."""


class _Cut(NamedTuple):
    """A commit up to which an expectation is covered."""

    commit: str
    address: Address | None
    """Its name there; None once it has been removed."""
    route: Route
    in_test: bool = True
    """It has its first name still, or another number in the same test."""


class _Part:
    """The ruling on a part of the range, by the name that an expectation has at its start."""

    def __init__(self, net: NetJudge, change: Change, ruling: Ruling) -> None:
        self.change, self.guard = change, net.guard_of(change)
        self.steps = net.markers(change)[0]
        self.passes = not ruling.refused
        self._moved = ruling.moved_files
        self._rewrites = {it.old.address: it for it in ruling.rewrites if it.old}
        self._renamed = {old.address: new for old, new in ruling.renamed}
        self._arrivals = {version.address: version.id for version in ruling.arrivals}
        self._in_file: dict[str, list[Rewrite]] = {}
        for rewrite in ruling.rewrites:
            self._in_file.setdefault(rewrite.address.path, []).append(rewrite)

    def fate(self, address: Address) -> tuple[Address | None, Version | None, Route] | None:
        """Its name at the end, its value if that was read, and the steps; None if it is refused."""
        if address.path in self._moved:
            return address._replace(path=self._moved[address.path]), None, ()
        if new := self._renamed.get(address):
            return new.address, new, ()
        if own := self._rewrites.get(address):
            return (own.new and own.new.address, own.new, own.route) if own.route else None
        # One of the two may have had to take the file as a whole.
        others = self._in_file.get(address.path, [])
        others = [it for it in others if not (address.entry and it.address.entry)]
        if not all(it.route for it in others):
            return None
        is_gone = bool(others) and not self.change.after.entry(address.path)
        return None if is_gone else address, None, tuple(step for it in others for step in it.route)

    def takes(self, address: Address) -> bool:
        """Whether the part brings this name, which its start lacks."""
        return address in self._arrivals or address.path in self._moved.values()

    def value_of(self, address: Address) -> str | None:
        entry = self.change.after.entry(address.path)
        return self._arrivals.get(address) or (entry and entry.oid)


class RangeJudge:
    def __init__(self, net: NetJudge) -> None:
        self._net = net
        self._repo = net.change.repo
        self._failures = 0
        self._part = cache(self._judge_part)
        self._sides = cache(self._steps_of_sides)

    def rule(self, change: Change) -> Ruling:
        ruling = self._net.rule(change)
        refused = [rewrite for rewrite in ruling.refused if rewrite.old]
        commits = self._commits(change) if refused else []
        if not commits or (len(commits) == 1 and not commits[0].parents[1:]):
            return ruling
        ends = self._walk(change, commits, refused)
        arrivals = {version.address: version for version in ruling.arrivals}
        changed = {*arrivals, *(it.new.address for it in ruling.rewrites if it.new)}
        changed |= {new.address for _, new in ruling.renamed}
        moved = set(ruling.moved_files.values())

        def is_absorbed(end: _Cut) -> bool:
            """Rule 11: a value that ends where the base had an equal one is simply gone."""
            name = None if end.in_test else end.address
            is_known = name is None or name in changed or name.path in moved
            return not is_known and bool(name and change.before.entry(name.path))

        rewrites, renamed = [], list(ruling.renamed)
        for rewrite in ruling.rewrites:
            end = ends.get(rewrite.address) if not rewrite.route else None
            if end is None or _is_taken_over(change, rewrite, end) or is_absorbed(end):
                rewrites.append(rewrite)
                continue
            new = end.address and arrivals.get(end.address, rewrite.new)
            if any(step.approval.kind != "parent" for step in end.route):
                rewrites.append(rewrite._replace(new=new, route=end.route))
            elif rewrite.old and new and new.address != rewrite.address:
                renamed.append((rewrite.old, new))
        if not all(it.route for it in rewrites) and self._landed_in_passing_parts(change, commits):
            tip = commits[-1].oid
            rewrites = [
                it._replace(route=it.route or (_landed(it.address, tip),)) for it in rewrites
            ]
        if change is self._net.change:
            rewrites = with_removed_markers(self._net, rewrites)
        return ruling._replace(rewrites=rewrites, renamed=renamed)

    def _landed_in_passing_parts(self, change: Change, commits: Sequence[history.Commit]) -> bool:
        """Rule 11 for what cannot be followed: a main line took the range in parts that pass."""
        cut = str(change.before.commit)
        by_id, tip = {commit.oid: commit for commit in commits}, commits[-1].oid
        chain = []
        while tip in by_id:
            chain.append(by_id[tip])
            tip = by_id[tip].parents[0]
        if tip != cut or chain[0].oid not in self._landings_since(cut):
            return False
        for commit in reversed(chain):
            if self._failures > _FAILURE_LIMIT:
                break
            if self._part(cut, commit, False).passes:
                cut = commit.oid
            else:
                self._failures += 1
        return cut == chain[0].oid

    def _commits(self, change: Change) -> list[history.Commit]:
        """Those that lie between the two ends, parents first."""
        if change.before.commit is None or change.after.commit is None:
            return []
        span = f"{change.before.commit}..{change.after.commit}"
        if self._net.options.can_fetch and history.crosses_shallow_edge(self._repo, span):
            raise MissingHistoryError("this shallow clone lacks commits of the range", UNSHALLOW)
        return history.log(self._repo, "--ancestry-path", "--topo-order", "--reverse", span, "--")

    def _walk(
        self, change: Change, commits: Sequence[history.Commit], refused: Sequence[Rewrite]
    ) -> dict[Address, _Cut]:
        """The cut at the last commit, for each expectation that gets that far."""
        base, guard = str(change.before.commit), self._net.guard_of(change)
        was_guarded = guard if layout.CONFIG not in change.paths else self._guard_at(base)
        touched = _touched_paths(change, commits)
        ends = {}
        for rewrite in refused:
            start = _Cut(base, rewrite.address, ())
            cuts = {base: [start]}
            for commit in commits:
                inherited = [cut for parent in commit.parents for cut in cuts.get(parent, ())]
                kept = _carried(commit, cuts, touched, rewrite)
                if kept is None and _may_help(commit, inherited, touched, rewrite.address.path):
                    tried = {cut.commit: cut for cut in (*inherited, start)}.values()
                    found = (self._advance(rewrite, cut, commit, was_guarded) for cut in tried)
                    kept = [*filter(None, [next(filter(None, found), None)]), *inherited]
                cuts[commit.oid] = (inherited if kept is None else kept)[:_CUTS_KEPT]
            if (last := cuts[commits[-1].oid][0]).commit == commits[-1].oid:
                ends[rewrite.address] = last
        return ends

    def _guard_at(self, commit: str) -> Guard:
        return Guard(commit_change(self._repo, commit, commit), self._net.guard.extra)

    def _advance(
        self, rewrite: Rewrite, cut: _Cut, commit: history.Commit, was_guarded: Guard
    ) -> _Cut | None:
        for with_sides in (False, True) if commit.parents[1:] else (False,):
            if self._failures > _FAILURE_LIMIT:
                break
            known = self._part.cache_info().currsize
            part = self._part(cut.commit, commit, with_sides)
            if reached := self._follow(rewrite, cut, part, was_guarded):
                return reached
            self._failures += self._part.cache_info().currsize > known
        return None

    def _follow(self, rewrite: Rewrite, cut: _Cut, part: _Part, was_guarded: Guard) -> _Cut | None:
        commit, home = str(part.change.after.commit), rewrite.address
        reached = cut._replace(commit=commit)
        if cut.address and cut.address.path in part.change.paths:
            path = cut.address.path
            if part.guard.reaches(path):
                if (fate := part.fate(cut.address)) is None:
                    return None
                address, value, route = fate
                same_test = value and value.test and rewrite.old and value.test == rewrite.old.test
                in_test = (
                    address == home or bool(same_test) or (address == cut.address and cut.in_test)
                )
                reached = _Cut(commit, address, cut.route + route, in_test)
            elif was_guarded.reaches(home.path):
                if not self._has_landed(part):
                    return None
                reached = reached._replace(route=(*cut.route, _landed(home, commit)))
        return self._take_name_back(rewrite, cut, reached, part) if rewrite.keeps_name else reached

    def _take_name_back(
        self, rewrite: Rewrite, cut: _Cut, reached: _Cut, part: _Part
    ) -> _Cut | None:
        """Rule 11: from here on, follow the value that stands under the first name."""
        home, commit = rewrite.address, reached.commit
        was_absent = cut.address == home and part.takes(home)
        # When a test loses a value, the next one may move up into its name.
        made_room = reached.address is None and rewrite.old and rewrite.old.test
        shifted_out = cut.in_test and (cut.address != home or made_room)
        if not was_absent and (reached.in_test or not (part.takes(home) or shifted_out)):
            return reached
        value = part.value_of(home)
        if rewrite.old and value == rewrite.old.id:
            return _Cut(commit, home, ())
        approved = [it for it in part.steps if it.end == home and it.kind and it.new == value]
        if approved or self._has_landed(part):
            return _Cut(commit, home, (*reached.route, *(approved[:1] or [_landed(home, commit)])))
        return None if was_absent else reached

    def _has_landed(self, part: _Part) -> bool:
        """Whether a main line took the part as a change of its own, which then had to pass."""
        start, end = str(part.change.before.commit), str(part.change.after.commit)
        is_landing = end in self._landings_since(start)
        return is_landing and history.recorded_parents(self._repo, end)[0] == start

    def _landings_since(self, start: str) -> set[str]:
        tips = self._net.main_line_tips
        return history.first_parent_chain(self._repo, tips, start) if tips else set()

    def _judge_part(self, start: str, commit: history.Commit, with_sides: bool) -> _Part:
        change = commit_change(self._repo, start, commit.oid)
        ruling = self._net.rule(change, self._sides(start, commit) if with_sides else ())
        return _Part(self._net, change, ruling)

    def _steps_of_sides(self, start: str, merge: history.Commit) -> list[Step]:
        """What passes on each branch that the merge brings in, and that left before `start`."""
        steps = []
        for parent in merge.parents:
            fork = history.find_merge_base(self._repo, start, parent)
            if fork and fork not in (start, parent):
                self._failures += 1  # It bounds the depth too.
                side = self.rule(commit_change(self._repo, fork, parent))
                fresh = [it for it in side.rewrites if not self._is_spent(it, start, merge)]
                steps += steps_of_parent(side._replace(rewrites=fresh), approved_only=True)
        return steps

    def _is_spent(self, rewrite: Rewrite, start: str, merge: history.Commit) -> bool:
        """Whether a marker behind it had landed by `start`, as the lower one of a stack does."""
        change = self._part(start, merge, False).change
        sources = {it.approval.source for it in rewrite.route if it.approval.kind == "marker"}
        return any(
            it in self._net.invalid_markers(change) or change.before.entry(it) for it in sources
        )


def _is_taken_over(change: Change, rewrite: Rewrite, end: _Cut) -> bool:
    """Rule 11: its value has left, and a test now finds another under its name or behind a link."""
    link = redirected(change.after, rewrite.address.path)
    is_elsewhere = link is not None and end.address is not None and end.address.path != link
    return is_elsewhere or (rewrite.keeps_name and not end.in_test)


_Touched = dict[tuple[str, str], set[str]]


def _touched_paths(change: Change, commits: Sequence[history.Commit]) -> _Touched:
    """For each commit and parent, the files that differ or that an added marker names."""
    on_path = {change.before.commit, *(commit.oid for commit in commits)}
    touched: _Touched = {}
    for number in range(max(len(commit.parents) for commit in commits)):
        sides = [it._replace(parents=it.parents[number:]) for it in commits]
        for commit, paths in history.with_changes(
            change.repo, [it for it in sides if it.parent in on_path]
        ):
            touched[commit.oid, commit.parents[0]] = {*paths, *_approved_paths(change, paths)}
    return touched


def _approved_paths(change: Change, paths: PathChanges) -> Iterator[str]:
    for path, (old, new) in paths.items():
        yield from () if old else named_paths(change.after, path, new)


def _is_touched(paths: set[str], cut: _Cut, home: str) -> bool:
    return home in paths or (cut.address is not None and cut.address.path in paths)


def _carried(
    commit: history.Commit, cuts: dict[str, list[_Cut]], touched: _Touched, rewrite: Rewrite
) -> list[_Cut] | None:
    """The cuts of a parent that is covered, if the commit leaves the expectation alone."""
    home = rewrite.address.path
    for parent in commit.parents:
        own = cuts.get(parent)
        is_covered = own and own[0].commit == parent
        # A name that a merged branch took again is judged by the merge, as rule 11 needs.
        if own and parent != commit.parent and rewrite.keeps_name and not own[0].in_test:
            continue
        if own and is_covered and not _is_touched(touched[commit.oid, parent], own[0], home):
            return [own[0]._replace(commit=commit.oid), *own[1:]]
    return None


def _may_help(commit: history.Commit, cuts: Sequence[_Cut], touched: _Touched, home: str) -> bool:
    diffs = (touched.get((commit.oid, parent), set()) for parent in commit.parents)
    return any(_is_touched(paths, cut, home) for paths in diffs for cut in cuts)


def _landed(address: Address, commit: str) -> Step:
    return Step(address, None, None, approval=ApprovalSource("landed", commit, ""))

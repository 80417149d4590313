"""The steps that a new marker needs, so that it holds wherever the change is judged later."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from golden_hooks.common.errors import MissingHistoryError
from golden_hooks.findings import Finding
from golden_hooks.git import history
from golden_hooks.git.branches.base import find_base
from golden_hooks.git.change import Change, commit_change
from golden_hooks.git.merges import picked_commit
from golden_hooks.git.rawdiff import PathChange
from golden_hooks.git.snapshot import Entry
from golden_hooks.guard.merging import fork_of, parent_views
from golden_hooks.guard.model import PLAIN_MODE, Address, ApprovalSource, Rewrite, Ruling, Step
from golden_hooks.guard.net import NetJudge
from golden_hooks.guard.ranges import RangeJudge
from golden_hooks.guard.steps import ledger_step, step_for


class StepWriter:
    def __init__(self, net: NetJudge, approval: ApprovalSource) -> None:
        self._net, self._approval = net, approval
        self._change, self._repo = net.change, net.change.repo
        self._refusals = cache(self._refused_between)

    @cached_property
    def fork(self) -> str | None:
        """Where the branch left its base. A rebase keeps that commit."""
        if self._change.kind == "range":
            return self._change.before.commit
        base = find_base(self._repo, self._net.guard.earlier_config)
        return base.fork if base else None

    def steps(self, rewrites: Sequence[Rewrite]) -> list[Step]:
        if self._change.kind == "range":
            return [self._step(it)._replace(kind="cumulative") for it in rewrites]
        if self._change.other_parents:
            return list(self._merge_steps(rewrites))
        branch = self._branch({path for rewrite in rewrites for path in rewrite.paths})
        origins = _origins(branch)
        picked = picked_commit(self._repo)
        steps = []
        for rewrite in rewrites:
            step = self._step(rewrite)
            if rewrite.cause == "replacement":
                step = step._replace(kind="replacement")
            elif rewrite.cause == "withdrawn":
                step = step._replace(kind="cumulative")
            elif picked and picked != self._repo.head and not self._may_apply(picked, rewrite):
                step = self._resolution(rewrite)
            elif moved_from := origins.get(Address(step.address.path)):
                step = step._replace(origin=moved_from._replace(entry=step.address.entry))
            steps.append(step._replace(origin=origins.get(step.address) or step.origin))
        return [*self._bridges(branch, rewrites), *steps]

    def ledger_steps(self, path: str, refusals: Sequence[Finding]) -> Iterator[Step]:
        """A step from each parent, so that the marker holds from whichever side it is judged."""
        change = self._change
        olds = [side.entry(path) for side in (change.before, *change.other_sides)]
        parts = [found.journal for found in refusals]
        olds += [Entry(PLAIN_MODE, part.lost_from) for part in parts if part.lost_from]
        events = tuple(part.event for part in parts if part.event)
        for old in dict.fromkeys(olds):
            own = PathChange(old, change.after.entry(path))
            yield ledger_step(self._repo, path, own, self._approval)._replace(events=events)

    def _step(self, rewrite: Rewrite) -> Step:
        return step_for(rewrite, self._approval)

    def _resolution(self, rewrite: Rewrite) -> Step:
        return self._step(rewrite)._replace(old=None, imprints=(), kind="resolution")

    def _merge_steps(self, rewrites: Sequence[Rewrite]) -> Iterator[Step]:
        """A step from one parent takes in all that the others bring, so that must be approved."""
        views = parent_views(self._change)
        wanted = {side.address for rewrite in rewrites for side in rewrite[:2] if side}
        steps: dict[tuple[Address, str | None], Step] = {}
        shown = {_start(rewrite): rewrite for rewrite in rewrites}
        for view in views:
            for seen in self._net.bare(view).rewrites:
                # With no steps to go by, the value may seem to have gone elsewhere than was shown.
                own = shown.get(_start(seen), seen)
                if wanted.isdisjoint(side.address for side in own[:2] if side):
                    continue
                others = (other for other in views if other is not view)
                if all(self._may_merge(view, other, own) for other in others):
                    step = self._step(own)._replace(kind="cumulative")
                    steps[step.address, step.old] = step
        yield from steps.values()
        for rewrite in rewrites:
            if _start(rewrite) not in steps:
                yield self._resolution(rewrite)

    def _may_merge(self, view: Change, other: Change, rewrite: Rewrite) -> bool:
        tip = str(other.before.commit)
        return self._net.has_landed(tip) or self._passes(fork_of(view, other), tip, rewrite)

    def _may_apply(self, picked: str, rewrite: Rewrite) -> bool:
        """Whether what the commit being picked did to this expectation was approved."""
        parent = next(iter(history.recorded_parents(self._repo, picked)), None)
        if self._passes(parent, picked, rewrite) or self._net.has_landed(picked):
            return True
        fork = history.find_merge_base(self._repo, picked, str(self._repo.head))
        return fork != parent and self._passes(fork, picked, rewrite)

    def _passes(self, start: str | None, tip: str, rewrite: Rewrite) -> bool:
        entries = {side.address.entry for side in rewrite[:2] if side}
        for refusal in self._refusals(start, tip):
            # A file that the result lacks may have been renamed to this one.
            paths = (p in rewrite.paths or not self._change.after.entry(p) for p in refusal.paths)
            named = {side.address.entry for side in refusal[:2] if side}
            if any(paths) and (
                entries & named or "" in entries | named or _same_test(refusal, rewrite)
            ):
                return False
        return True

    def _refused_between(self, start: str | None, tip: str) -> list[Rewrite]:
        return RangeJudge(self._net).rule(commit_change(self._repo, start, tip)).refused

    def _branch(self, paths: set[str]) -> Ruling:
        """What the branch has done so far, if it touches these files."""
        if self.fork and self._repo.head and self.fork != self._repo.head:
            branch = commit_change(self._repo, self.fork, self._repo.head)
            if not paths.isdisjoint(branch.paths):
                with contextlib.suppress(MissingHistoryError):
                    return self._net.rule(branch)
        return Ruling([], [], {}, [])

    def _bridges(self, branch: Ruling, rewrites: Sequence[Rewrite]) -> Iterator[Step]:
        """Steps of version 1 do not add up with newer ones, so say again what they approve."""
        paths = {path for rewrite in rewrites for path in rewrite.paths}
        for earlier in branch.rewrites:
            is_old = any(step.hunks is not None for step in earlier.route)
            if is_old and not earlier.is_tolerated and not paths.isdisjoint(earlier.paths):
                yield self._step(earlier)._replace(kind="cumulative")


def _start(rewrite: Rewrite) -> tuple[Address, str | None]:
    return rewrite.address, rewrite.old.id if rewrite.old else None


def _origins(branch: Ruling) -> dict[Address, Address]:
    """The name at the merge base of each expectation or file that the branch has renamed."""
    origins = {Address(new): Address(old) for old, new in branch.moved_files.items()}
    pairs = [*branch.renamed, *((it.old, it.new) for it in branch.rewrites if it.route)]
    for old, new in pairs:
        if old and new and old.address != new.address:
            origins[new.address] = old.address
    for old, new, *_ in branch.refused:
        if old and new and old.test and old.address == new.address:
            origins[new.address] = new.address
    return origins


def _same_test(one: Rewrite, other: Rewrite) -> bool:
    return bool(one.old and other.old and one.old.test and one.old.test == other.old.test)

"""The steps that a new marker needs, so that it holds wherever the change is judged later."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property

from golden_hooks.common.errors import MissingHistoryError
from golden_hooks.findings import Finding
from golden_hooks.git.change import commit_change
from golden_hooks.git.merges import picked_commit
from golden_hooks.git.rawdiff import PathChange
from golden_hooks.git.snapshot import Entry
from golden_hooks.guard import edits, sources
from golden_hooks.guard.journals import ledger_step
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.model import (
    NOWHERE,
    PLAIN_MODE,
    Address,
    Approval,
    Result,
    Rewrite,
    Step,
    Value,
)
from golden_hooks.guard.steps import step_for


class StepWriter:
    def __init__(self, judge: Judge, approval_of: Callable[[Rewrite], Approval]) -> None:
        self._judge, self._approval_of = judge, approval_of
        self._change, self._repo = judge.change, judge.repo
        self._refusals = cache(self._refused_between)

    @cached_property
    def fork(self) -> str | None:
        """Where the branch left its base. A rebase keeps that commit."""
        if self._change.kind == "range":
            return self._change.before.commit
        checkout, theirs = self._judge.checkout, self._change.other_parents[-1:]
        if theirs and sources.merges_the_base(self._repo, checkout, theirs[0]):
            return theirs[0]
        base = checkout.base()
        return base.fork if base else None

    def steps(self, rewrites: Sequence[Rewrite], result: Result) -> list[Step]:
        """One for each rewrite, in order; then any that keep the rest of the result as it is."""
        if self._change.kind == "range":
            steps = [self._step(rewrite)._replace(kind="cumulative") for rewrite in rewrites]
            return [*steps, *_renames_beside(result, rewrites, steps[0].approval)]
        if self._change.other_parents:
            return [self._merge_step(rewrite) for rewrite in rewrites]
        branch = self._branch_so_far({path for rewrite in rewrites for path in rewrite.paths})
        picked = picked_commit(self._repo)
        origins = _Origins(branch)
        steps = []
        for rewrite in rewrites:
            step = self._step(rewrite)
            if rewrite.cause:
                step = step._replace(
                    kind="replacement" if rewrite.cause == "replacement" else "cumulative"
                )
            elif picked and picked != self._repo.head and not self._was_approved(picked, rewrite):
                step = _as_resolution(step)
            else:
                step = step._replace(origin=origins.of(step.address))
            steps.append(step)
        return [*steps, *self._balancing_steps(branch, rewrites, steps)] if branch else steps

    def _step(self, rewrite: Rewrite) -> Step:
        return step_for(rewrite, self._approval_of(rewrite)._replace(fork=self.fork))

    # The branch

    def _branch_so_far(self, paths: set[str]) -> Result | None:
        """What the branch's commits have done, if they touch these files or approve them."""
        if not (self.fork and self._repo.head) or self.fork == self._repo.head:
            return None
        branch = commit_change(self._repo, self.fork, self._repo.head)
        with contextlib.suppress(MissingHistoryError):
            named = (path for one in self._judge.markers(branch).valid for path in one.paths)
            if not (paths.isdisjoint(branch.paths) and paths.isdisjoint(named)):
                return self._judge.with_approvals(branch)
        return None

    def _balancing_steps(
        self, branch: Result, rewrites: Sequence[Rewrite], steps: Sequence[Step]
    ) -> Iterator[Step]:
        """Cumulative steps for approved expectations whose edits would not survive a rebase.

        That is so if edits overlap, if a draft took one back, or if a step records no edit.
        """
        approved = {
            step.origin or step.address: (step.new, step.approval)
            for step in steps
            if step.kind != "resolution"
        }
        paths = {path for rewrite in rewrites for path in rewrite.paths}
        for earlier in branch.rewrites:
            if not earlier.covering or earlier.is_tolerated:
                approved.pop(earlier.address, None)
            elif earlier.new and not paths.isdisjoint(earlier.paths):
                approved.setdefault(earlier.address, (earlier.new.id, steps[0].approval))
        # With a refused rename, there is no telling which expectation it concerns.
        if not all(rewrite.keeps_name for rewrite in branch.refused):
            return
        for whole in self._judge.with_approvals(self._judge.against(self.fork), steps).rewrites:
            old, new = whole.old, whole.new
            oid, approval = approved.get(whole.address, (None, None))
            if old and new and approval and oid == new.id and _needs_balance(whole, old, new):
                yield step_for(whole, approval)._replace(kind="cumulative")

    # Conflicts

    def _merge_step(self, rewrite: Rewrite) -> Step:
        """A step from one parent spans what the others bring, so that must be approved."""
        step, change = self._step(rewrite), self._change
        parents = [str(change.before.commit), *change.other_parents]
        fork = sources.fork_of(self._repo, parents[0], parents[-1])
        if all(self._passes(fork, tip, rewrite) for tip in parents):
            return step._replace(kind="cumulative")
        return _as_resolution(step)

    def _was_approved(self, picked: str, rewrite: Rewrite) -> bool:
        """Whether what the commit being picked did to this expectation was approved."""
        parent = sources.parent_of(self._repo, picked)
        if self._passes(parent, picked, rewrite):
            return True
        fork = sources.fork_of(self._repo, picked, self._repo.head)
        return fork != parent and self._passes(fork, picked, rewrite)

    def _passes(self, start: str | None, tip: str, rewrite: Rewrite) -> bool:
        entries = {address.entry for address in rewrite.addresses}
        for refusal in self._refusals(start, tip):
            # A file that the result lacks may have been renamed to this one.
            paths = (p in rewrite.paths or not self._change.after.entry(p) for p in refusal.paths)
            named = {address.entry for address in refusal.addresses}
            is_same = entries & named or "" in entries | named or _is_same_test(refusal, rewrite)
            # If both lost their names, the one may have been paired with the other's successor.
            is_same = is_same or not (refusal.keeps_name or rewrite.keeps_name)
            if is_same and any(paths):
                return False
        return True

    def _refused_between(self, start: str | None, tip: str) -> list[Rewrite]:
        if sources.has_landed(self._repo, self._judge.checkout, tip):
            return []
        return self._judge.with_promotion(commit_change(self._repo, start, tip)).refused


def ledger_steps(judge: Judge, refusals: Sequence[Finding], approval: Approval) -> Iterator[Step]:
    """A step from each parent, so that the marker holds from whichever side it is judged."""
    change, path = judge.change, refusals[0].path
    parts = [finding.journal for finding in refusals]
    olds = [side.entry(path) for side in (change.before, *change.other_sides)]
    olds += [Entry(PLAIN_MODE, part.lost_from) for part in parts if part.lost_from]
    events = tuple(part.event for part in parts if part.event)
    for old in dict.fromkeys(olds):
        own = PathChange(old, change.after.entry(path))
        yield ledger_step(judge.repo, path, own, approval)._replace(events=events)


class _Origins:
    """The name at the merge base of each expectation that the branch has renamed or added."""

    def __init__(self, branch: Result | None) -> None:
        branch = branch or Result()
        self._files = {new: old for old, new in branch.moved_files.items()}
        self._names = dict.fromkeys((value.address for value in branch.added), NOWHERE)
        self._names |= {new.address: old.address for old, new in branch.renamed}
        for rewrite in branch.rewrites:
            old, new = rewrite.old, rewrite.new
            if old and new and old.address != new.address:
                self._names[new.address] = old.address

    def of(self, address: Address) -> Address | None:
        moved_from = self._files.get(address.path)
        return address._replace(path=moved_from) if moved_from else self._names.get(address)


def _renames_beside(
    result: Result, rewrites: Sequence[Rewrite], approval: Approval
) -> Iterator[Step]:
    """Steps for the free renames in the same tests, which might be paired otherwise afterwards."""
    tests = {rewrite.old.test for rewrite in rewrites if rewrite.old} - {None}
    for old, new in result.renamed:
        if old.test in tests:
            yield step_for(Rewrite(old, new), approval)._replace(edit=None, kind="cumulative")


def _needs_balance(rewrite: Rewrite, old: Value, new: Value) -> bool:
    if not rewrite.covering:
        return True
    return edits.edit_between(old, new) is not None and not edits.add_up(old, new, rewrite.steps)


def _as_resolution(step: Step) -> Step:
    return step._replace(old=None, edit=None, origin=None, kind="resolution")


def _is_same_test(one: Rewrite, other: Rewrite) -> bool:
    return bool(one.old and other.old and one.old.test and one.old.test == other.old.test)

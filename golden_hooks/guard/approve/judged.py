"""The changes that a report may have been about, judged again so that ids can be looked up.

An id does not say whether its change is staged, only on disk, or committed. It names both values,
so whichever change holds it is the right one.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import starmap
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.config import disk_config
from golden_hooks.findings import Finding
from golden_hooks.git import merges, message
from golden_hooks.git.branches.base import find_base
from golden_hooks.git.change import (
    Change,
    commit_change,
    range_change,
    staged_change,
    work_tree_change,
)
from golden_hooks.git.repository import Repository
from golden_hooks.guard.check import report_of
from golden_hooks.guard.hook import result_of
from golden_hooks.guard.journals import ledger_findings
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.model import Address, Result, Rewrite
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.suggestion import is_within
from golden_hooks.guard.wording import delta_of, result_findings, worded_rewrites
from golden_hooks.options import Options
from golden_hooks.rules import APPROVABLE, TOLERATED


class Scope(NamedTuple):
    """Where to look for changes, as the options of a command say."""

    base: str | None = None
    guard: tuple[str, ...] = ()
    exact_base: bool = False
    """Compare with `base` itself, not with the merge base."""
    within: frozenset[str] = frozenset()
    """The files and folders that the report was limited to."""


class Branch(NamedTuple):
    """What a branch has committed."""

    change: Change
    merged: Change | None = None
    """If its base has moved on, what merging it would change there. CI may judge that."""


class Item(NamedTuple):
    """A change that has an id."""

    finding: Finding
    rewrites: Sequence[Rewrite] = ()
    """There are several if a file was deleted, and none for a ledger."""

    @property
    def is_open(self) -> bool:
        """Whether a marker is still wanted for it."""
        return self.finding.rule in APPROVABLE + TOLERATED

    @property
    def paths(self) -> set[str]:
        return {self.finding.path, *(path for one in self.rewrites for path in one.paths)}

    @property
    def label(self) -> str:
        return Address(self.finding.path, self.finding.entry or "").label


class JudgedChange:
    """A change with its findings and their ids. `branch` is given if it is committed."""

    def __init__(
        self, change: Change, scope: Scope, branch: Branch | None = None, message: str | None = None
    ) -> None:
        guard = Guard(change, scope.guard)
        guard.require_matches()
        self.change, self.scope, self.branch = change, scope, branch
        self.judge = Judge(change, guard, Options(guard=scope.guard, message=message))

    @cached_property
    def result(self) -> Result:
        return result_of(self.judge)

    @cached_property
    def items(self) -> dict[str, Item]:
        """Every change by its id, whether it is refused or approved."""
        worded = starmap(Item, worded_rewrites(self.change, self.result))
        # A ledger's findings share an id, which is open as long as any of them is.
        ledgers = sorted(map(Item, self._ledgers), key=lambda item: item.is_open)
        return {item.finding.id: item for item in (*worded, *ledgers)}

    @cached_property
    def findings(self) -> list[Finding]:
        """As `verify` reports them."""
        return self._narrowed([*report_of(self.judge, self.result).findings, *self._ledgers])

    def findings_before_approval(self) -> list[Finding]:
        """As `verify` reported them when none had a marker yet."""
        bare = [r if r.is_allowed else r._replace(covering=()) for r in self.result.rewrites]
        findings = result_findings(self.change, self.result._replace(rewrites=bare))
        return self._narrowed([*findings, *self._ledgers])

    def afresh(self, repo: Repository) -> JudgedChange:
        """The same change after an edit of the work tree or the index."""
        if self.branch:
            return self
        change_of = staged_change if self.change.kind == "staged" else work_tree_change
        return JudgedChange(change_of(repo), self.scope)

    @cached_property
    def _ledgers(self) -> list[Finding]:
        change = self.change
        is_merge = change.kind == "range" or change.other_parents
        if not (is_merge or any(map(layout.in_ledger, change.paths))):
            return []
        return [finding for finding in ledger_findings(change, Options()) if finding.id]

    def _narrowed(self, findings: Sequence[Finding]) -> list[Finding]:
        return [finding for finding in findings if is_within(finding.path, self.scope.within)]


class Choice:
    """Some changes of a judged change, by their ids."""

    def __init__(self, judged: JudgedChange, ids: Collection[str]) -> None:
        self.judged = judged
        self.items = [item for key, item in judged.items.items() if key in ids]
        self.rewrites = [rewrite for item in self.items for rewrite in item.rewrites]
        self._by_address: dict[Address, list[Rewrite]] = {}
        for rewrite in self.rewrites:
            self._by_address.setdefault(rewrite.address, []).append(rewrite)

    def includes(self, rewrite: Rewrite) -> bool:
        """Whether a rewrite, of this change or a related one, is among those chosen.

        A branch and its merge have other values if the base edited them too. The lines that the
        branch removes and adds must then be the same.
        """
        named = self._by_address.get(rewrite.address, ())
        if any(_values(own) == _values(rewrite) for own in named):
            return True
        return bool(self.judged.branch) and any(_lines(own) == _lines(rewrite) for own in named)

    def in_change(self, other: JudgedChange) -> Choice:
        """The same choice in a related change."""
        paths = {item.finding.path for item in self.items if not item.rewrites}
        found = other.items.items()
        ids = {
            key for key, item in found if item.rewrites and all(map(self.includes, item.rewrites))
        }
        return Choice(other, ids | {key for key, item in found if item.finding.path in paths})


def _values(rewrite: Rewrite) -> object:
    return [side and side.key for side in (rewrite.old, rewrite.new)]


def _lines(rewrite: Rewrite) -> object:
    delta = delta_of(rewrite)
    return (delta.old, delta.new) if delta.is_binary else (delta.all_removed, delta.all_added)


def candidates(
    repo: Repository, scope: Scope, *, work_tree_first: bool = False
) -> Iterator[JudgedChange]:
    """The index and the work tree, and then the branch. With a base, only the branch."""
    if scope.base is None:
        uncommitted = [work_tree_change, *[staged_change] * (not merges.conflict_stages(repo))]
        for change_of in uncommitted if work_tree_first else reversed(uncommitted):
            yield JudgedChange(change_of(repo), scope)
        base = find_base(repo, disk_config(repo))
        if base is None or base.fork == repo.head:
            return
        scope = scope._replace(base=base.name(repo))
    branch = branch_of(repo, scope)
    yield from (JudgedChange(change, scope, branch) for change in branch if change)


def as_commit_msg_saw(repo: Repository, scope: Scope) -> Iterator[JudgedChange]:
    """The index with the last commit message, whose trailers may pair the values otherwise."""
    path = repo.git_path(message.FILE)
    if scope.base is None and os.path.isfile(path) and not merges.conflict_stages(repo):
        change = staged_change(repo)
        if Guard(change).trailers:
            yield JudgedChange(change, scope, message=message.read_message(path))


def branch_of(repo: Repository, scope: Scope) -> Branch:
    """What HEAD has committed since the base, which `scope` must name."""
    base = str(scope.base)
    tip, head = repo.commit(base), repo.commit("HEAD")
    if scope.exact_base:
        return Branch(commit_change(repo, tip, head))
    # CI names the merge base by its commit. The main line that goes on from it is the real base.
    line = find_base(repo, disk_config(repo)) if tip.startswith(base) else None
    if line and line.fork == tip:
        base, tip = line.name(repo), repo.commit(line.ref)
    change = range_change(repo, base)
    merge = merges.trial_merge(repo, tip, head) if tip != change.before.commit else None
    return Branch(change, commit_change(repo, tip, merge, base) if merge else None)

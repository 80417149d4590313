"""Approvals for a ledger's files. A journal goes on growing after its rewrite was approved."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache

from golden_hooks.common import layout
from golden_hooks.common.ids import id_of
from golden_hooks.findings import Finding
from golden_hooks.git.change import Change
from golden_hooks.git.rawdiff import PathChange
from golden_hooks.git.repository import Repository
from golden_hooks.guard import sources
from golden_hooks.guard.check import offer_trailer
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.model import Address, Approval, Step, Steps
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.wording import approved
from golden_hooks.ledger.verify import verify_ledgers
from golden_hooks.options import Options
from golden_hooks.rules import LEDGER_RULES


def ledger_findings(change: Change, options: Options) -> list[Finding]:
    """The findings on a change's ledgers, with its approvals applied."""
    return lift_ledger_findings(change, verify_ledgers(change, options).findings, options)


def lift_ledger_findings(
    change: Change, findings: Sequence[Finding], options: Options
) -> list[Finding]:
    """Turn a rewritten journal or a suspected secret into a notice where it is approved."""
    lifted = [finding for finding in findings if finding.rule not in LEDGER_RULES]
    if not (liftable := [finding for finding in findings if finding.rule in LEDGER_RULES]):
        return lifted
    judge = Judge(change, Guard(change), options)
    paths = {finding.path for finding in liftable}
    steps = list(ledger_steps(judge, paths))
    files = {path: _LedgerFile(change, path, steps) for path in paths}
    for finding in liftable:
        file = files[finding.path]
        finding = finding._replace(id=file.id)
        if finding.rule == "ledger-secret":
            covering = file.steps_for_line(finding.line, finding.journal.event)
        else:
            covering = file.steps_for_rewrite(finding.journal.lost_from)
        lifted += [approved(finding, covering)] if covering else offer_trailer(judge, [finding])
    return lifted


def ledger_steps(judge: Judge, paths: set[str]) -> Iterator[Step]:
    """The steps for these files in markers, those that a main line pruned, trailers and reverts."""
    change = judge.change
    markers = sources.added_markers(change, judge.checkout.may_be_used).valid
    commits = sources.commits_in(change)
    landed = sources.on_main_lines(change, commits, judge.checkout.main_lines() if commits else ())
    pruned = (one for _, added in sources.landed_changes(change, landed) for one in added)
    for marker in {one.seal: one for one in (*markers, *pruned)}.values():
        yield from (step for step in marker.steps if step.address.path in paths)
    for claimed, approvals in judge.claims(change, paths):
        for path in sorted(paths & approvals.keys()):
            yield ledger_step(change.repo, path, claimed.paths[path], approvals[path])


def ledger_step(repo: Repository, path: str, change: PathChange, approval: Approval) -> Step:
    """A journal is too large to diff, so its step is bound to its length instead."""
    old, new = change
    size = repo.objects.sizes([new.oid])[0] if new and layout.is_journal(path) else None
    return Step(Address(path), old and old.oid, new and new.oid, size=size, approval=approval)


class _LedgerFile:
    """What the steps of a change approve in one journal or evidence file."""

    def __init__(self, change: Change, path: str, steps: Sequence[Step]) -> None:
        self._change = change
        self._steps = [step for step in steps if step.address.path == path]
        old, new = change.before.entry(path), change.after.entry(path)
        self._old, self._new = old and old.oid, new and new.oid
        self.id = id_of(path, self._old, self._new)
        """A marker approves the file as a whole, so all of its findings have this id."""
        self._is_prefix = cache(self._compare_prefix)
        self._lines = cache(self._count_lines)

    def steps_for_rewrite(self, lost: str | None) -> Steps:
        """The steps that lead from the old journal to the new, with appends between them.

        If a merge `lost` another parent's events, they start at that parent's journal instead.
        """
        waiting: deque[tuple[str | None, Steps]] = deque([(lost or self._old, ())])
        seen = set()
        while waiting:
            oid, chain = waiting.popleft()
            for step in (step for step in self._steps if self._is_prefix(oid, step.old)):
                if self._leads_to_result(step.new):
                    return (*chain, step)
                if step.new not in seen:
                    seen.add(step.new)
                    waiting.append((step.new, (*chain, step)))
        return ()

    def steps_for_line(self, line: int | None, event: str | None) -> Steps:
        """The step that approved this event, or a version which already held this line."""
        for step in self._steps:
            if event in step.events:
                return (step,)
            if not (step.new and self._is_prefix(step.new, self._new)):
                continue
            if step.new == self._new or (line and line <= self._lines(step.new)):
                return (step,)
        return ()

    def _leads_to_result(self, oid: str | None) -> bool:
        if oid is None:  # A new ledger may be begun in a commit after the approved deletion.
            return self._new is None or self._change.kind == "range"
        return self._is_prefix(oid, self._new)

    def _compare_prefix(self, oid: str | None, whole: str | None) -> bool:
        """Whether the blob `whole` begins with the blob `oid`."""
        if oid is None or oid == whole:
            return True
        objects = self._change.repo.objects
        size = self._size(oid)
        if whole is None or size is None or objects.sizes([whole]) == [None]:
            return False
        return objects.blob_id(size, objects.opening(whole, size)) == oid

    def _size(self, oid: str) -> int | None:
        # After a squash the blob is gone, and only the marker remembers its length.
        recorded = (step.size for step in self._steps if step.new == oid and step.size)
        return next(recorded, None) or self._change.repo.objects.sizes([oid])[0]

    def _count_lines(self, oid: str) -> int:
        chunks = self._change.repo.objects.opening(self._new or oid, self._size(oid) or 0)
        return sum(chunk.count(b"\n") for chunk in chunks)

"""Check that journals are append-only, by comparing them with their committed versions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from golden_hooks.common.text import counted
from golden_hooks.findings import Finding, JournalPart
from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.git.merges import picked_commit
from golden_hooks.git.rawdiff import commit_changes
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.ledger.format.faults import were
from golden_hooks.ledger.history.committed import journal_blobs
from golden_hooks.ledger.history.journals import Blob, Blobs, Journals, leading_journals

RULE = "ledger-rewritten"


class AppendOnlyCheck:
    """Finds committed events that a change drops, alters or reorders."""

    def __init__(self, change: Change, journals: Journals) -> None:
        self._change = change
        self._journals = journals
        self._after = journal_blobs(change.after)

    @cached_property
    def parents(self) -> list[Snapshot]:
        """The *before* side, and whatever is being merged into it."""
        return [self._change.before, *self._change.other_sides]

    @cached_property
    def _parent_blobs(self) -> list[Blobs]:
        return list(map(journal_blobs, self.parents))

    def origins(self, path: str) -> list[tuple[Snapshot, str]]:
        """Each parent that has this journal, with its path there."""
        return [
            (parent, old_path)
            for parent, blobs in zip(self.parents, self._parent_blobs, strict=True)
            for old_path in blobs
            if self._successor(blobs, old_path) == path
        ]

    def rewrites(self, appended: set[str]) -> Iterator[Finding]:
        """Yield a finding for each rewrite. The `appended` journals are known to have grown."""
        if self._change.other_parents:
            yield from self._in_pending_merge()
        else:
            yield from self._in_net_change(appended)
            yield from self._in_merges_of_range()

    def _successor(self, blobs: Blobs, path: str) -> str:
        return self._journals.successor(path, blobs, self._after)

    def _in_net_change(self, appended: set[str]) -> Iterator[Finding]:
        blobs = self._parent_blobs[0]
        for path, old in blobs.items():
            new = self._after.get(self._successor(blobs, path))
            if path in appended or self._journals.is_prefix(old, new):
                continue
            if self._journals.lost(old, new) or not self._may_renumber(path, old, new):
                yield self._rewrite(path, old, new)

    def _may_renumber(self, path: str, old: str, new: Blob) -> bool:
        """Whether history shows a merge or a rebase that put other events first."""
        change, is_prefix = self._change, self._journals.is_prefix
        if change.after.commit is None:
            picked = picked_commit(change.repo)
            theirs = self._blobs_at(picked).get(path) if picked else None
            # A squash or a stash leaves no record of the other commit. So accept the new order if
            # the journal now starts with that of the default or the upstream branch.
            leaders = [theirs, *(blobs.get(path) for blobs in leading_journals(change.repo))]
            return any(not is_prefix(first, old) and is_prefix(first, new) for first in leaders)
        before = change.before.commit or ""
        if history.find_merge_base(change.repo, before, change.after.commit) != before:
            return True
        steps = self._merge_steps
        return any(not is_prefix(parent, merged) for _, at, parent, merged in steps if at == path)

    def _in_pending_merge(self) -> Iterator[Finding]:
        repo, head = self._change.repo, self._change.before.commit or ""
        bases = {history.find_merge_base(repo, head, other) for other in self._change.other_parents}
        shared = {blob for base in bases if base for blob in self._blobs_at(base).values()}
        olds: dict[str, list[str]] = {}
        reported = set()
        for position, blobs in enumerate(self._parent_blobs):
            for path, old in blobs.items():
                successor = self._successor(blobs, path)
                new = self._after.get(successor)
                olds.setdefault(successor, []).append(old)
                # If an event from the merge base is gone, one side rewrote it in an earlier commit,
                # where it was checked, so the loss is excused. The exception is a journal that this
                # branch never changed: the merge takes the other side's version, and must bring
                # that side's marker with it.
                takes_theirs = position == 0 and old in shared
                lost = self._journals.lost(old, new, () if takes_theirs else shared)
                if lost and olds[successor].count(old) == 1:
                    reported.add(successor)
                    side = "the other branch" if position else "this branch"
                    yield self._loss(path, old, new, lost, f"this merge drops {{}} of {side}")
        for path, versions in olds.items():
            new = self._after.get(path)
            extended = (self._journals.is_prefix(old, new) for old in versions)
            if new and path not in reported and not any(extended):
                yield self._rewrite(path, versions[0], new)

    def _in_merges_of_range(self) -> Iterator[Finding]:
        """Find a branch's events that a merge dropped, which the net change does not show."""
        repo, lost_from = self._change.repo, self._journals.lost
        for commit, path, old, merged in self._merge_steps:
            if not lost_from(old, merged):
                continue
            base = history.find_merge_base(repo, *commit.parents[:2])
            lost = lost_from(old, merged, list(self._blobs_at(base).values()) if base else [])
            for final in self._after.values():
                still_lost = set(lost_from(old, final)) if lost else set()
                lost = [event_id for event_id in lost if event_id in still_lost]
            # Skip the events of the *before* side, which `_in_net_change` checks.
            committed = self._journals.contents(self._parent_blobs[0].get(path)) if lost else {}
            if lost := [event_id for event_id in lost if event_id not in committed]:
                what = f"merge {commit.oid[:12]} dropped {{}} of one of its parents"
                yield self._loss(path, old, self._after.get(path), lost, what)

    @cached_property
    def _merge_steps(self) -> list[tuple[history.Commit, str, str, Blob]]:
        """Each journal that a merge in the range changed: commit, path, parent's blob, new blob."""
        paths = sorted(self._after | self._parent_blobs[0])
        merges = [commit for commit in self._change.commits if commit.parents[1:]] if paths else []
        steps = []
        for position in range(max((len(commit.parents) for commit in merges), default=0)):
            wide = [commit for commit in merges if position < len(commit.parents)]
            pairs = [(commit.oid, commit.parents[position]) for commit in wide]
            changes = commit_changes(self._change.repo, pairs, *paths)
            steps += [
                (commit, path, old.oid, new.oid if new and new.is_file else None)
                for commit in wide
                for path, (old, new) in changes[commit.oid].items()
                if old and old.is_file and path in paths
            ]
        return steps

    def _blobs_at(self, commit: str) -> Blobs:
        return journal_blobs(Snapshot.of_commit(self._change.repo, commit))

    def _rewrite(self, path: str, old: str, new: Blob) -> Finding:
        before, after = self._journals.links(old), self._journals.links(new)
        at = self._journals.first_difference(old, new) or 0
        if new is None:
            message = f"the journal was deleted, with its {counted(len(before), 'committed event')}"
        elif at >= len(after):
            message = f"committed {were(at + 1, len(before))} dropped"
        elif before[at].event_id == after[at].event_id:
            message = f"committed event {at + 1} was changed"
        elif any(link.event_id == before[at].event_id for link in after):
            message = f"committed event {at + 1} was moved"
        else:
            message = f"committed event {at + 1} was dropped or replaced"
        return Finding.of(RULE, path, message, line=self._line(path, old, new))

    def _loss(self, path: str, old: str, new: Blob, lost: list[str], what: str) -> Finding:
        message = what.format(counted(len(lost), "event"))
        line = self._line(path, old, new)
        return Finding.of(RULE, path, message, line=line, journal=JournalPart(lost_from=old))

    def _line(self, path: str, old: str, new: Blob) -> int | None:
        """The line of the first event that differs from `old`, or where it would be."""
        if path not in self._after:
            return None
        after, at = self._journals.links(new), self._journals.first_difference(old, new) or 0
        if at < len(after):
            return after[at].line
        return after[-1].line + 1 if after else 1

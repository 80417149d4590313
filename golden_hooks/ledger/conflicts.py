"""Find both versions of each ledger in a merge, rebase or cherry-pick that has stopped."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from golden_hooks.common import layout
from golden_hooks.git import history, merges
from golden_hooks.git.merges import BASE, OURS, THEIRS
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Entry, Snapshot
from golden_hooks.ledger.format import names
from golden_hooks.ledger.history.committed import CommittedLedger, journal_blobs
from golden_hooks.ledger.history.journals import Blob, Blobs, Journals
from golden_hooks.ledger.history.precedence import leading_journals
from golden_hooks.ledger.verify import split

SideName = Literal["ours", "theirs"]
_RESOLVED = (names.JOURNAL, names.CHECKPOINT, names.RECORDS, names.EVIDENCE)
_Stages = dict[str, dict[int, Entry]]


class Conflict(NamedTuple):
    folder: str
    former: str | None
    """The ledger's previous folder, if one side has moved it."""
    base: CommittedLedger
    sides: dict[SideName, CommittedLedger]
    unmerged: list[str]
    """The names of its files that git could not merge."""

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"


def ledger_conflicts(repo: Repository, journals: Journals) -> Iterator[Conflict]:
    """The conflicted ledgers, including those that have since been resolved in another way."""
    stages = merges.conflict_stages(repo)
    incoming = merges.incoming_commit(repo)
    commits = {BASE: incoming and _base(repo, incoming), OURS: repo.head, THEIRS: incoming}
    trees = {stage: Snapshot.of_commit(repo, commit) for stage, commit in commits.items() if commit}
    blobs = {stage: journal_blobs(trees[stage]) if stage in trees else {} for stage in commits}
    moves = dict(_moves(blobs, journals)) if incoming else {}
    unmerged: dict[str, list[str]] = {folder: [] for folder in _diverged(blobs)}
    for folder, name in map(split, filter(layout.in_ledger, stages)):
        if is_resolved_here(name):
            unmerged.setdefault(moves.get(folder, folder), []).append(name)
    for folder, listed in sorted(unmerged.items()):
        former = next((old for old, new in moves.items() if new == folder), None)
        base, ours, theirs = (
            CommittedLedger(trees[stage], former)
            if former and f"{former}/{names.JOURNAL}" in blobs[stage]
            else _version(repo, folder, trees.get(stage), stages, stage)
            for stage in commits
        )
        yield Conflict(folder, former, base, {"ours": ours, "theirs": theirs}, listed)


def is_resolved_here(name: str) -> bool:
    """Whether `rewind merge` resolves this file. The user merges any other."""
    return name.partition("/")[0] in _RESOLVED


def side_on_default_branch(repo: Repository, conflict: Conflict, journals: Journals) -> SideName:
    """The side that shares more events with the default branch; ours on a tie."""
    for blobs in leading_journals(repo):
        default = blobs.get(
            conflict.path(names.JOURNAL), blobs.get(conflict.base.path(names.JOURNAL))
        )
        ours, theirs = (_held(journals, side.journal, default) for side in conflict.sides.values())
        if ours != theirs:
            return "ours" if ours > theirs else "theirs"
    return "ours"


def _held(journals: Journals, side: Blob, default: Blob) -> int:
    position = journals.first_difference(side, default)
    return len(journals.links(side)) if position is None else position


def _base(repo: Repository, incoming: str) -> str | None:
    if history.merge_heads(repo):
        return history.find_merge_base(repo, "HEAD", incoming)
    return repo.find_commit(f"{incoming}^")


def _moves(blobs: dict[int, Blobs], journals: Journals) -> Iterator[tuple[str, str]]:
    for side in (OURS, THEIRS):
        for path in blobs[BASE]:
            if (successor := journals.successor(path, blobs[BASE], blobs[side])) != path:
                yield split(path)[0], split(successor)[0]


def _diverged(blobs: dict[int, Blobs]) -> Iterator[str]:
    for path in blobs[OURS].keys() & blobs[THEIRS].keys():
        if len({version.get(path) for version in blobs.values()}) == 3:
            yield split(path)[0]


def _version(
    repo: Repository, folder: str, tree: Snapshot | None, stages: _Stages, stage: int
) -> CommittedLedger:
    """A side's ledger from its commit, or else from the index's stage, without records."""
    journal = f"{folder}/{names.JOURNAL}"
    if tree and (journal not in stages or stages[journal].get(stage) == tree.entry(journal)):
        return CommittedLedger(tree, folder)
    index = Snapshot.of_index(repo)
    entries = {path: versions.get(stage) for path, versions in stages.items()}
    records = (path for path, _ in index.starting_with(f"{folder}/{names.RECORDS}/"))
    return CommittedLedger(index.altered(None, entries | dict.fromkeys(records)), folder)

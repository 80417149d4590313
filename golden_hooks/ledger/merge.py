"""Resolve the conflict that two branches get when both have appended to a ledger."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import Literal, NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.files import require_inside
from golden_hooks.git import history, merges, staging
from golden_hooks.git.merges import BASE, OURS, THEIRS, Stages
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.git.worktree import is_ignored
from golden_hooks.ledger.audit import full
from golden_hooks.ledger.disk import rebuild
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.lock import locked
from golden_hooks.ledger.format import events, names, parsing
from golden_hooks.ledger.format.faults import Advice, LedgerError, UntrustedLedgerError
from golden_hooks.ledger.format.values import Event
from golden_hooks.ledger.history.committed import CommittedLedger, journal_blobs
from golden_hooks.ledger.history.journals import Blob, Blobs, Journals, leading_journals
from golden_hooks.ledger.reseal import JournalAppender
from golden_hooks.ledger.verify import split

SideName = Literal["ours", "theirs"]
_RESOLVED = (names.JOURNAL, names.CHECKPOINT, names.RECORDS, names.EVIDENCE)


class Conflict(NamedTuple):
    """The versions of one ledger in a merge, rebase or cherry-pick that has stopped."""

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
    """Yield each ledger that both sides changed, even if the conflict was resolved by hand."""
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
        ours, theirs = (
            _shared_events(journals, side.journal, default) for side in conflict.sides.values()
        )
        if ours != theirs:
            return "ours" if ours > theirs else "theirs"
    return "ours"


def _shared_events(journals: Journals, side: Blob, default: Blob) -> int:
    """How many events at the start of `side` the default branch has too."""
    position = journals.first_difference(side, default)
    return len(journals.links(side)) if position is None else position


def _base(repo: Repository, incoming: str) -> str | None:
    if history.merge_heads(repo):
        return history.find_merge_base(repo, "HEAD", incoming)
    return repo.find_commit(f"{incoming}^")


def _moves(blobs: dict[int, Blobs], journals: Journals) -> Iterator[tuple[str, str]]:
    """Yield the old and the new folder of each ledger that one side has moved."""
    for side in (OURS, THEIRS):
        for path in blobs[BASE]:
            if (successor := journals.successor(path, blobs[BASE], blobs[side])) != path:
                yield split(path)[0], split(successor)[0]


def _diverged(blobs: dict[int, Blobs]) -> Iterator[str]:
    for path in blobs[OURS].keys() & blobs[THEIRS].keys():
        if len({version.get(path) for version in blobs.values()}) == 3:
            yield split(path)[0]


def _version(
    repo: Repository, folder: str, tree: Snapshot | None, stages: Stages, stage: int
) -> CommittedLedger:
    """One side's ledger, read from its commit.

    If there is no such commit, as after `git stash pop`, it is read from the conflict's stage in
    the index. That has only the conflicted records, so all records are left out.
    """
    journal = f"{folder}/{names.JOURNAL}"
    if tree and (journal not in stages or stages[journal].get(stage) == tree.entry(journal)):
        return CommittedLedger(tree, folder)
    index = Snapshot.of_index(repo)
    entries = {path: versions.get(stage) for path, versions in stages.items()}
    records = (path for path, _ in index.starting_with(f"{folder}/{names.RECORDS}/"))
    return CommittedLedger(index.altered(None, entries | dict.fromkeys(records)), folder)


class Merged(NamedTuple):
    folder: str
    first: SideName
    kept: int
    """How many events the first side has."""
    added: int
    renumbered: dict[str, str]
    quarantined: list[str]


def merge_ledgers(repo: Repository, onto: SideName | None) -> list[Merged]:
    """Resolve and stage every conflicted ledger. Writes nothing unless all sides pass the audit."""
    journals = Journals(repo)
    found = list(ledger_conflicts(repo, journals))
    if not found:
        raise UsageError(
            "no ledger is in conflict", "run this while a merge or a rebase is stopped at one"
        )
    orders = [
        (conflict, onto or side_on_default_branch(repo, conflict, journals)) for conflict in found
    ]
    for conflict, first in orders:
        _require_trusted(conflict)
        _require_no_rewrite(conflict, first, journals)
    return [_resolve(repo, conflict, first, journals) for conflict, first in orders]


def _other(side: SideName) -> SideName:
    return "theirs" if side == "ours" else "ours"


def _require_trusted(conflict: Conflict) -> None:
    for side, ledger in conflict.sides.items():
        if faults := full.audit(ledger).faults:
            fix = "abort, repair that side in a commit of its own, and start again"
            refusal = f"cannot merge {conflict.folder}, as '{side}' fails its audit"
            raise UntrustedLedgerError(refusal, faults[0]._replace(fix=Advice(fix)))


def _require_no_rewrite(conflict: Conflict, first: SideName, journals: Journals) -> None:
    """Refuse if the second side edited a shared event, as the first side's version is kept."""
    second, base = _other(first), conflict.base.journal
    oldest = journals.first_id(base)
    for side, ledger in conflict.sides.items():
        if not ledger.journal or (oldest and oldest not in journals.contents(ledger.journal)):
            raise LedgerError(
                f"cannot merge {conflict.folder}: '{side}' deleted the ledger or started a new one",
                "keep one side with git checkout or git rm, and approve the loss of the other",
            )
    leading = journals.contents(conflict.sides[first].journal)
    for event_id, content in journals.contents(conflict.sides[second].journal).items():
        differs = event_id in leading and leading[event_id].identity != content.identity
        if differs and not journals.holds(base, event_id, content):
            raise LedgerError(
                f"cannot merge {conflict.folder}: '{second}' rewrote the event on line "
                f"{content.line}, which both sides have",
                f"merge without that rewrite and repeat it afterwards, or use --onto {second}",
            )


def _resolve(repo: Repository, conflict: Conflict, first: SideName, journals: Journals) -> Merged:
    folder = _on_disk(repo, conflict.folder)
    leading, following = conflict.sides[first], conflict.sides[_other(first)]
    appender = JournalAppender(_events(leading))
    kept = appender.head.sequence
    # Keep the checkpoint keys of both sides. If one is `highestIncidentId`, its value is outdated
    # by the renumbering, and the rebuild corrects it.
    fields = {
        **full.stored_checkpoint(following).fields,
        **full.stored_checkpoint(leading).fields,
    }

    def lines() -> Iterator[bytes]:
        with leading.open_journal() as stream:
            yield from (line if line[-1:] == b"\n" else line + b"\n" for line in stream)
        yield from appender.lines(_events(following))

    with locked(folder):
        quarantined = _quarantine_uncommitted_events(folder, conflict, journals)
        repairs = rebuild.replace_journal(folder, lines(), fields)
        left_behind = _left_behind(repo, conflict)
        evidence = _restore_evidence(folder, conflict, left_behind)
        _stage(repo, folder, conflict, evidence)
        _clear_former(repo, conflict, left_behind)
    added, quarantined = appender.head.sequence - kept, quarantined + repairs.quarantined
    return Merged(conflict.folder, first, kept, added, appender.renumbered, quarantined)


def _events(ledger: CommittedLedger) -> Iterator[Event]:
    with ledger.open_journal() as stream:
        yield from (event for _, event in events.readable_events(parsing.lines(stream)))


def _quarantine_uncommitted_events(
    folder: LedgerFolder, conflict: Conflict, journals: Journals
) -> list[str]:
    """Quarantine events recorded since the conflict, which neither side has."""
    sides = [journals.contents(side.journal) for side in conflict.sides.values()]
    with folder.open_journal() as stream:
        uncommitted = b"".join(
            line
            for line in parsing.lines(stream)
            if (skimmed := events.skim(line)) and not any(skimmed[0] in side for side in sides)
        )
    return [folder.quarantine(names.JOURNAL, uncommitted)] if uncommitted else []


def _left_behind(repo: Repository, conflict: Conflict) -> set[str]:
    """The files that the index still has in a moved ledger's previous folder."""
    listed = Snapshot.of_index(repo).starting_with(f"{conflict.former}/") if conflict.former else ()
    return set(filter(is_resolved_here, (split(path)[1] for path, _ in listed)))


def _restore_evidence(folder: LedgerFolder, conflict: Conflict, left_behind: set[str]) -> set[str]:
    """Write the conflicted evidence files, and return their names.

    Either side's version will do: the name is the content's hash, so they differ only in line ends.
    """
    evidence = set(filter(names.is_evidence, left_behind.union(conflict.unmerged)))
    for name in evidence:
        for side in conflict.sides.values():
            if entry := side.entry(name):
                folder.write(name, side.repo.objects.read(entry.oid))
    return evidence


def _clear_former(repo: Repository, conflict: Conflict, left_behind: set[str]) -> None:
    if conflict.former:
        former = _on_disk(repo, conflict.former)
        for name in left_behind:
            former.remove(name)
        staging.stage(repo, (f"{conflict.former}/{name}" for name in left_behind))


def _on_disk(repo: Repository, folder: str) -> LedgerFolder:
    require_inside(repo.absolute(folder), repo.top)
    return LedgerFolder(repo.absolute(posixpath.dirname(folder)))


def _stage(repo: Repository, folder: LedgerFolder, conflict: Conflict, evidence: set[str]) -> None:
    path = conflict.path
    listed = Snapshot.of_index(repo).starting_with(path(f"{names.RECORDS}/"))
    tracked = {name.removeprefix(path("")) for name, _ in listed}
    records = set(filter(names.is_record, tracked))
    resolved = {names.JOURNAL, names.CHECKPOINT, *evidence}
    # One side may have stopped committing records.
    on_both_sides = all(side.has_records for side in conflict.sides.values())
    if records and (on_both_sides or not is_ignored(repo, path(names.record("new")))):
        resolved |= {*records, *full.stored_records(folder)}
    elif records:
        staging.stage(repo, (), deleted=map(path, records))
    staging.stage(repo, map(path, resolved))

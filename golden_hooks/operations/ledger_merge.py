"""Resolve the conflict that two branches get when both have appended to a ledger."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from golden_hooks.errors import UsageError
from golden_hooks.files import require_inside
from golden_hooks.git import conflicts, staging
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.git.workspace import is_ignored
from golden_hooks.ledger import audit, events, names, parsing, upkeep
from golden_hooks.ledger.committed import CommittedLedger
from golden_hooks.ledger.faults import LedgerError, UntrustedLedgerError
from golden_hooks.ledger.folder import LedgerFolder
from golden_hooks.ledger.journals import Journals
from golden_hooks.ledger.lock import locked
from golden_hooks.ledger.merging import Sequel
from golden_hooks.ledger.values import Event
from golden_hooks.operations.ledger_sides import (
    Conflict,
    Side,
    ledger_conflicts,
    side_on_default_branch,
)


class Merged(NamedTuple):
    folder: str
    first: Side
    kept: int
    """How many events the first side has."""
    added: int
    renumbered: dict[str, str]
    quarantined: list[str]


def merge_ledgers(repo: Repository, onto: Side | None) -> list[Merged]:
    """Resolve and stage every conflicted ledger. Nothing is written unless all sides are sound."""
    journals = Journals(repo)
    found = list(ledger_conflicts(repo))
    if not found:
        raise UsageError(
            "no ledger is in conflict", "run this while a merge or a rebase is stopped at one"
        )
    orders = [(it, onto or side_on_default_branch(repo, it, journals)) for it in found]
    for conflict, first in orders:
        _require_sound(conflict)
        _require_no_rewrite(conflict, first, journals)
    return [_resolve(repo, conflict, first, journals) for conflict, first in orders]


def _other(side: Side) -> Side:
    return "theirs" if side == "ours" else "ours"


def _require_sound(conflict: Conflict) -> None:
    for side, ledger in conflict.sides.items():
        if faults := audit.audit(ledger).faults:
            fix = "abort, repair that side in a commit of its own, and start again"
            refusal = f"cannot merge {conflict.folder}, as '{side}' fails its audit"
            raise UntrustedLedgerError(refusal, faults[0]._replace(fix=fix))


def _require_no_rewrite(conflict: Conflict, first: Side, journals: Journals) -> None:
    """The first side's version of a shared event stands, so it must not undo the other's edit."""
    second, base = _other(first), conflict.base.journal
    oldest = [link.event_id for link in journals.links(base)[:1]]
    for side, ledger in conflict.sides.items():
        if not ledger.journal or not journals.contents(ledger.journal).keys() >= set(oldest):
            raise LedgerError(
                f"cannot merge {conflict.folder}: '{side}' deleted the ledger or began it anew",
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


def _resolve(repo: Repository, conflict: Conflict, first: Side, journals: Journals) -> Merged:
    require_inside(repo.absolute(conflict.folder), repo.top)
    folder = LedgerFolder(repo.absolute(posixpath.dirname(conflict.folder)))
    leading, following = conflict.sides[first], conflict.sides[_other(first)]
    sequel = Sequel(_events(leading))
    kept = sequel.head.sequence
    # The other side's `highestIncidentId` is outdated by renumbering, but must stay a key.
    fields = {
        **audit.stored_checkpoint(following).fields,
        **audit.stored_checkpoint(leading).fields,
    }

    def lines() -> Iterator[bytes]:
        with leading.open_journal() as stream:
            yield from (line if line[-1:] == b"\n" else line + b"\n" for line in stream)
        yield from sequel.lines(_events(following))

    with locked(folder):
        quarantined = _save_strays(folder, conflict, journals)
        repairs = upkeep.replace_journal(folder, lines(), fields)
        _restore_evidence(folder, conflict)
        _stage(repo, folder, conflict)
    added, quarantined = sequel.head.sequence - kept, quarantined + repairs.quarantined
    return Merged(conflict.folder, first, kept, added, sequel.renumbered, quarantined)


def _events(ledger: CommittedLedger) -> Iterator[Event]:
    with ledger.open_journal() as stream:
        yield from (event for _, event in events.readable_events(parsing.lines(stream)))


def _save_strays(folder: LedgerFolder, conflict: Conflict, journals: Journals) -> list[str]:
    """Events recorded since the conflict belong to neither side, and must not just vanish."""
    sides = [journals.contents(side.journal) for side in conflict.sides.values()]
    with folder.open_journal() as stream:
        strays = b"".join(
            line
            for line in parsing.lines(stream)
            if (skimmed := events.skim(line)) and not any(skimmed[0] in side for side in sides)
        )
    return [folder.quarantine(names.JOURNAL, strays)] if strays else []


def _restore_evidence(folder: LedgerFolder, conflict: Conflict) -> None:
    """Evidence of one name differs at most in its line ends."""
    for name in filter(names.is_evidence, conflict.unmerged):
        for side in conflict.sides.values():
            if entry := side.entry(name):
                folder.write(name, side.repo.objects.read(entry.oid))


def _stage(repo: Repository, folder: LedgerFolder, conflict: Conflict) -> None:
    path = conflict.base.path
    listed = Snapshot.of_index(repo).starting_with(path(f"{names.RECORDS}/"))
    tracked = {name.removeprefix(path("")) for name, _ in listed}
    records = set(filter(names.is_record, tracked))
    resolved = {names.JOURNAL, names.CHECKPOINT, *filter(names.is_evidence, conflict.unmerged)}
    # One side may have stopped committing records.
    on_both_sides = all(side.has_records for side in conflict.sides.values())
    if records and (on_both_sides or not is_ignored(repo, path(names.record("new")))):
        resolved |= {*records, *audit.stored_records(folder)}
    elif records:
        conflicts.untrack(repo, map(path, records))
    staging.stage(repo, map(path, resolved))

"""Redact the credentials in a ledger on disk, and seal it again."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from typing import NamedTuple

from golden_hooks.errors import GitError
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.ledger.audit import full
from golden_hooks.ledger.disk import rebuild
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.lock import locked
from golden_hooks.ledger.format import events, names, parsing
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.faults import UntrustedLedgerError
from golden_hooks.ledger.format.values import Event, utf8
from golden_hooks.ledger.history.committed import journal_blob
from golden_hooks.ledger.history.journals import Journals
from golden_hooks.ledger.scrubbing import Scrubber, resealed

_REFUSAL = "cannot scrub"


class Scrub(NamedTuple):
    events: dict[int, Event]
    """The redacted events, not yet sealed, by line."""
    files: dict[str, str]
    """The redacted text of evidence and quarantined files, by name."""


def plan_scrub(folder: LedgerFolder) -> Scrub:
    """What a scrub would change. Sealing a damaged ledger would hide the damage, so that fails."""
    folder.require_existing()
    scrubber = Scrubber()
    verdict = full.audit(folder, scrubber.learn_from)
    if faults := [fault for fault in verdict.faults if not names.is_record(fault.file)]:
        raise UntrustedLedgerError(_REFUSAL, faults[0])
    for _, content in _outputs(folder):
        scrubber.learn(content)
    files = {
        name: clean
        for name, content in _outputs(folder)
        if (clean := scrubber.clean_text(content)) != content
    }
    renamed = {name: sha(clean) for name, clean in files.items() if names.is_evidence(name)}
    with folder.open_journal() as stream:
        changed = {
            line: redacted
            for line, event in events.readable_events(parsing.lines(stream))
            if (redacted := scrubber.clean_event(event, renamed)) is not event
        }
    return Scrub(changed, files)


def scrub_ledger(folder: LedgerFolder) -> Scrub:
    """Ids and timestamps stay. Old evidence goes last, so that a second try finishes the work."""
    folder.require_existing()
    with locked(folder):
        scrub = plan_scrub(folder)
        for name, clean in scrub.files.items():
            target = names.evidence(sha(clean)) if names.is_evidence(name) else name
            folder.write(target, utf8(clean))
        # An index may quote what is being redacted, and so may a file that a kill left behind.
        shutil.rmtree(folder.path(names.CACHE), ignore_errors=True)
        for name in folder.listing(names.TMP) + folder.listing(names.RECORDS):
            if name.endswith(".tmp"):
                folder.remove(name)
        if scrub.events:
            fields = full.stored_checkpoint(folder).fields
            rebuild.replace_journal(folder, _scrubbed_lines(folder, scrub), fields)
        else:
            rebuild.rebuild(folder, _REFUSAL)
        for name in filter(names.is_evidence, scrub.files):
            folder.remove(name)
    return scrub


def rewrites_committed_events(folder: LedgerFolder, scrub: Scrub) -> bool:
    """Whether HEAD holds one of the redacted events, so that the commit will need a marker."""
    try:
        with Repository.discover(folder.root) as repo:
            path = repo.relative(folder.path(names.JOURNAL))
            blob = repo.head and journal_blob(Snapshot.of_commit(repo, repo.head), path)
            committed = {link.event_id for link in Journals(repo).links(blob)}
    except GitError:
        return False
    return any(event["eventId"] in committed for event in scrub.events.values())


def _scrubbed_lines(folder: LedgerFolder, scrub: Scrub) -> Iterator[bytes]:
    with folder.open_journal() as stream:
        yield from resealed(parsing.lines(stream), scrub.events)


def _outputs(folder: LedgerFolder) -> Iterator[tuple[str, str]]:
    for name in folder.listing(names.EVIDENCE) + folder.listing(names.QUARANTINE):
        if isinstance(data := folder.read(name, parsing.SIZE_LIMIT), bytes):
            yield name, data.decode("utf-8-sig", "replace").replace("\r\n", "\n")

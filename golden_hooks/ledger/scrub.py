"""Redact the credentials in a ledger on disk, and seal it again."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from golden_hooks.common.errors import GitError
from golden_hooks.common.text import file_text
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.ledger.audit import full
from golden_hooks.ledger.disk import rebuild
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.lock import locked
from golden_hooks.ledger.format import events, names, parsing
from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.faults import UntrustedLedgerError
from golden_hooks.ledger.format.values import Event, utf8
from golden_hooks.ledger.history.committed import journal_blob
from golden_hooks.ledger.history.journals import Journals
from golden_hooks.secrets.detection import all_text, credentials_in, find_secrets
from golden_hooks.secrets.redaction import Redactor

# The values that are redacted everywhere. Shorter or plainer ones could be ordinary words.
_DISTINCTIVE = re.compile(r"(?=.*\d).{8,256}|.{16,256}")
_REFUSAL = "cannot scrub"


class Scrub(NamedTuple):
    events: dict[int, Event]
    """The redacted events, not yet sealed, by line."""
    files: dict[str, str]
    """The redacted text of evidence and quarantined files, by name."""


def plan_scrub(folder: LedgerFolder) -> Scrub:
    """Work out what a scrub would change.

    A damaged ledger is refused, because sealing it again would hide the damage.
    """
    folder.require_existing()
    scrubber = _Scrubber()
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
    """Redact the ledger, keeping each event's id and timestamp.

    The old evidence files are removed last, so that an interrupted scrub can be run again.
    """
    folder.require_existing()
    with locked(folder):
        scrub = plan_scrub(folder)
        for name, clean in scrub.files.items():
            target = names.evidence(sha(clean)) if names.is_evidence(name) else name
            folder.write(target, utf8(clean))
        # The index, and temporary files left by a killed process, may hold the credentials too.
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
        yield from _resealed(parsing.lines(stream), scrub.events)


def _outputs(folder: LedgerFolder) -> Iterator[tuple[str, str]]:
    for name in folder.listing(names.EVIDENCE) + folder.listing(names.QUARANTINE):
        if isinstance(data := folder.read(name, parsing.SIZE_LIMIT), bytes):
            yield name, file_text(data, "replace").replace("\r\n", "\n")


class _Scrubber:
    """Redacts in two passes: `learn` every credential, then `clean` each place that has one.

    A credential that is recognised in one place is thus also removed where it stands without a
    name.
    """

    def __init__(self) -> None:
        self._values: set[str] = set()

    def learn(self, content: str) -> None:
        self._values.update(filter(_DISTINCTIVE.fullmatch, credentials_in(content)))

    def learn_from(self, _line: int, event: Event) -> None:
        self.learn(all_text(event["payload"]))

    def clean_text(self, content: str) -> str:
        return self._redactor.text(content) if self._holds_credential(content) else content

    def clean_event(self, event: Event, renamed: Mapping[str, str]) -> Event:
        """Redact an event. `renamed` maps each redacted evidence file's name to its new hash."""
        payload = original = event["payload"]
        if self._holds_credential(all_text(payload)):
            payload = self._redactor.value(_with_args_redacted(payload))
        if isinstance(payload, dict):
            payload = payload | _new_hashes(original, payload, renamed)
        return event if payload == original else event | {"payload": payload}

    def _holds_credential(self, content: str) -> bool:
        return bool(find_secrets(content)) or any(value in content for value in self._values)

    @cached_property
    def _redactor(self) -> Redactor:
        return Redactor.of_values(self._values)


def _with_args_redacted(payload: Any) -> Any:
    """Redact from `args` the passwords that are recognisable only in `fullCommand`."""
    match payload:
        case {"fullCommand": str(line), "args": list(words)}:
            known = Redactor.of_values(credentials_in(line))
            words = [known.known_only(word) if isinstance(word, str) else word for word in words]
            return payload | {"args": words}
    return payload


def _resealed(lines: Iterable[bytes], replacements: Mapping[int, Event]) -> Iterator[bytes]:
    """Replace the events on the given lines, and seal the journal again from the first of them."""
    head, first = Head(), min(replacements)
    for number, line in enumerate(lines, 1):
        decoded = events.decode(line)
        if number < first:
            head = Head.of(decoded[0]) if decoded else head
            yield line
        elif decoded:
            event = events.reseal(head, replacements.get(number, decoded[0]))
            head = Head.of(event)
            yield events.encode(event)


def _new_hashes(
    original: dict[str, Any], payload: dict[str, Any], renamed: Mapping[str, str]
) -> dict[str, str]:
    hashes = {}
    if digest := renamed.get(names.evidence(str(original.get("evidenceHash")))):
        hashes["evidenceHash"] = digest
    if digest := renamed.get(str(original.get("evidenceRef"))):
        hashes["evidenceRef"] = names.evidence(digest)
    output = payload.get("output")
    if isinstance(output, str) and output != original.get("output") and "outputHash" in payload:
        hashes["outputHash"] = sha(output)
    return hashes

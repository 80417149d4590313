"""Check a ledger and the machine that it is on, and repair the ledger's derived files."""

from __future__ import annotations

import contextlib
import os
import platform
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.files import is_inside, write_atomically
from golden_hooks.common.text import counted
from golden_hooks.ledger.audit.full import Audit, stored_evidence
from golden_hooks.ledger.disk import lock, rebuild
from golden_hooks.ledger.disk.folder import LedgerFolder, audit_folder
from golden_hooks.ledger.format import names, parsing, replay
from golden_hooks.ledger.format.faults import Advice, Fault
from golden_hooks.ledger.format.values import Event
from golden_hooks.rewind import index
from golden_hooks.secrets.detection import leaked_kind, leaks_by_line
from golden_hooks.secrets.redaction import redact

_REPAIR = "run: rewind doctor --repair"
_SYNTAX = ("MALFORMED_RECORD", "SCHEMA_VIOLATION", "CANONICALIZATION_FAILURE")
_SEQUENCE = ("SEQUENCE_GAP", "DUPLICATE_EVENT_ID")
_LITTLE_ROOM = 64 * 1024 * 1024


class Diagnosis(NamedTuple):
    name: str
    status: Literal["PASS", "WARN", "FAIL"]
    message: str
    fix: str = ""


class _JournalFacts:
    """Extra facts collected while the audit reads the journal, which it may do more than once."""

    def __init__(self) -> None:
        self.incidents: set[str] = set()
        self.leaks: set[int] = set()

    def observe(self, line: int, event: Event) -> None:
        if event["type"] in replay.OPENING_TYPES:
            self.incidents.add(event["incidentId"])
        if leaked_kind(event["payload"]):
            self.leaks.add(line)


def examine(folder: LedgerFolder) -> list[Diagnosis]:
    """Run every check, without changing or creating a ledger."""
    facts = _JournalFacts()
    verdict = audit_folder(folder, facts.observe)
    counts = (
        counted(verdict.events, "event"),
        counted(len(facts.incidents), "incident"),
        counted(verdict.evidence, "evidence file"),
    )
    return [
        _storage(folder),
        _lock(folder),
        _configuration(folder),
        _runtime(),
        *_audit_checks(verdict),
        _temporary_files(folder),
        _redaction(folder, sorted(facts.leaks)),
        _write_probe(folder),
        _disk_use(folder),
        Diagnosis("counts", "PASS", ", ".join(counts)),
        _quarantine(folder),
    ]


def _storage(folder: LedgerFolder) -> Diagnosis:
    if not os.path.lexists(folder.location):
        return Diagnosis("storage", "PASS", f"no ledger yet at {folder.location}")
    for name in ("", names.RECORDS, names.EVIDENCE, names.TMP, names.QUARANTINE, names.CACHE):
        path = os.path.normpath(os.path.join(folder.location, name))
        if os.path.lexists(path) and not os.path.isdir(path):
            return Diagnosis("storage", "FAIL", f"{path} is not a folder", "move it away")
    return Diagnosis("storage", "PASS", folder.location)


def _lock(folder: LedgerFolder) -> Diagnosis:
    if not folder.has(names.LOCK):
        return Diagnosis("lock", "PASS", "free")
    by_hand = f"if nothing is writing, delete {folder.path(names.LOCK)}"
    if (holder := lock.holder(folder)) is None:
        return Diagnosis("lock", "FAIL", "it names no owner", by_hand)
    held = f"held for {holder.age:.0f} s by process {holder.pid} on {holder.hostname}"
    if holder.is_dead:
        wait = f"it expires after {lock.STALE_AGE:.0f} s"
        return Diagnosis(
            "lock", "WARN", f"{held}, which has ended", _REPAIR if holder.is_stale else wait
        )
    return Diagnosis("lock", "WARN", held, by_hand)


def _configuration(folder: LedgerFolder) -> Diagnosis:
    named = os.environ.get("REWIND_ROOT")
    if named and os.path.realpath(named) != os.path.realpath(folder.root):
        cause = f"REWIND_ROOT names {named}, so without --root another ledger is used"
        return Diagnosis("configuration", "WARN", cause, "unset REWIND_ROOT")
    where = "" if is_inside(".", folder.root) else ", which does not hold the current folder"
    return Diagnosis("configuration", "PASS", f"the project is {folder.root}{where}")


def _runtime() -> Diagnosis:
    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    if not shutil.which("git"):
        return Diagnosis(
            "runtime", "WARN", "git is not on PATH: no commit is recorded", "install git"
        )
    return Diagnosis("runtime", "PASS", versions)


def _audit_checks(verdict: Audit) -> Iterator[Diagnosis]:
    journal, records = verdict.faults_in(names.JOURNAL), verdict.faults_in(names.RECORDS)
    syntax = [fault for fault in journal if fault.kind in _SYNTAX]
    sequence = [fault for fault in journal if fault.kind in _SEQUENCE]
    others = [fault for fault in verdict.faults if fault not in (*syntax, *sequence, *records)]
    yield _from_faults("syntax", syntax, "every line is an event")
    yield _from_faults("sequence", sequence, "no gap and no repeat")
    if verdict.lagging and not others:
        yield Diagnosis("integrity", "WARN", verdict.lag, _REPAIR)
    else:
        yield _from_faults(
            "integrity", others or journal, "hashes, chain, checkpoint and evidence agree"
        )
    if not _is_replayable(verdict):
        yield Diagnosis("record consistency", "WARN", "not checked", "mend the journal first")
        yield Diagnosis("replayability", "FAIL", "the journal cannot be relied on", "see above")
        return
    compared = f"{counted(verdict.records, 'record')} compared with the journal"
    yield _from_faults(
        "record consistency", [fault._replace(fix=Advice(_REPAIR)) for fault in records], compared
    )
    yield Diagnosis("replayability", "PASS", f"{counted(verdict.events, 'event')} replayed")


def _is_replayable(verdict: Audit) -> bool:
    return verdict.chain_intact and not verdict.faults_in(names.CHECKPOINT)


def _from_faults(name: str, faults: Sequence[Fault], otherwise: str) -> Diagnosis:
    if not faults:
        return Diagnosis(name, "PASS", otherwise)
    first, more = faults[0], f" (and {len(faults) - 1} more)" if faults[1:] else ""
    return Diagnosis(name, "FAIL", f"{first.place}: {first.message}{more}", first.hint())


def _leftovers(folder: LedgerFolder) -> list[str]:
    """Temporary files too old to belong to a write in progress."""
    places = (names.TMP, names.RECORDS, names.EVIDENCE, names.QUARANTINE, ".")
    listed = (name.removeprefix("./") for place in places for name in folder.listing(place))
    found = []
    for name in (name for name in listed if name.endswith(".tmp")):
        with contextlib.suppress(FileNotFoundError):
            path = folder.path(name)
            if time.time() - os.lstat(path).st_mtime > lock.STALE_AGE and not os.path.isdir(path):
                found.append(name)
    return found


def _temporary_files(folder: LedgerFolder) -> Diagnosis:
    if found := _leftovers(folder):
        return Diagnosis(
            "temporary files", "WARN", f"{counted(len(found), 'file')} left over", _REPAIR
        )
    return Diagnosis("temporary files", "PASS", "none left over")


def _redaction(folder: LedgerFolder, lines: Sequence[int]) -> Diagnosis:
    sample = "gh" + "p_" + os.urandom(18).hex()
    if sample in redact(f"token {sample}"):
        return Diagnosis(
            "redaction", "FAIL", "a test token was not redacted", "reinstall golden-hooks"
        )
    places = [f"{names.JOURNAL}:{line}" for line in lines]
    for name in stored_evidence(folder):
        data = folder.read(name, parsing.SIZE_LIMIT)
        if isinstance(data, bytes) and any(leaks_by_line(data)):
            places.append(name)
    if places:
        cause = f"a credential is stored in {counted(len(places), 'place')}, first in {places[0]}"
        return Diagnosis("redaction", "FAIL", cause, "revoke it, and run: rewind scrub")
    return Diagnosis("redaction", "PASS", "it works, and no credential is stored")


def _write_probe(folder: LedgerFolder) -> Diagnosis:
    place = folder.location if os.path.isdir(folder.location) else folder.root
    path = os.path.join(place, f".probe-{os.urandom(4).hex()}.tmp")
    try:
        write_atomically(path, b"probe")
        os.unlink(path)
    except GoldenHooksError as error:
        return Diagnosis("write probe", "FAIL", error.cause, error.fix)
    return Diagnosis("write probe", "PASS", "a file was written, synced and removed")


def _disk_use(folder: LedgerFolder) -> Diagnosis:
    used = 0
    for place, _, files in os.walk(folder.location):
        for name in files:
            with contextlib.suppress(FileNotFoundError):
                used += os.lstat(os.path.join(place, name)).st_size
    free = shutil.disk_usage(folder.root).free
    message = f"{used / 2**20:,.1f} MiB used, {free >> 20:,} MiB free"
    if free < _LITTLE_ROOM:
        return Diagnosis("disk use", "WARN", message, "make room on the disk")
    return Diagnosis("disk use", "PASS", message)


def _quarantine(folder: LedgerFolder) -> Diagnosis:
    if kept := folder.listing(names.QUARANTINE):
        fix = f"look through {folder.path(names.QUARANTINE)}, then empty it"
        return Diagnosis("quarantine", "WARN", f"{counted(len(kept), 'file')} set aside", fix)
    return Diagnosis("quarantine", "PASS", "empty")


def repair(folder: LedgerFolder, *, dry_run: bool) -> list[str]:
    """Repair the ledger, and return the steps taken, or planned in a dry run.

    The journal and the evidence are never changed.
    """
    holder, verdict, files = lock.holder(folder), audit_folder(folder), _leftovers(folder)
    steps = ["remove the lock of a process that has ended"] if holder and holder.is_stale else []
    if files:
        steps.append(f"remove {counted(len(files), 'temporary file')}")
    # A checkpoint that is missing or contradicts the journal is left alone, because it may be the
    # only sign that events were lost.
    derive = _is_replayable(verdict) and bool(verdict.lagging or verdict.faults_in(names.RECORDS))
    if derive:
        steps.append("derive the records, the checkpoint and the index from the journal")
    if steps and not dry_run:
        with lock.locked(folder):  # Acquiring the lock removes a stale one.
            for name in files:
                folder.remove(name)
            if derive:
                folder.remove(index.FILE)
                rebuild.rebuild(folder, "cannot repair")
    return steps

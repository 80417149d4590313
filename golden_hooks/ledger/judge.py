"""Audit the ledgers that a change touches, and report faults, rewrites and credentials."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.environment import program
from golden_hooks.common.text import shell_word
from golden_hooks.findings import Finding, JournalPart, Report
from golden_hooks.git.change import Change
from golden_hooks.ledger.audit.appended import audit_append
from golden_hooks.ledger.audit.full import Audit, EventObserver, audit
from golden_hooks.ledger.format import names, parsing
from golden_hooks.ledger.format.faults import REBUILD, Advice, Fault
from golden_hooks.ledger.format.values import Event
from golden_hooks.ledger.history.append_only import AppendOnlyCheck
from golden_hooks.ledger.history.committed import CommittedLedger
from golden_hooks.ledger.history.journals import Journals
from golden_hooks.secrets.detection import leaked_kind, leaks_by_line

_KEEP = Advice("A journal may only grow. Restore it, and record a correction as a new event.")
_KEEP_BOTH = Advice("To keep the events of both sides, merge again and resolve with:", "merge")
_SCRUB = Advice("Revoke the credential. To redact the ledger and seal it again, run:", "scrub")
_OUTPUT_FOLDERS = (f"{names.EVIDENCE}/", f"{names.QUARANTINE}/")


def judge_ledgers(
    change: Change, touched: Mapping[str, Collection[str]], *, everything: bool
) -> Report:
    """Check each ledger folder in `touched`, which maps it to the names changed inside it."""
    journals = Journals(change.repo)
    append_only = AppendOnlyCheck(change, journals)
    checks = [
        _LedgerCheck(
            CommittedLedger(change.after, folder),
            touched[folder],
            append_only,
            journals,
            everything,
        )
        for folder in sorted(touched)
    ]
    findings = [finding for check in checks for finding in check.findings()]
    broken = {check.journal_path: check.first_broken_line for check in checks}
    for rewrite in append_only.rewrites(
        {check.journal_path for check in checks if check.append_audit}
    ):
        # An edit that breaks the chain is already reported as a fault; do not report it twice.
        if not (line := broken.get(rewrite.path)) or line > (rewrite.line or 0):
            hint = _KEEP_BOTH if rewrite.journal.lost_from else _KEEP
            findings.append(
                rewrite._replace(hint=_with_command(hint, posixpath.dirname(rewrite.path)))
            )
    failed = [finding.path for finding in findings if finding.severity == "error"]
    passed = tuple(
        check.journal_path
        for check in checks
        if check.ledger.journal
        and not any(path.startswith(check.ledger.path("")) for path in failed)
    )
    checked = {"ledger_events": sum(check.audit.events for check in checks)}
    decisions = tuple(found for check in checks for found in check.new_decisions())
    return Report(tuple(findings), checked, (), passed, decisions=decisions)


class _LedgerCheck:
    """Checks one ledger, as it is after the change."""

    def __init__(
        self,
        ledger: CommittedLedger,
        touched: Collection[str],
        append_only: AppendOnlyCheck,
        journals: Journals,
        everything: bool,
    ) -> None:
        self.ledger = ledger
        self.journal_path = ledger.path(names.JOURNAL)
        self._touched = touched
        earlier = [
            CommittedLedger(parent, posixpath.dirname(path))
            for parent, path in append_only.origins(self.journal_path)
        ]
        self._secrets = _SecretScan(ledger, earlier, journals)
        before = CommittedLedger(append_only.parents[0], ledger.folder)
        self._decisions: dict[int, Event] = {}
        self._everything = everything
        scan = self._also_noting_decisions(self._secrets.scan)
        self.append_audit = audit_append(before, ledger, touched, scan) if touched else None

    @cached_property
    def audit(self) -> Audit:
        if self.append_audit is None:
            return audit(self.ledger, self._also_noting_decisions(self._secrets.scan_if_new))
        return audit(self.ledger) if self._everything else self.append_audit

    @property
    def first_broken_line(self) -> int | None:
        return next((fault.line for fault in self.audit.faults if fault.line), None)

    def findings(self) -> Iterator[Finding]:
        path, folder = self.ledger.path, self.ledger.folder
        yield from map(self._broken, self.audit.faults)
        if self.audit.lagging:
            message, hint = self.audit.lag, _with_command(REBUILD, folder)
            yield Finding.of("ledger-lagging", path(names.CHECKPOINT), message, hint=hint)
        scrub = None
        for name, line, kind, event in self._secrets.leaks(self._touched):
            scrub = scrub or _with_command(_SCRUB, folder)
            message = f"a new {'event' if name == names.JOURNAL else 'evidence file'} holds {kind}"
            yield Finding.of(
                "ledger-secret",
                path(name),
                message,
                line=line,
                hint=scrub,
                journal=JournalPart(event=event or None),
            )

    def new_decisions(self) -> Iterator[tuple[int, object]]:
        """Yield the line and payload of each gate decision that the change adds.

        Only the ledger at the top of the repository counts, as the gate writes to no other, and
        only if it passes its audit.
        """
        if self.ledger.folder == layout.LEDGER and self._touched and not self.audit.faults:
            for line, event in self._decisions.items():
                if not self._secrets.was_only_renumbered(event["eventId"]):
                    yield line, event["payload"]

    def _also_noting_decisions(self, scan: EventObserver) -> EventObserver:
        def observe(line: int, event: Event) -> None:
            scan(line, event)
            if event["type"] == layout.DECISION_EVENT:
                self._decisions[line] = event

        return observe

    def _broken(self, fault: Fault) -> Finding:
        path, hint = self.ledger.path(fault.file), _with_command(fault.fix, self.ledger.folder)
        details = {"error_type": fault.kind}
        return Finding.of(
            "ledger-broken", path, fault.message, line=fault.line, hint=hint, details=details
        )


def _with_command(advice: Advice, folder: str) -> str:
    """The advice as a sentence, with a command that works from the top of the repository."""
    home = posixpath.dirname(folder)
    root = f" --root {shell_word(f'./{home}')}" if home else ""
    hint = advice.sentence(f"{program()} rewind{root}")
    if advice.command == "rebuild":
        # Often the files on disk are right already, and `git commit -a` left out a new one.
        hint += f" && git add --all -- {shell_word(folder)}"
    return hint[0].upper() + hint[1:]


class _Leak(NamedTuple):
    file: str
    line: int
    kind: str
    event: str | None = None
    """A digest of the event that stays the same when a merge renumbers it."""


class _SecretScan:
    """Finds credentials in new events and evidence, skipping what an `earlier` ledger has."""

    def __init__(
        self, ledger: CommittedLedger, earlier: Sequence[CommittedLedger], journals: Journals
    ) -> None:
        self._ledger = ledger
        self._earlier = earlier
        self._journals = journals
        self._suspects: dict[int, tuple[str, str]] = {}

    def scan(self, line: int, event: Event) -> None:
        if kind := leaked_kind(event["payload"]):
            self._suspects[line] = (event["eventId"], kind)

    def scan_if_new(self, line: int, event: Event) -> None:
        if self._journal_is_new and event["chainHash"] not in self._committed:
            self.scan(line, event)

    def leaks(self, touched: Iterable[str]) -> Iterator[_Leak]:
        for line, (event_id, kind) in sorted(self._suspects.items()):
            if not self.was_only_renumbered(event_id):
                content = self._journals.contents(self._ledger.journal).get(event_id)
                yield _Leak(names.JOURNAL, line, kind, content and content.identity)
        outputs = sorted(filter(self._is_new_output, touched))
        contents = self._ledger.contents(outputs, parsing.SIZE_LIMIT)
        for name, data in zip(outputs, contents, strict=True):
            if isinstance(data, bytes):
                yield from (_Leak(name, line, kind) for line, kind in leaks_by_line(data))

    @cached_property
    def _journal_is_new(self) -> bool:
        return all(old.journal != self._ledger.journal for old in self._earlier)

    @cached_property
    def _committed(self) -> set[str]:
        links = self._journals.links
        return {link.chain_hash for old in self._earlier for link in links(old.journal)}

    @cached_property
    def _committed_ids(self) -> set[str]:
        links = self._journals.links
        return {link.event_id for old in self._earlier for link in links(old.journal)}

    def was_only_renumbered(self, event_id: str) -> bool:
        """Whether an earlier ledger has this same event, so that a merge only moved it."""
        if event_id not in self._committed_ids:
            return False
        content = self._journals.contents(self._ledger.journal)[event_id]
        return any(self._journals.holds(old.journal, event_id, content) for old in self._earlier)

    def _is_new_output(self, name: str) -> bool:
        entry = self._ledger.entry(name) if name.startswith(_OUTPUT_FOLDERS) else None
        return entry is not None and all(old.entry(name) != entry for old in self._earlier)

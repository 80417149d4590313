"""Check each event's own hash, and the chain of hashes between events.

After a damaged line, checking resumes from the next valid event, so that one cause is reported as
one fault.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from golden_hooks.git import lfs
from golden_hooks.git.conflict_markers import opens_conflict
from golden_hooks.ledger.format import events, names, parsing
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.faults import FAULT_LIMIT, MERGE, RESTORE, Advice, Fault, were
from golden_hooks.ledger.format.parsing import UnreadableError
from golden_hooks.ledger.format.replay import OPENING_TYPES
from golden_hooks.ledger.format.values import Event


class Chain:
    """Checks a journal's lines in order, from its start or from a head that is already trusted."""

    def __init__(self, head: Head | None = None, line: int = 0, seen: Iterable[str] = ()) -> None:
        self.head = head or Head()
        self.line = line
        self.examined = 0
        self.valid = 0
        self.faults: list[Fault] = []
        self._seen = set(seen)
        self._after_damage = False
        self._gaps: list[tuple[range, int]] = []

    def walk(self, lines: Iterable[bytes]) -> Iterator[tuple[Event, bytes]]:
        """Check every line, collect `faults`, and yield each readable event with its line."""
        for line in lines:
            self.line += 1
            try:
                decoded = events.decode(line)
            except UnreadableError as error:
                if not self._report_unreadable(line, error):
                    return
            else:
                if decoded:
                    self._judge(*decoded)
                    yield decoded[0], line
            if len(self.faults) >= FAULT_LIMIT:
                return

    def _report_unreadable(self, line: bytes, error: UnreadableError) -> bool:
        """Record the fault, and return whether the following lines are worth checking."""
        message, fix = f"line {self.line} {error}", RESTORE
        is_conflict, is_pointer = opens_conflict(line), lfs.is_pointer(line)
        if is_conflict:
            message, fix = "the journal holds an unresolved merge conflict", MERGE
        elif is_pointer:
            message = "the journal is a Git LFS pointer"
            fix = Advice("keep the journal out of Git LFS")
        elif is_torn(line):
            message = f"line {self.line} is torn: a write was cut short"
            fix = Advice("to move the torn line to quarantine, run:", "rebuild")
        is_event = error.kind != "MALFORMED_RECORD"
        sequence = self.head.sequence + 1 if is_event else None
        self.examined += is_event
        where = (self.line, sequence, error.incident)
        self.faults.append(Fault(error.kind, names.JOURNAL, message, fix, *where))
        self._after_damage = True
        return len(line) <= parsing.SIZE_LIMIT and not (is_conflict or is_pointer)

    def _judge(self, event: Event, true_hash: str) -> None:
        self.examined += 1
        known = len(self.faults)
        if true_hash != event["eventHash"]:
            self._edited(event, "EVENT_HASH_MISMATCH", "its content no longer matches its hash")
        elif events.chain_hash(event["prevHash"], true_hash) != event["chainHash"]:
            if self._after_damage or event["prevHash"] == self.head.chain_hash:
                self._edited(event, "CHAIN_HASH_MISMATCH", "its chainHash is wrong")
            else:
                self._edited(event, "CHAIN_BREAK", "its prevHash is wrong")
        else:
            self._link(event)
            self._after_damage = False
        self._seen.add(event["eventId"])
        self.valid += len(self.faults) == known

    def _edited(self, event: Event, kind: str, how: str) -> None:
        number = event["sequence"] if self._after_damage else self.head.sequence + 1
        kind = kind if number == event["sequence"] else "SEQUENCE_GAP"
        self._report(kind, event, f"event {number} was edited: {how}")
        self.head = Head(number, event["eventId"], event["chainHash"])
        self._after_damage = True

    def _link(self, event: Event) -> None:
        number, expected = event["sequence"], self.head.sequence + 1
        if number != expected and not self._after_damage:
            self._misplaced(event, number, expected)
            return
        if event["prevHash"] != self.head.chain_hash and not self._after_damage:
            cause = f"event {number} does not follow event {number - 1}: one of them was replaced"
            self._report("CHAIN_BREAK", event, cause if number > 1 else "event 1 was replaced")
        elif event["eventId"] in self._seen:
            self._report("DUPLICATE_EVENT_ID", event, f"event {number} has an earlier event's id")
        elif event["type"] in OPENING_TYPES and not names.can_name_file(event["incidentId"]):
            self._report("SCHEMA_VIOLATION", event, f"event {number} has an unusable incident id")
        self.head = Head(number, event["eventId"], event["chainHash"])

    def _misplaced(self, event: Event, number: int, expected: int) -> None:
        for missing, at in self._gaps:
            if number in missing:  # The event was moved, not deleted.
                cause = f"events are out of order: {missing.stop} comes before {missing.start}"
                self.faults[at] = self.faults[at]._replace(message=cause)
                return
        if event["eventId"] in self._seen:
            self._report("SEQUENCE_GAP", event, f"event {number} is in the journal twice")
            return
        if number > expected:
            self._gaps.append((range(expected, number), len(self.faults)))
            self._report("SEQUENCE_GAP", event, f"{were(expected, number - 1)} deleted")
        else:
            cause = f"two events are numbered {number}, as when two branches are joined by hand"
            self._report("SEQUENCE_GAP", event, cause, MERGE)
        self.head = Head.of(event)

    def _report(self, kind: str, event: Event, message: str, fix: Advice = RESTORE) -> None:
        where = (self.line, event["sequence"], event["incidentId"])
        self.faults.append(Fault(kind, names.JOURNAL, message, fix, *where))


def is_torn(line: bytes) -> bool:
    """Whether the line is a partial write: no line end, and incomplete JSON."""
    if line.endswith(b"\n") or len(line) > parsing.SIZE_LIMIT or parsing.is_blank(line):
        return False
    try:
        parsing.parse(line)
    except UnreadableError as error:
        return error.kind == "MALFORMED_RECORD"
    return False

"""The faults that an audit reports, and the errors of reading or writing a ledger."""

from __future__ import annotations

from typing import Literal, NamedTuple

from golden_hooks.common.errors import GoldenHooksError

FAULT_LIMIT = 20
"""The most faults that are reported for each of the journal, the records and the evidence."""


class Advice(NamedTuple):
    """What to do about a fault: a sentence, and perhaps a `rewind` subcommand that ends it."""

    words: str
    command: Literal["rebuild", "merge", "scrub"] | None = None

    def sentence(self, rewind: str = "rewind") -> str:
        """The advice as text. `rewind` is the start of the command, with any options."""
        return f"{self.words} {rewind} {self.command}" if self.command else self.words


RESTORE = Advice("restore the file from git or a backup")
REBUILD = Advice("run:", "rebuild")
MERGE = Advice("while the merge or rebase is stopped at the conflict, run:", "merge")


class Fault(NamedTuple):
    kind: str
    """Rewind's error type, where it has one."""
    file: str
    """Relative to the ledger's folder."""
    message: str
    fix: Advice = RESTORE
    line: int | None = None
    sequence: int | None = None
    incident: str | None = None

    def hint(self) -> str:
        return self.fix.sentence()

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class LedgerError(GoldenHooksError):
    """A ledger cannot be read or written. `code` is for `rewind --json`."""

    code = "ERR_LEDGER"


class UntrustedLedgerError(LedgerError):
    code = "ERR_INTEGRITY"

    def __init__(self, refusal: str, fault: Fault) -> None:
        super().__init__(f"{refusal}: {fault.place}: {fault.message}", fault.hint())
        self.fault = fault


def were(first: int, last: int) -> str:
    """Start a sentence about a range of events: "event 3 was" or "events 3 to 5 were"."""
    return f"event {first} was" if first == last else f"events {first} to {last} were"

"""The faults that an audit reports, and the errors of reading or writing a ledger."""

from __future__ import annotations

from typing import Literal, NamedTuple

from golden_hooks.common.errors import GoldenHooksError

FAULT_LIMIT = 20
"""The most faults that are reported for each layer of the audit."""


class Advice(NamedTuple):
    """What to do about a fault: some words, which may lead up to a `rewind` command."""

    words: str
    command: Literal["rebuild", "merge", "scrub"] | None = None

    def sentence(self, rewind: str = "rewind") -> str:
        """`rewind` is what starts Rewind for this user."""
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

    def hint(self, rewind: str = "rewind") -> str:
        return self.fix.sentence(rewind)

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
    """The start of a sentence about a range of events."""
    return f"event {first} was" if first == last else f"events {first} to {last} were"

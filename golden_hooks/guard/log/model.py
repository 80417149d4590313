"""What `log` is asked about, and the records that it answers with."""

from __future__ import annotations

from typing import Literal, NamedTuple, get_args

from golden_hooks.baselines.targets import unit_of
from golden_hooks.common import layout
from golden_hooks.git.history import Commit
from golden_hooks.guard.model import Address, Approval, Rewrite, Value

LogVerdict = Literal["refused", "unknown", "approved", "draft", "unguarded", "free"]
"""In order of importance to the reader. docs/log.md explains each."""


def main_file(unit: str) -> str:
    """A baseline's metadata file, or a ledger's journal. Any other path is returned as it is."""
    if unit == layout.CONFIG or unit_of(f"{unit}/{layout.META}") != unit:
        return unit
    return f"{unit}/{layout.META if layout.in_golden(unit + '/') else layout.JOURNAL}"


class Selection(NamedTuple):
    """The expectations whose history is wanted: one entry, or all those in a file or folder."""

    path: str
    """Empty for the whole repository."""
    entry: str | None = None
    is_folder: bool = False
    """Whether it selects the guarded files of a folder. A baseline or ledger counts as one file."""
    prefix: str = ""
    """For a family of baselines, the common start of their names in the folder."""

    def includes_path(self, path: str) -> bool:
        return not self.path or f"{path}/".startswith(f"{self.path}/{self.prefix}")

    def includes(self, value: Value | None) -> bool:
        """Whether a value is selected. A file that is read as a whole stands for its entries."""
        if value is None or not self.includes_path(value.address.path):
            return False
        return self.entry is None or value.address.entry in (self.entry, "")


class CommittedApproval(NamedTuple):
    """An approval, and the commit that added it."""

    approval: Approval
    commit: Commit
    span: tuple[str, str] | None = None
    """For a marker that was committed separately, the range in which `verify` accepts it."""


class ValueChange(NamedTuple):
    """What one commit did to one expectation."""

    old: Value | None
    new: Value | None
    verdict: LogVerdict = "free"
    approvals: tuple[CommittedApproval, ...] = ()

    @property
    def addresses(self) -> list[Address]:
        """The old name, then the new one. An addition or a removal has only one."""
        return self.rewrite.addresses

    @property
    def rewrite(self) -> Rewrite:
        return Rewrite(self.old, self.new)

    @property
    def action(self) -> str:
        if self.old is None or self.new is None:
            return "deleted" if self.old else "added"
        if self.old.key != self.new.key:
            is_appended = self.verdict == "free" and layout.in_ledger(self.new.address.path)
            return "extended" if is_appended else "rewritten"
        return "renamed" if self.old.address.path == self.new.address.path else "moved"


class LogRecord(NamedTuple):
    """What one commit did to one baseline or file, or to the selected entry."""

    commit: Commit
    unit: str
    """The file, or the folder of the baseline or ledger."""
    action: str
    changes: tuple[ValueChange, ...]
    approvals: tuple[CommittedApproval, ...]
    """The approvals of all its changes, without repeats."""
    origin: str | None = None
    """The baseline or file that the expectations were moved from."""

    @property
    def verdict(self) -> LogVerdict:
        return min((change.verdict for change in self.changes), key=get_args(LogVerdict).index)

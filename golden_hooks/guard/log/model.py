"""What `log` is asked about, and what it answers."""

from __future__ import annotations

from typing import Literal, NamedTuple, get_args

from golden_hooks.baselines.targets import unit_of
from golden_hooks.common import layout
from golden_hooks.git.history import Commit
from golden_hooks.guard.model import Address, Approval, Rewrite, Value

Verdict = Literal["refused", "unknown", "approved", "draft", "unguarded", "free"]
"""The most telling comes first. docs/log.md explains each."""


def main_file(unit: str) -> str:
    """The file that stands for a baseline or a ledger; else the path itself."""
    if unit == layout.CONFIG or unit_of(f"{unit}/{layout.META}") != unit:
        return unit
    return f"{unit}/{layout.META if layout.in_golden(unit + '/') else layout.JOURNAL}"


class Subject(NamedTuple):
    """One entry of a file, or all that stands in a file or folder."""

    place: str
    """Empty for the whole repository."""
    entry: str | None = None
    is_folder: bool = False
    """It holds many files, of which only the guarded ones count. A baseline is no such folder."""
    opening: str = ""
    """How the names in the folder begin, if the subject is a family of baselines."""

    def holds(self, path: str) -> bool:
        return not self.place or f"{path}/".startswith(f"{self.place}/{self.opening}")

    def names(self, value: Value | None) -> bool:
        """Whether a value is the subject, part of it, or the whole file that holds it."""
        if value is None or not self.holds(value.address.path):
            return False
        return self.entry is None or value.address.entry in (self.entry, "")


class Witness(NamedTuple):
    """An approval, with the commit that brought it."""

    approval: Approval
    commit: Commit
    span: tuple[str, str] | None = None
    """The range in which it covers the change, if that is in another commit."""


class Edit(NamedTuple):
    """What one commit did to one expectation."""

    old: Value | None
    new: Value | None
    verdict: Verdict = "free"
    witnesses: tuple[Witness, ...] = ()

    @property
    def addresses(self) -> list[Address]:
        """Its name before the commit, then its name after it, where it has them."""
        return [side.address for side in (self.old, self.new) if side]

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


class Record(NamedTuple):
    """What one commit did to one baseline or file, or to the entry that was asked about."""

    commit: Commit
    unit: str
    action: str
    edits: tuple[Edit, ...]
    origin: str | None = None
    """The baseline or file that it came from."""

    @property
    def verdict(self) -> Verdict:
        return min((edit.verdict for edit in self.edits), key=get_args(Verdict).index)

    @property
    def witnesses(self) -> list[Witness]:
        found = (witness for edit in self.edits for witness in edit.witnesses)
        return list(
            {
                (witness.approval.source, witness.approval.reason): witness for witness in found
            }.values()
        )

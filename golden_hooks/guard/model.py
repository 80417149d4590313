"""What the marker rules speak of: addresses, steps and rewrites."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from golden_hooks.git.change import Change
    from golden_hooks.guard.values import Version

PLAIN_MODE = "100644"


class Address(NamedTuple):
    """The name of one expectation."""

    path: str
    entry: str = ""
    """Empty if the file holds a single one."""

    @property
    def label(self) -> str:
        return f"{self.path} '{self.entry}'" if self.entry else self.path


class Imprint(NamedTuple):
    """One hunk of an edit, in a form that does not depend on its line number. See `imprints`."""

    weight: int
    trace: int = 0
    """Tells whether a text already holds the hunk's result; 0 if nothing can."""


class ApprovalSource(NamedTuple):
    """Who vouches for a step."""

    kind: Literal["marker", "trailer", "revert", "parent", "landed", "removed"]
    """`parent`: a merge brings it. `landed`: nobody approved it, but a main line has it.

    `removed`: a marker that the branch added and took away again.
    """
    source: str
    """The marker's path, or a commit."""
    reason: str
    evidence: Mapping[str, object] | None = None
    agent: str | None = None
    """The coding agent that ran `approve`, as its environment told."""
    bound: tuple[tuple[str, str], ...] = ()
    """The replacements to which `approve --edit` limited the approval."""


class Step(NamedTuple):
    """One approved change of one expectation, from one value to the next."""

    address: Address
    old: str | None
    new: str | None
    """The values' blob ids; None where there is no value."""
    imprints: tuple[Imprint, ...] = ()
    target: Address | None = None
    """Its new name, if the step renames it."""
    origin: Address | None = None
    """Its name at the merge base, if the branch had renamed it before this step.

    It equals `address` if the branch had changed it without approval.
    """
    mode: str | None = None
    """The new mode, if the step changes it."""
    kind: Literal["cumulative", "replacement", "resolution"] | None = None
    """`cumulative` sums up other steps. `replacement` gives a vacated name another value.

    `resolution` lets a conflicted merge be committed, and counts for nothing afterwards.
    """
    size: int | None = None
    """For a journal, the length approved: more may be appended later."""
    events: tuple[str, ...] = ()
    """For a journal, the digests of events that only seem to hold a secret."""
    hunks: tuple[str, ...] | None = None
    """The `edits` of a marker of version 1; None for any other step."""
    approval: ApprovalSource = ApprovalSource("marker", "", "")

    @property
    def end(self) -> Address:
        return self.target or self.address

    def may_be_about(self, sibling: Address) -> bool:
        """Numbers shift, but an unapproved value may have been swapped with its sibling's."""
        return self.origin != self.address or sibling == self.address

    @property
    def addresses(self) -> list[Address]:
        return [name for name in (self.address, self.target, self.origin) if name]


Route = tuple[Step, ...]
Claim = tuple["Change", Mapping[str, ApprovalSource]]
"""A commit's change, and what approves it without a marker, by path."""


class Rewrite(NamedTuple):
    """A change to one expectation that needs a marker."""

    old: Version | None
    """None for an addition that overrides another expectation."""
    new: Version | None
    """None for a removal. It has another address if it seems to have been renamed."""
    route: Route = ()
    """The steps that cover it; none if it is refused."""
    cause: Literal["replacement", "withdrawn", "dropped", "dropped elsewhere"] | None = None
    """`replacement`: the name was vacated and is taken again. `withdrawn`: the commit takes away
    its marker. `dropped`: a merge undoes a main line's update. `dropped elsewhere`: it undoes that
    of the branch being merged, which is allowed.
    """

    @property
    def address(self) -> Address:
        return next(side.address for side in (self.old, self.new) if side)

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(side.address.path for side in (self.old, self.new) if side))

    @property
    def keeps_name(self) -> bool:
        """Whether the result holds another value under the same name, or in the same test."""
        old, new = self.old, self.new
        same_test = bool(old and new and old.test and old.test == new.test)
        return same_test or bool(old and new and old.address == new.address)

    @property
    def is_tolerated(self) -> bool:
        """Whether it passes with a warning, because no marker or trailer shows this very value."""
        kinds = {step.approval.kind for step in self.route}
        return bool(kinds & {"revert", "landed", "removed"}) or self.is_replaced

    @property
    def is_replaced(self) -> bool:
        """Whether the old value's removal was approved, but not what stands in its place."""
        landed = any(step.approval.kind == "landed" for step in self.route)
        return landed or bool(self.new and self.route and self.route[-1].new is None)


class Ruling(NamedTuple):
    """What became of each expectation that a change touches."""

    rewrites: list[Rewrite]
    renamed: list[tuple[Version, Version]]
    """Those that kept their value under another name."""
    moved_files: dict[str, str]
    """The files that moved byte for byte, and so were not read."""
    arrivals: list[Version]
    """Those under a name that the old side lacks."""
    additions: Sequence[Version] = ()
    """Those that no old value accounts for."""

    @property
    def refused(self) -> list[Rewrite]:
        return [rewrite for rewrite in self.rewrites if not rewrite.route]

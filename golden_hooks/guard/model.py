"""What the judge takes and returns: values, steps and rewrites."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple

from golden_hooks.common.ids import id_of

if TYPE_CHECKING:
    from golden_hooks.expectations.model import Expectation
    from golden_hooks.guard.values import FileVersion, ValueStore

PLAIN_MODE = "100644"


class Address(NamedTuple):
    """The name of one expectation."""

    path: str
    entry: str = ""
    """Empty if the file holds a single expectation."""

    @property
    def label(self) -> str:
        return f"{self.path} '{self.entry}'" if self.entry else self.path


NOWHERE = Address("")
"""The origin of an expectation that the merge base does not have."""

Test = tuple[str, str]
"""A test that numbers its values: its file or folder, and its name."""


class Value(NamedTuple):
    """What one expectation holds on one side of a change."""

    address: Address
    id: str
    """The blob id of the content."""
    mode: str
    file: FileVersion
    store: ValueStore
    """Holds the content, so that a large change need not fit in memory."""
    outline: Expectation | None = None
    """What the file's reader found, without the content. None if the value is the whole file."""

    def content(self) -> bytes:
        return self.store.content_of(self)

    @property
    def key(self) -> tuple[str, str]:
        """Equal for equal values, wherever they stand."""
        return self.id, self.mode

    @property
    def position(self) -> int:
        """Its number in its test."""
        return self.outline.position if self.outline else 0

    @property
    def subject(self) -> str | None:
        """The expression that an inline snapshot is compared with."""
        return self.outline.subject if self.outline else None

    @property
    def test(self) -> Test | None:
        if self.outline is None or self.outline.test is None:
            return None
        path, entry = self.address
        # With one value to a file, a test's values are spread over a folder.
        return path if entry else path.rpartition("/")[0], self.outline.test


Pair = tuple[Value | None, Value | None]
"""An old value and the new one in its place. One is None for an addition or a removal."""


class Place(NamedTuple):
    """Where in the tests' source an old value was read, or a new one is."""

    group: Hashable
    """The same for an old value and the new ones that may take its place: those of one test file,
    under whatever name."""
    assertion: Hashable = None
    """The same for two stored values if they are surely of one assertion in one test."""
    test: Hashable = None
    """The same for two values if the one's test most likely became the other's."""
    is_deleted: bool = False
    """Whether an old value's test, row or input file is gone, and not merely skipped."""


class Succession(NamedTuple):
    """What the tests' sources and the tools' ways of naming tell about a change's values."""

    places: Mapping[Address, Place] = MappingProxyType({})
    """For new names, and for old ones that no test reads any more."""
    abandoned: Collection[Address] = ()
    """The values that are there after the change, though no test reads them any more."""
    carried: Mapping[Address, Address] = MappingProxyType({})
    """The old and the new name of each abandoned value that moved along with its folder or file."""
    preferred: Mapping[Address, Address] = MappingProxyType({})
    """For a new name, the one that it is read in place of, though that may still be read too."""
    revived: Collection[Address] = ()
    """The old names that a test starts to read, as when it takes an earlier title again."""


class Sides(NamedTuple):
    """The values before and after a change, in the guarded files that it touches."""

    before: Mapping[Address, Value]
    after: Mapping[Address, Value]
    files: Mapping[str, Pair]
    """Each file that was read, as a whole."""
    moved_files: Mapping[str, str]
    """The old and new paths of files that moved byte for byte, and so were not read."""
    overriding: Collection[Address]
    """New names that change what an existing test expects."""
    unguarded: Collection[str]
    """Files that only the old config guards."""
    redirects: Mapping[str, str]
    """For a deleted file whose folder became a link or a submodule, what a test now reads."""
    succession: Succession = Succession()
    allow: Collection[str] = ()
    """The kinds of change that `guard.allow` frees."""


class Edit(NamedTuple):
    """A change to a text, in a form that does not depend on line numbers. See `edits`."""

    sum: int
    hunks: tuple[str, ...] = ()
    """A hash of each hunk, with one line of context."""


class Approval(NamedTuple):
    """Who vouches for a step, and why."""

    kind: Literal["marker", "trailer", "revert", "config", "history"]
    """`config` is for a kind of change that `guard.allow` frees.

    `history` is for a step that an earlier commit took, and that is not being judged now.
    """
    source: str
    """The marker's path, or a commit."""
    reason: str
    evidence: Mapping[str, object] | None = None
    agent: str | None = None
    """The coding agent that ran `approve`, according to its environment."""
    bound: tuple[tuple[str, str], ...] = ()
    """The replacements to which `approve --edit` limited the approval."""
    fork: str | None = None
    """The commit whose names the step uses. For a marker, the merge base when it was written."""
    requester: str | None = None
    """Who asked for the marker in a comment. Anyone who can push can write any name here."""


HISTORY = Approval("history", "", "")


class Step(NamedTuple):
    """One approved change of one expectation, from one value to the next."""

    address: Address
    old: str | None
    new: str | None
    """The values' blob ids; None where there is no value."""
    edit: Edit | None = None
    """None if the change cannot be recognised in any other text."""
    target: Address | None = None
    """The new name, if the step renames the expectation."""
    origin: Address | None = None
    """The name at the merge base, if the branch had renamed or added the expectation."""
    file_id: str | None = None
    """For an entry of a file, the blob id of the file in which it had this name."""
    mode: str | None = None
    """The new file mode, if the step changes it."""
    kind: Literal["cumulative", "replacement", "resolution", "deletion"] | None = None
    """`cumulative` spans other steps. `replacement` gives a vacated name another value.

    `resolution` lets a conflict be committed, and counts for nothing afterwards.
    `deletion` removes a file, or renames it with an edit: the marker does not say which.
    """
    size: int | None = None
    """For a journal, the length approved: more may be appended later."""
    events: tuple[str, ...] = ()
    """For a journal, the digests of events that only seem to hold a secret."""
    approval: Approval = HISTORY

    @property
    def end(self) -> Address:
        return self.target or self.address

    @property
    def knows_base_name(self) -> bool:
        """Whether the step records its name at the merge base, so that it need not be guessed.

        A marker that names its merge base always does: without an `origin`, it is `address`.
        """
        return bool(self.origin or (self.approval.kind == "marker" and self.approval.fork))

    @property
    def addresses(self) -> list[Address]:
        names = (self.address, self.target, self.origin)
        return [name for name in names if name and name != NOWHERE]


Steps = tuple[Step, ...]
Cause = Literal["replacement", "branch", "withdrawn", "dropped", "dropped elsewhere"]


class Rewrite(NamedTuple):
    """A change to one expectation that needs approval, and whether it has it."""

    old: Value | None
    """None for an addition that overrides another expectation."""
    new: Value | None
    """None for a removal. It has another address if the expectation was renamed."""
    covering: Steps = ()
    """The steps that approve it. If there are none, it is refused."""
    steps: Steps = ()
    """All steps about this expectation, whether or not they cover the rewrite."""
    cause: Cause | None = None
    """Why the hook objects, if the commit's own diff does not show that.

    `replacement`: the branch vacated the name, and now reuses it. `branch`: it is a rewrite only
    together with the branch's earlier commits. `withdrawn`: the commit removes the marker.
    `dropped`: a merge undoes a main line's update. `dropped elsewhere`: it undoes an update of the
    branch being merged, which is only a warning.
    """
    old_stays: bool = False
    """Whether the old value is still there under its name, though tests now read the new one."""

    @property
    def id(self) -> str:
        """Made from both names and both values, so it is the same before and after a commit."""
        return id_of(*(side and (side.address, side.key) for side in (self.old, self.new)))

    @property
    def values(self) -> list[Value]:
        return [value for value in (self.old, self.new) if value]

    @property
    def addresses(self) -> list[Address]:
        """The old name, then the new one, where it has them."""
        return [value.address for value in self.values]

    @property
    def address(self) -> Address:
        return self.addresses[0]

    @property
    def live_address(self) -> Address:
        """The name to tell the user: the old one, unless that stays behind unread."""
        return self.addresses[-1 if self.old_stays else 0]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(address.path for address in self.addresses))

    @property
    def keeps_name(self) -> bool:
        """Whether the new value has the old one's name, or another number in the same test."""
        old, new = self.old, self.new
        if old is None or new is None:
            return False
        return old.address == new.address or (old.test is not None and old.test == new.test)

    @property
    def is_replaced(self) -> bool:
        """Whether the old value's removal was approved, but not what stands in its place."""
        return bool(self.new and self.covering and self.covering[-1].new is None)

    @property
    def is_allowed(self) -> bool:
        """Whether it passes only because of `guard.allow`."""
        return any(step.approval.kind == "config" for step in self.covering)

    @property
    def is_tolerated(self) -> bool:
        """Whether it passes with a warning, because no marker or trailer shows the new value."""
        return self.is_replaced or any(step.approval.kind == "revert" for step in self.covering)


class Result(NamedTuple):
    """What became of each expectation that a change touches."""

    rewrites: Sequence[Rewrite] = ()
    renamed: Sequence[tuple[Value, Value]] = ()
    """Values that stayed the same under another name."""
    added: Sequence[Value] = ()
    """New values that take no old one's place."""
    moved_files: Mapping[str, str] = MappingProxyType({})

    @property
    def refused(self) -> list[Rewrite]:
        return [rewrite for rewrite in self.rewrites if not rewrite.covering]

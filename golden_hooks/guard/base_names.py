"""File each step under the name that its expectation has in the base of the change being judged.

A marker uses the names of its merge base. After a rebase, the base may have renamed the test, or
added an assertion that shifts its numbers. Then `t 1` is another expectation, and the step must
follow the one that it was written for. Where that is not certain, the step covers nothing.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from golden_hooks.guard import verdict
from golden_hooks.guard.model import NOWHERE, Address, Sides, Step, Test, Value
from golden_hooks.guard.pairing import are_alike
from golden_hooks.guard.renames import is_distinctive


class NameChanges:
    """What became of the names of some files between two commits."""

    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        result = verdict.judge(sides, ())
        self._partners: dict[Address, Value | None] = {
            name: sides.after.get(name) for name in sides.before
        }
        self._partners |= {old.address: new for old, new in result.renamed}
        self._partners |= {one.old.address: one.new for one in result.rewrites if one.old}
        self._taken = {new.address for new in self._partners.values() if new}
        self._additions: defaultdict[object, list[Value]] = defaultdict(list)
        for value in result.added:
            self._additions[value.test].append(value)
        self._added_keys = {value.key for value in result.added}
        self._counts = Counter(_features(sides.after.values()))
        self._old_counts = Counter(_features(sides.before.values()))
        self._proven = {_move(old, new) for old, new in result.renamed if is_distinctive(old)}

    def likely(self, name: Address) -> Address | None:
        """The later name of an expectation; None if it was removed."""
        partner = self._partners.get(name)
        return partner.address if partner else None if name in self._partners else name

    def certain(self, name: Address) -> Address | None:
        """As `likely`, but None unless nothing else could explain it."""
        old, new = self._sides.before.get(name), self._partners.get(name)
        return None if old and new and not self._is_certain(old, new) else self.likely(name)

    def is_new(self, name: Address) -> bool:
        return name in self._sides.after and name not in self._taken

    def _is_certain(self, old: Value, new: Value) -> bool:
        is_equal, test = old.key == new.key, new.test
        if old.address != new.address and (test is None or old.test != test):
            return _move(old, new) in self._proven if is_equal else are_alike(old, new)
        if old.subject != new.subject:
            return is_equal and is_distinctive(old)
        if test is None or (old.subject and self._counts[test, old.subject] == 1):
            return True
        is_resized = self._gained(test, None) != 0
        if is_equal:
            # A new twin may stand in its place. So may an old one, if the test lost a value.
            twins = self._gained(test, old.key)
            return twins == 0 or (twins < 0 and not is_resized)
        if self._gained(test, old.key) >= 0 or old.key in self._added_keys:
            return False  # It was not edited: it stands under another name.
        rivals = self._additions[test] if is_resized else []
        return not is_resized or (
            are_alike(old, new) and not any(are_alike(old, one) for one in rivals)
        )

    def _gained(self, test: Test, feature: object) -> int:
        return self._counts[test, feature] - self._old_counts[test, feature]


def under_base_names(
    steps: Sequence[Step],
    sides: Sides,
    base: str | None,
    name_changes: Callable[[Mapping[str, Collection[Address]]], Mapping[str, NameChanges]],
) -> list[Step]:
    """The steps, each with its name in `base` as its `origin` where that differs.

    `name_changes` tells, for each of some commits that it can find, what became of these names
    between that commit and the base.
    """
    wanted: defaultdict[str, set[Address]] = defaultdict(set)
    for step in steps:
        if _needs_history(step, sides, base):
            wanted[str(step.approval.fork)].update(step.addresses)
    changes = name_changes(wanted) if wanted else {}
    holders = Counter((value.test, value.id) for value in sides.before.values() if wanted)
    found = []
    for step in steps:
        needs_history = _needs_history(step, sides, base)
        if needs_history and (names := changes.get(str(step.approval.fork))):
            found.append(_followed(step, names, sides))
        elif needs_history and _may_have_shifted(step, sides, holders):
            found.append(step._replace(origin=NOWHERE))
        elif step.origin and step.approval.fork != base and _is_at_address(step, sides):
            found.append(step._replace(origin=None))
        else:
            found.append(step)
    return found


def _needs_history(step: Step, sides: Sides, base: str | None) -> bool:
    if not sides.before or step.approval.fork in (None, base) or _was_written_here(step, sides):
        return False
    if held := sides.before.get(step.origin or step.address) or sides.before.get(step.address):
        return held.test is not None  # Only a number can pass from one expectation to another.
    if new := sides.after.get(step.address):
        is_numbered = new.test is not None and step.file_id is not None
        return step.origin is None and (is_numbered or step.knows_base_name)
    return step.origin != NOWHERE


def _was_written_here(step: Step, sides: Sides) -> bool:
    """Whether the step starts from the very file that the base has, so that its names are valid."""
    held = sides.before.get(step.address)
    if held is None:
        return False
    return step.file_id == held.file.entry.oid if step.file_id else step.old == held.id


def _is_at_address(step: Step, sides: Sides) -> bool:
    """Whether the base already has the rename that led from the step's origin to its address."""
    is_moved = step.origin not in sides.before and step.address in sides.before
    return is_moved or _was_written_here(step, sides)


def _may_have_shifted(step: Step, sides: Sides, holders: Counter[tuple[Test | None, str]]) -> bool:
    """Without the marker's merge base: whether another number of the test has the step's value."""
    held = sides.before.get(step.origin or step.address)
    return bool(held and step.old and holders[held.test, step.old] > (held.id == step.old))


def _followed(step: Step, names: NameChanges, sides: Sides) -> Step:
    if step.origin == NOWHERE:
        return step._replace(origin=None) if names.is_new(step.address) else step
    first = step.origin or step.address
    # The step itself may confirm the rename, as in a stack whose lower branch made it.
    if step.origin and step.address in sides.before and names.likely(first) == step.address:
        return step._replace(origin=None)
    if (now := names.certain(first)) is None:
        if first in sides.before:
            return step._replace(origin=NOWHERE)
        return step._replace(origin=None) if _is_at_address(step, sides) else step
    if now == first:
        return step
    # A rename within the file goes along to wherever the file is now.
    end = step.end._replace(path=now.path) if step.end.path == first.path else step.end
    return step._replace(address=now, origin=None, target=None if step.end == first else end)


def _features(values: Collection[Value]) -> Iterator[tuple[object, object]]:
    """For counting each test's values: all of them, by content, and by asserted expression."""
    for value in values:
        yield from ((value.test, key) for key in {None, value.key, value.subject})


def _move(old: Value, new: Value) -> tuple[object, object]:
    """The file or the test that a value moved with."""
    if old.address.entry == new.address.entry:
        return old.address.path, new.address.path
    return old.test or old.address, new.test or new.address

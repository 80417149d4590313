"""Steps: which expectation each is about, where they lead, and the step for a rewrite."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from golden_hooks.guard import edits
from golden_hooks.guard.model import (
    PLAIN_MODE,
    Address,
    Approval,
    Result,
    Rewrite,
    Sides,
    Step,
    Steps,
    Value,
)
from golden_hooks.guard.pairing import are_alike

_State = tuple[str, str] | None
"""A value's id and mode; None once it is removed."""


def step_for(rewrite: Rewrite, approval: Approval) -> Step:
    """The step that approves a rewrite.

    Where the expectation has steps already, this one is cumulative, and its edit is what they
    lack. So the edits of all its steps still add up to the rewrite.
    """
    old, new = rewrite.old, rewrite.new
    # A revert's step is lost in a squash, so nothing may build on it.
    earlier = [step for step in rewrite.steps if step.approval.kind != "revert"]
    if edit := old and edits.edit_between(old, new):
        edit = edit._replace(sum=(edit.sum - edits.sum_of_steps(earlier)) % edits.MODULUS)
    return Step(
        rewrite.address,
        old.id if old else None,
        new.id if new else None,
        edit or None,
        target=new.address if new and new.address != rewrite.address else None,
        mode=new.mode if new and new.mode != (old.mode if old else PLAIN_MODE) else None,
        kind="cumulative" if earlier else None,
        approval=approval,
    )


class Chains:
    """The values that steps lead to from an old one, each step starting where another ended."""

    def __init__(self, old: Value, steps: Iterable[Step]) -> None:
        self._start: _State = old.key
        starting: defaultdict[str | None, list[Step]] = defaultdict(list)
        for step in steps:
            starting[step.old].append(step)
        self._reached: dict[_State, tuple[_State, list[Step]]] = {}
        waiting = deque([old.key])
        while waiting:
            oid, mode = state = waiting.popleft()
            for step in starting[oid]:
                end = (step.new, step.mode or mode) if step.new else None
                if end not in self._reached:
                    self._reached[end] = state, []
                    if end and end != self._start:
                        waiting.append(end)
                if self._reached[end][0] == state:
                    self._reached[end][1].append(step)

    @property
    def ends(self) -> list[_State]:
        """Every value reached, the farthest first."""
        return list(reversed(self._reached))

    def to(self, new: Value | None) -> Steps:
        """The shortest chain to a value, or to the removal; empty if there is none."""
        state: _State = new.key if new else None
        links: list[list[Step]] = []
        while state in self._reached and not (links and state == self._start):
            state, parallel = self._reached[state]
            links.append(parallel)
        return tuple(step for parallel in reversed(links) for step in parallel)


def by_expectation(sides: Sides, steps: Sequence[Step]) -> dict[Address, list[Step]]:
    """Give each step to one expectation, under the name that this has before the change."""
    owners = _Owners(sides, steps)
    for number in range(len(steps)):
        owners.give(number, owners.by_name_and_value(steps[number]))
    for number in range(len(steps)):
        owners.give(number, owners.by_free_rename(steps[number]))
    for number in range(len(steps)):
        owners.give(number, owners.by_name(steps[number]))
    found: defaultdict[Address, list[Step]] = defaultdict(list)
    for number, step in enumerate(steps):
        found[owners.of_step[number]].append(step)
    return dict(found)


class _Owners:
    """Three ways to find a step's expectation, the surest first."""

    def __init__(self, sides: Sides, steps: Sequence[Step]) -> None:
        self._sides, self._steps = sides, steps
        self.of_step: dict[int, Address] = {}
        self._starting: defaultdict[tuple[Address, str | None], list[int]] = defaultdict(list)
        for number, step in enumerate(steps):
            for name in self._names(step):
                self._starting[name, step.old].append(number)
        self._gone: defaultdict[str | None, list[Address]] = defaultdict(list)
        for address in sides.before.keys() - sides.after.keys() if steps else ():
            self._gone[sides.before[address].id].append(address)

    def give(self, number: int, owner: Address | None) -> None:
        """Give a step to an expectation, with the steps that go on from it under the same name."""
        waiting = [number]
        while waiting and owner:
            if (number := waiting.pop()) not in self.of_step:
                self.of_step[number] = owner
                step = self._steps[number]
                for name in (step.end, *self._names(step)) if step.new else ():
                    if not self._holds(name, step.new):
                        waiting += self._starting.pop((name, step.new), ())

    def by_name_and_value(self, step: Step) -> Address | None:
        return next((name for name in self._names(step) if self._holds(name, step.old)), None)

    def by_free_rename(self, step: Step) -> Address | None:
        """For a step at a new name, the only gone expectation that had the value it starts from."""
        is_new = step.address in self._sides.after and step.address not in self._sides.before
        holders = self._gone[step.old] if is_new and not step.origin else []
        return holders[0] if len(holders) == 1 else None

    def by_name(self, step: Step) -> Address:
        """The base has changed the value since, so the name alone must tell."""
        names = self._names(step)[::-1]
        return next((name for name in names if name in self._sides.before), names[0])

    def _names(self, step: Step) -> list[Address]:
        if step.origin is None:
            return [step.address]
        is_from_fork = step.approval.fork == self._sides.base
        return [step.origin] if is_from_fork else [step.address, step.origin]

    def _holds(self, name: Address, oid: str | None) -> bool:
        return name in self._sides.before and self._sides.before[name].id == oid


class NameChanges:
    """The names that expectations have at the end of a change, by those at its start."""

    def __init__(self, result: Result) -> None:
        edited = (one for one in result.rewrites if one.keeps_name or _is_edited_copy(one))
        pairs = [*result.renamed, *((one.old, one.new) for one in edited)]
        self._names = {old.address: new.address for old, new in pairs if old and new}
        self._moved = result.moved_files

    def of(self, name: Address) -> Address:
        return self._names.get(name) or name._replace(path=self._moved.get(name.path, name.path))

    def applied_to(self, step: Step, base: str | None) -> Step:
        """The step of a marker written at the start, as it would be written at `base`, the end."""
        first = step.origin or step.address
        if (now := self.of(first)) == first:
            return step
        # A rename within the file goes along to wherever the file is now.
        is_renamed = step.end != first and step.end.path == first.path
        end = step.end._replace(path=now.path) if is_renamed else step.end
        target = None if end == first else end
        approval = step.approval._replace(fork=base)
        return step._replace(address=now, origin=now, target=target, approval=approval)


def _is_edited_copy(rewrite: Rewrite) -> bool:
    """As for git, a rename with an edit is one that keeps most lines."""
    old, new = rewrite.old, rewrite.new
    return bool(old and new and old.key != new.key and are_alike(old, new))

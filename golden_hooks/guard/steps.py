"""Steps: which expectation each is about, where they lead, and the step for a rewrite."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence

from golden_hooks.guard import edits
from golden_hooks.guard.model import (
    PLAIN_MODE,
    Address,
    Approval,
    Rewrite,
    Sides,
    Step,
    Steps,
    Value,
)
from golden_hooks.guard.pairing import are_alike

OwnSteps = Mapping[Address, Sequence[Step]]
"""The steps of each expectation, by its name before the change."""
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
        file_id=old.file.entry.oid if old and old.outline else None,
        kind="cumulative" if earlier else None,
        approval=approval,
    )


def steps_for_files(rewrites: Iterable[Rewrite], approvals: Mapping[str, Approval]) -> list[Step]:
    """The steps for those rewrites whose file is approved as a whole, as by a trailer.

    A successor in another file may be only a guess, so its file counts only if the two are alike.
    """
    steps = []
    for rewrite in rewrites:
        old, new = rewrite.old, rewrite.new
        approval = approvals.get(rewrite.address.path)
        is_named = not approval and new and new.address.path in approvals
        if is_named and old and new and (rewrite.old_stays or are_alike(old, new)):
            approval = approvals[new.address.path]
        if approval:
            steps.append(step_for(rewrite, approval))
    return steps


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

        self._ids = {state[0] for state in self._reached if state}

    @property
    def ends(self) -> list[_State]:
        """Every value reached, the farthest first."""
        return list(reversed(self._reached))

    def reach(self, step: Step) -> bool:
        """Whether a chain leads to the value that this step starts from."""
        return step.old in self._ids

    def to(self, new: Value | None) -> Steps:
        """The shortest chain to a value, or to the removal; empty if there is none."""
        state: _State = new.key if new else None
        links: list[list[Step]] = []
        while state in self._reached and not (links and state == self._start):
            state, parallel = self._reached[state]
            links.append(parallel)
        return tuple(step for parallel in reversed(links) for step in parallel)


def after_steps(old: Value, own: OwnSteps, held: Collection[tuple[str, str]]) -> Value | None:
    """The old value with the id that its steps lead to, if that is held; None if they remove it."""
    ends = Chains(old, own[old.address]).ends if old.address in own else []
    if None in ends:
        return None
    oid, mode = next((end for end in ends if end and end in held), old.key)
    return old._replace(id=oid, mode=mode)


def by_expectation(sides: Sides, steps: Sequence[Step]) -> dict[Address, list[Step]]:
    """Group the steps by the name that their expectation has before the change."""
    earlier_names = _earlier_names(sides, steps)
    found: defaultdict[Address, list[Step]] = defaultdict(list)
    for step in steps:
        name, passed = step.origin or step.address, set()
        while name in earlier_names and name not in passed:
            passed.add(name)
            name = earlier_names[name]
        found[name].append(step)
    return dict(found)


def _earlier_names(sides: Sides, steps: Sequence[Step]) -> dict[Address, Address]:
    """Map each name that the branch renamed an expectation to, to its previous name."""
    gone: defaultdict[str | None, list[Address]] = defaultdict(list)
    read = sides.after.keys() - set(sides.succession.abandoned) if steps else sides.before.keys()
    for name in sides.before.keys() - read:
        gone[sides.before[name].id].append(name)
    # A free rename, if only one gone expectation had the value that the step starts from.
    earlier = {
        step.address: gone[step.old][0]
        for step in steps
        if not step.knows_base_name and step.address in sides.after and len(gone[step.old]) == 1
    }
    earlier |= {step.target: step.origin or step.address for step in steps if step.target}
    return {name: before for name, before in earlier.items() if name not in sides.before}

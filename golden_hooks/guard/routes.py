"""Find the steps that lead from one value to another. A search that grows too long gives up."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from golden_hooks.guard import imprints
from golden_hooks.guard.imprints import MODULUS, NetHunk
from golden_hooks.guard.model import PLAIN_MODE, Route, Step
from golden_hooks.guard.values import Version

SEARCH_LIMIT = 20_000
_CHOICE_LIMIT = 24
"""Of more steps than this, only the latest may be left out of a sum."""
_SUM_LIMIT = 64

State = TypeVar("State", bound=Hashable)
_Value = tuple[str, str] | None


def shortest_route(
    start: State,
    moves: Callable[[State], Iterable[tuple[Step, State]]],
    arrived: Callable[[State], bool],
) -> Route | None:
    """The fewest steps, and at least one, from `start` to a state that has `arrived`."""
    queue: deque[tuple[State, Route]] = deque([(start, ())])
    seen: set[State] = set()
    while queue and len(seen) < SEARCH_LIMIT:
        state, route = queue.popleft()
        for step, reached in moves(state):
            if arrived(reached):
                return (*route, step)
            if reached not in seen:
                seen.add(reached)
                queue.append((reached, (*route, step)))
    return None


def by_chain(old: _Value, new: _Value, steps: Iterable[Step]) -> Route | None:
    """Each step starts at the value where the one before it ends."""
    starting: defaultdict[str | None, list[Step]] = defaultdict(list)
    for step in steps:
        starting[step.old].append(step)

    def moves(value: _Value) -> Iterator[tuple[Step, _Value]]:
        oid, mode = value or (None, PLAIN_MODE)
        return (
            (step, (step.new, step.mode or mode) if step.new else None) for step in starting[oid]
        )

    return shortest_route(old, moves, lambda value: value == new)


def by_edits(old: Version, new: Version | None, steps: Sequence[Step]) -> Route | None:
    """The value moved on underneath the steps, and its net change is the sum of some of them."""
    usable = [step for step in steps if step.imprints]
    hunks = imprints.hunks_between(old, new) if usable else None
    if not hunks:
        return None
    if route := _by_sum(old, hunks, usable, usable):
        return route
    made, traces = {hunk.imprint.weight for hunk in hunks}, imprints.traces_in(old)
    to_do = [
        step._replace(
            imprints=tuple(
                it for it in step.imprints if it.weight in made or it.trace not in traces
            )
        )
        for step in usable
    ]
    return _by_sum(old, hunks, to_do, usable) if to_do != usable else None


def is_chain(start: str | None, steps: Sequence[Step]) -> bool:
    following = {step.old: step.new for step in steps}
    for _ in steps:
        if start not in following:
            return False
        start = following.pop(start)
    return True


def _by_sum(
    old: Version, hunks: Sequence[NetHunk], parts: Sequence[Step], steps: Sequence[Step]
) -> Route | None:
    """`parts` are the `steps`, less the hunks that the base has since made itself."""
    weights = [imprints.total(part.imprints) for part in parts]
    wanted = imprints.total(hunk.imprint for hunk in hunks)
    for chosen in islice(_subsets(weights, wanted), _SUM_LIMIT):
        route = tuple(steps[at] for at in chosen)
        approved = Counter(it.weight for at in chosen for it in parts[at].imprints)
        unmatched = []
        for hunk in hunks:
            approved[hunk.imprint.weight] -= 1
            if approved[hunk.imprint.weight] < 0:
                unmatched.append(hunk)
        # An unbroken chain names its result, which `by_chain` has found to be another one.
        exact = is_chain(old.id, route) or _skips_a_link(old.id, route, steps)
        if route and not exact and not imprints.cancel_out(unmatched):
            return route
    return None


def _skips_a_link(start: str, route: Route, steps: Sequence[Step]) -> bool:
    """Whether the route takes a step of an unbroken chain without the one that leads up to it."""
    reached = {start} | {step.new for step in route}
    for step in route:
        if step.old not in reached and step.old:
            lead = by_chain((start, PLAIN_MODE), (step.old, PLAIN_MODE), steps)
            # A revert's step undoes a link, and a cumulative one may hold it.
            if lead and all(it.approval.kind == "marker" and not it.kind for it in route):
                return True
    return False


def _subsets(weights: Sequence[int], wanted: int) -> Iterator[list[int]]:
    """The sets of positions whose weights add up to `wanted`. They meet in the middle."""
    if sum(weights) % MODULUS == wanted:
        yield list(range(len(weights)))
    fixed = range(max(len(weights) - _CHOICE_LIMIT, 0))
    free = range(len(fixed), len(weights))
    wanted -= sum(weights[at] for at in fixed)
    halves: list[defaultdict[int, list[tuple[int, ...]]]] = []
    for half in (free[: len(free) // 2], free[len(free) // 2 :]):
        sums: list[tuple[int, tuple[int, ...]]] = [(0, ())]
        for at in half:
            sums = [((it + weights[at]) % MODULUS, (*used, at)) for it, used in sums] + sums
        halves.append(defaultdict(list))
        for weight, used in sums:
            halves[-1][weight].append(used)
    for weight, firsts in halves[0].items():
        for second in halves[1].get((wanted - weight) % MODULUS, ()):
            yield from ([*fixed, *first, *second] for first in firsts)

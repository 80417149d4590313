"""Do these steps account for a file's net change? No I/O here.

Each function returns the steps that do, or None. A search that grows too long gives up, which
refuses the change; `approve --base` then records it as one step.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from golden_hooks.git.snapshot import Entry
from golden_hooks.markers.entries import Entries
from golden_hooks.markers.marker import Step
from golden_hooks.markers.steps import PLAIN_MODE

_SEARCH_LIMIT = 20_000
Route = tuple[Step, ...]
State = TypeVar("State", bound=Hashable)


def shortest_route(
    start: State,
    moves: Callable[[State], Iterable[tuple[Step, State]]],
    arrived: Callable[[State], bool],
) -> Route | None:
    """The fewest steps, and at least one, from `start` to a state that has `arrived`."""
    queue: deque[tuple[State, Route]] = deque([(start, ())])
    seen: set[State] = set()
    while queue and len(seen) < _SEARCH_LIMIT:
        state, route = queue.popleft()
        for step, reached in moves(state):
            if arrived(reached):
                return (*route, step)
            if reached not in seen:
                seen.add(reached)
                queue.append((reached, (*route, step)))
    return None


def by_blobs(old: Entry | None, new: Entry | None, steps: Sequence[Step]) -> Route | None:
    """A chain from old blob to new. Matching `to` alone would let a merge drop an update."""

    def moves(entry: Entry | None) -> Iterator[tuple[Step, Entry | None]]:
        for step in steps:
            if step.old == (entry and entry.oid):
                mode = step.mode or (entry.mode if entry else PLAIN_MODE)
                yield step, Entry(mode, step.new) if step.new else None

    return shortest_route(old, moves, lambda entry: entry == new)


def by_edits(old: str, edits: Sequence[str], steps: Sequence[Step]) -> Route | None:
    """The file moved on underneath the steps, and its hunks are exactly those of some of them."""
    usable = [step for step in steps if step.edits and step.new and not step.mode]
    for route in _exact_covers(Counter(edits), usable):
        # An unbroken chain names its result, which by_blobs has already found to be another one.
        if not _is_chain(old, route) and not _skips_a_link(old, route, steps):
            return route
    return None


def by_entries(old: Entries, new: Entries, steps: Sequence[Step], *, readd: bool) -> Route | None:
    """Whole steps lead each old entry to its new text. Entries that are new need no step."""
    route: Route = ()
    settled: set[str] = set()
    # Steps on different entries commute, so each tangle of them is searched apart.
    for name in old:
        if name in settled or old[name] == new.get(name):
            continue
        names, related = _linked_entries(name, old, steps)
        found = _entry_route({name: old[name] for name in names}, new, related, readd)
        if found is None:
            return None
        route += found
        settled |= names
    return route or None


def _linked_entries(name: str, old: Entries, steps: Sequence[Step]) -> tuple[set[str], list[Step]]:
    """The entries that share a step with this one, directly or not, and those steps."""
    names = {name}
    while True:
        related = [step for step in steps if not names.isdisjoint(step.entries)]
        wider = names.union(*(old.keys() & step.entries.keys() for step in related))
        if wider == names:
            return names, related
        names = wider


def _entry_route(old: Entries, new: Entries, steps: Sequence[Step], readd: bool) -> Route | None:
    Digests = tuple[str | None, ...]

    def moves(state: Digests) -> Iterator[tuple[Step, Digests]]:
        for step in steps:
            edits = [step.entries.get(name, (at, at)) for name, at in zip(old, state, strict=True)]
            # An entry that was removed may have come back, which is free, before this step.
            if all(at in (was, None) for at, (was, _) in zip(state, edits, strict=True)):
                yield step, tuple(to for _, to in edits)

    def arrived(state: Digests) -> bool:
        pairs = zip(old, state, strict=True)
        return all(at == new.get(name) or (readd and at is None) for name, at in pairs)

    start: Digests = tuple(old.values())
    return shortest_route(start, moves, arrived)


def _exact_covers(edits: Counter[str], steps: Sequence[Step]) -> Iterator[Route]:
    counted = [Counter(step.edits) for step in steps]
    stack: list[tuple[Counter[str], tuple[int, ...]]] = [(edits, ())] if edits else []
    for _ in range(_SEARCH_LIMIT):
        if not stack:
            return
        rest, used = stack.pop()
        if not rest:
            yield tuple(steps[index] for index in used)
            continue
        first = next(iter(rest))
        stack += [
            (rest - offered, (*used, index))
            for index, offered in enumerate(counted)
            if first in offered and index not in used and offered <= rest
        ]


def _skips_a_link(start: str, route: Route, steps: Sequence[Step]) -> bool:
    """Whether the route ends at a blob from which a step goes on: that edit was taken back."""
    reached: set[str | None] = {start}
    for _ in route:
        reached |= {step.new for step in route if step.old in reached}
    ends = reached - {step.old for step in route}
    made = {edit for step in route for edit in step.edits}
    onward = (step for step in steps if step.old in ends and not step.cumulative)
    return not all(step.edits and made.issuperset(step.edits) for step in onward)


def _is_chain(start: str | None, steps: Route) -> bool:
    following = {step.old: step.new for step in steps}
    for _ in steps:
        if start not in following:
            return False
        start = following.pop(start)
    return True

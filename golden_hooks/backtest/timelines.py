"""Follow each expectation through the commits, and find those that churn or come back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from golden_hooks.backtest.outcomes import Outcome, Transition
from golden_hooks.guard.model import Address

CHURN_FROM = 3
"""How many commits must rewrite an expectation for it to churn."""
FLIPS_FROM = 2
"""How often an expectation must return to an earlier value for it to flip, as in A, B, A, B."""
BLANKET_FROM = 10
"""How many rewrites make a commit a blanket update."""


class Event(NamedTuple):
    at: int
    """The commit's index among the outcomes."""
    old: str | None
    new: str | None
    needs_marker: bool


class Timeline(NamedTuple):
    name: Address
    """The expectation's last name."""
    events: Sequence[Event]


class Group(NamedTuple):
    """The expectations of which the same is true in the same commits."""

    names: Sequence[Address]
    commits: Sequence[Outcome]
    """Oldest first."""


def timelines(outcomes: Sequence[Outcome]) -> list[Timeline]:
    """The changes of each expectation, under whatever names. `outcomes` are oldest first."""
    files: defaultdict[str, dict[str, list[Event]]] = defaultdict(dict)
    displaced: list[Timeline] = []

    def take(one: Transition) -> list[Event]:
        # A name that was removed earlier goes on with its timeline when it is added again.
        name = one.old_name or one.new_name
        return files[name.path].pop(name.entry, []) if name else []

    def put(name: Address, events: list[Event]) -> None:
        if earlier := files[name.path].get(name.entry):
            displaced.append(Timeline(name, earlier))
        files[name.path][name.entry] = events

    for at, outcome in enumerate(outcomes):
        changes = [(one, True) for one in outcome.rewrites] + [(one, False) for one in outcome.free]
        # All old names are vacated before any is filled, since values may shift along. Removals
        # are filed first and additions take last, so that the name goes to the value that has it.
        changes.sort(key=lambda change: (bool(change[0].new_name), not change[0].old_name))
        taken = [take(one) for one, _ in changes]
        moved = [(new, files.pop(old, {})) for old, new in outcome.moved_files.items()]
        for (one, needs_marker), events in zip(changes, taken, strict=True):
            if (one.old_value != one.new_value and (events or one.old_value)) or needs_marker:
                events.append(Event(at, one.old_value, one.new_value, needs_marker))
            if events and (name := one.new_name or one.old_name):
                put(name, events)
        for path, entries in moved:
            for entry, events in entries.items():
                put(Address(path, entry), events)
    return displaced + [
        Timeline(Address(path, entry), events)
        for path, entries in files.items()
        for entry, events in entries.items()
    ]


def churning(found: Sequence[Timeline], outcomes: Sequence[Outcome]) -> list[Group]:
    """The expectations that were rewritten most often, with the commits that did so."""
    rewritten = ((one.name, [e.at for e in one.events if e.needs_marker]) for one in found)
    return _grouped(((name, ats) for name, ats in rewritten if len(ats) >= CHURN_FROM), outcomes)


def flipping(found: Sequence[Timeline], outcomes: Sequence[Outcome]) -> list[Group]:
    """The expectations that keep returning to earlier values, with the commits in which they do."""
    returns = ((one.name, [back.at for _, back in _round_trips(one.events)]) for one in found)
    return _grouped(((name, ats) for name, ats in returns if len(ats) >= FLIPS_FROM), outcomes)


def changed_back(found: Sequence[Timeline], outcomes: Sequence[Outcome]) -> list[Group]:
    """The values that a blanket update changed and a later commit restored, with both commits.

    The smallest share of its update comes first: that is a slip, where the whole is a revert.
    """
    trips = (
        (one.name, [away.at, back.at])
        for one in found
        for away, back in _round_trips(one.events)
        if away.needs_marker and len(outcomes[away.at].rewrites) >= BLANKET_FROM
    )
    groups = _grouped(trips, outcomes)
    return sorted(groups, key=lambda group: len(group.names) / len(group.commits[0].rewrites))


def _round_trips(events: Sequence[Event]) -> Iterator[tuple[Event, Event]]:
    """Each event that brings a value back, after the event that last took that value away."""
    left: dict[str | None, Event] = {}
    for event in events:
        if event.new and event.new != event.old and event.new in left:
            yield left[event.new], event
        left[event.old] = event


def _grouped(
    found: Iterable[tuple[Address, Sequence[int]]], outcomes: Sequence[Outcome]
) -> list[Group]:
    """Those with the most commits come first, and then the most recent."""
    names: defaultdict[tuple[int, ...], list[Address]] = defaultdict(list)
    for name, ats in found:
        names[tuple(ats)].append(name)
    order = sorted(names, key=lambda ats: (len(ats), ats[::-1]), reverse=True)
    return [Group(sorted(names[ats]), [outcomes[at] for at in ats]) for ats in order]

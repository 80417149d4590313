"""The steps that a main line took, for judging its promotion into another branch.

A main line prunes its markers, so the net change of a week shows few of them. Its commits are
judged one by one instead, and each approved rewrite becomes a step. Free renames are followed, so
that every step is filed under the name that its expectation had at the start.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from golden_hooks.guard.model import PLAIN_MODE, Address, Result, Rewrite, Step


class MainLineSteps:
    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = set(paths)
        """The files that are followed. A file that takes one of their values joins them."""
        self._seen: set[tuple[str, Address]] = set()
        self._steps: defaultdict[Address, list[Step]] = defaultdict(list)
        self._first_names: dict[Address, Address | None] = {}
        """Where it differs from the present name; None for a name that is new or vacant."""

    def add_commit(self, result: Result, marked: Iterable[Step]) -> None:
        """Take in the next commit: its result, and the steps of the markers that it adds."""
        rewrites = [rewrite for rewrite in result.rewrites if rewrite.address.path in self.paths]
        used = {_identity(step) for rewrite in rewrites for step in rewrite.covering}
        self._seen |= used
        # A marker may be committed apart from the change that it approves.
        for step in marked:
            if step.address.path in self.paths and _identity(step) not in used:
                self._seen.add(_identity(step))
                self._steps[self._first_name(step.address) or step.address].append(step)
        for rewrite in rewrites:
            if name := self._first_name(rewrite.address) if rewrite.old else rewrite.address:
                self._steps[name] += _exact_steps(rewrite)
        pairs = [*result.renamed, *((one.old, one.new) for one in rewrites if one.covering)]
        moves = [
            (old.address, new and new.address)
            for old, new in pairs
            if old and old.address.path in self.paths
        ]
        arrivals = {new: self._first_name(old) for old, new in moves if new}
        self._first_names |= dict.fromkeys(old for old, _ in moves)
        self._first_names |= dict.fromkeys(value.address for value in result.added)
        self._first_names |= arrivals
        self.paths |= {name.path for name in arrivals}

    def in_place_of(self, steps: Iterable[Step]) -> list[Step]:
        """These steps of the net change, with the main line's own in place of those it took."""
        found = [step for step in steps if _identity(step) not in self._seen]
        names = self._first_names.items()
        last_names = {first: last for last, first in names if first and first != last}
        for first in {**self._steps, **last_names}:
            own = self._steps[first] or [Step(first, None, None)]
            for step in own:
                if step.old or step.new or first in last_names:
                    target = last_names.get(first, step.target)
                    approval = step.approval._replace(fork=None)
                    found.append(
                        step._replace(address=first, origin=first, target=target, approval=approval)
                    )
        return found

    def _first_name(self, address: Address) -> Address | None:
        return self._first_names.get(address, address)


def _exact_steps(rewrite: Rewrite) -> list[Step]:
    """The covering steps, each from the very old value to the new, so that they chain."""
    old, new = rewrite.old, rewrite.new
    mode = new.mode if new and new.mode != (old.mode if old else PLAIN_MODE) else None
    if rewrite.is_replaced:
        return list(rewrite.covering)
    return [
        step._replace(old=old and old.id, new=new and new.id, mode=mode, target=None)
        for step in rewrite.covering
    ]


def _identity(step: Step) -> tuple[str, Address]:
    return step.approval.source, step.address

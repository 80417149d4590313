"""The steps that a main line took, for judging its promotion into another branch.

A main line prunes its markers, so the net change of a week shows few of them. Its commits are
judged one by one instead, and each approved rewrite becomes a step. Free renames are followed, so
that every step is filed under the name that its expectation had at the start.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from golden_hooks.guard.model import Address, Result, Rewrite, Step


class MainLineSteps:
    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = set(paths)
        """The files that are followed. A file that takes one of their values joins them."""
        self._seen: set[tuple[str, Address]] = set()
        self._runs: defaultdict[Address, list[list[Rewrite]]] = defaultdict(list)
        """Each expectation's approved rewrites, in runs where one starts as the last one ended."""
        self._apart: defaultdict[Address, list[Step]] = defaultdict(list)
        """The steps of markers that were committed apart from the change that they approve."""
        self._replacements: list[Step] = []
        """Those among them that give a reused name a new value. No rename applies to them."""
        self._left_behind: dict[Address, list[Step]] = {}
        """An expectation's steps up to its rename. They cover a copy that stays under the name."""
        self._first_names: dict[Address, Address | None] = {}
        """Each renamed expectation's name at the start; None for a name that is new or vacant."""

    def add_commit(self, result: Result, marked: Iterable[Step]) -> None:
        """Take in the next commit: its result, and the steps of the markers that it adds."""
        approved = [one for one in result.rewrites if one.covering and self._follows(one.address)]
        used = {_identity(step) for rewrite in approved for step in rewrite.covering}
        self._seen |= used
        for step in marked:
            if self._follows(step.address) and _identity(step) not in used:
                self._seen.add(_identity(step))
                name = self._first_name(step.address)
                if not name and step.new and not step.target:
                    self._replacements.append(step)
                else:
                    self._apart[name or step.address].append(step)
        # A rewrite in place comes first, since its value is the one that a successor leaves.
        for rewrite in sorted(approved, key=lambda one: one.old_stays):
            if rewrite.old_stays:
                self._leave_behind(rewrite.address)
            if name := self._first_name(rewrite.address) if rewrite.old else rewrite.address:
                runs = self._runs[name]
                if not (runs and _goes_on(runs[-1][-1], rewrite)):
                    runs.append([])
                runs[-1].append(rewrite)
        for old, _ in result.renamed:
            self._leave_behind(old.address)
        pairs = [*result.renamed, *((rewrite.old, rewrite.new) for rewrite in approved)]
        moves = [(old.address, new) for old, new in pairs if old and self._follows(old.address)]
        arrivals = {new.address: self._first_name(old) for old, new in moves if new}
        self._first_names |= dict.fromkeys(old for old, _ in moves)
        self._first_names |= dict.fromkeys(value.address for value in result.added)
        self._first_names |= arrivals
        self.paths |= {name.path for name in arrivals}

    def in_place_of(self, steps: Iterable[Step], abandoned: Container[Address]) -> list[Step]:
        """These steps of the net change, with the main line's own in place of those it took."""
        found = [step for step in steps if _identity(step) not in self._seen]
        found += self._replacements
        found += [
            step._replace(address=name, origin=None, approval=step.approval._replace(fork=None))
            for name, own in self._left_behind.items()
            for step in own
            if name in abandoned
        ]
        names = self._first_names.items()
        last_names = {first: last for last, first in names if first and first != last}
        for first in {**self._runs, **self._apart, **last_names}:
            own = [step for run in self._runs[first] for step in _spanning(run)]
            own += self._apart[first]
            if not own and first in last_names:
                own = [Step(first, None, None)]  # It only records the rename.
            found += [
                step._replace(
                    address=first,
                    origin=None,
                    target=last_names.get(first, step.target),
                    approval=step.approval._replace(fork=None),
                )
                for step in own
            ]
        return found

    def _leave_behind(self, name: Address) -> None:
        if name in self._runs and self._first_name(name) == name:
            self._left_behind[name] = [step for run in self._runs[name] for step in _spanning(run)]

    def _follows(self, address: Address) -> bool:
        return address.path in self.paths

    def _first_name(self, address: Address) -> Address | None:
        return self._first_names.get(address, address)


def _goes_on(earlier: Rewrite, later: Rewrite) -> bool:
    return bool(earlier.new and later.old and earlier.new.key == later.old.key)


def _spanning(run: list[Rewrite]) -> Iterator[Step]:
    """A run's steps, each from its first value to its last. The values between are superseded."""
    first, last = run[0].old, run[-1].new
    old, (new, mode) = first.id if first else None, last.key if last else (None, None)
    for rewrite in run:
        for step in rewrite.covering:
            yield step._replace(old=old, new=new, mode=mode, target=None)


def _identity(step: Step) -> tuple[str, Address]:
    return step.approval.source, step.address

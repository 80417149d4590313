"""The steps of one change, sorted by the expectation that they are about. Each is spent once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from golden_hooks.guard.model import Address, Route, Step
from golden_hooks.guard.values import Version

_NUMBER = re.compile(r"\W*\d*")


class StepPool:
    """A trail is a set of names that renames connect, with the steps that name any of them."""

    def __init__(self, steps: Iterable[Step]) -> None:
        self._leader: dict[Address, Address] = {}
        self._names: dict[Address, list[Address]] = {}
        self._steps: defaultdict[Address, list[Step]] = defaultdict(list)
        self._in_file: defaultdict[str, list[Step]] = defaultdict(list)
        self._spent: dict[int, Step] = {}
        for step in steps:
            self._steps[step.address].append(step)
            for address in step.addresses:
                self.connect(step.address, address)
            for path in {address.path for address in step.addresses}:
                self._in_file[path].append(step)

    def __bool__(self) -> bool:
        return bool(self._steps)

    @property
    def paths(self) -> list[str]:
        return list(self._in_file)

    def names_file(self, path: str) -> bool:
        return path in self._in_file

    def connect(self, one: Address, other: Address) -> None:
        """Note that two names stood for the same expectation."""
        large, small = sorted(map(self._lead, (one, other)), key=lambda it: -len(self._names[it]))
        if large != small:
            self._leader |= dict.fromkeys(self._names[small], large)
            self._names[large] += self._names.pop(small)

    def connect_files(self, path: str, moved_to: str) -> None:
        for step in list(self._in_file.get(path, ())):
            for address in step.addresses:
                if address.path == path:
                    self.connect(address, address._replace(path=moved_to))

    def names(self, address: Address) -> list[Address]:
        """The names on the trail of this one."""
        return self._names[self._leader[address]] if address in self._leader else [address]

    def steps(self, *addresses: Address) -> list[Step]:
        """The unspent steps on the trails of these names."""
        leaders = dict.fromkeys(self._leader[it] for it in addresses if it in self._leader)
        named = (self._steps.get(name, ()) for it in leaders for name in self._names[it])
        return [step for steps in named for step in steps if id(step) not in self._spent]

    def siblings(self, version: Version) -> list[Step]:
        """The unspent steps that name the same test, under any number."""
        test = version.outline and version.outline.test
        return [
            step
            for step in self._in_file.get(version.address.path, ())
            if test
            and id(step) not in self._spent
            and step.address.entry.startswith(test)
            and _NUMBER.fullmatch(step.address.entry, len(test))
        ]

    def of_test(self, versions: Sequence[Version]) -> list[Step]:
        """The unspent steps about any of one test's values."""
        named = self.steps(*(version.address for version in versions))
        return list({id(it): it for it in (*named, *self.siblings(versions[0]))}.values())

    def trails(self) -> Iterator[tuple[list[Address], list[Step]]]:
        """The names and the unspent steps of each trail that has any."""
        for leader, names in self._names.items():
            if steps := self.steps(leader):
                yield names, steps

    def is_unspent(self, route: Iterable[Step]) -> bool:
        return self._spent.keys().isdisjoint(map(id, route))

    def spend(self, route: Route) -> None:
        self._spent.update((id(step), step) for step in route)  # Held, so that no id is reused.

    def _lead(self, address: Address) -> Address:
        if address not in self._leader:
            self._leader[address] = address
            self._names[address] = [address]
        return self._leader[address]

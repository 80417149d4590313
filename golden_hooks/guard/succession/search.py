"""The state of the search for successors: the values read so far, and what is known of them."""

from __future__ import annotations

from collections import defaultdict
from functools import cache, cached_property

from golden_hooks.expectations import table
from golden_hooks.git.change import Change
from golden_hooks.guard.model import Address, Place, Sides, Succession, Value
from golden_hooks.guard.pairing import own_name
from golden_hooks.guard.scope import Guard, is_foreign
from golden_hooks.guard.succession.changed_tests import changed_tests
from golden_hooks.guard.succession.moved_files import MovedFiles
from golden_hooks.guard.values import FileVersion, ValueStore


class Search:
    def __init__(self, change: Change, guard: Guard, store: ValueStore, sides: Sides) -> None:
        self.change, self.guard, self.store, self.sides = change, guard, store, sides
        self.tests, self.moved = changed_tests(change, guard), MovedFiles(change, guard)
        self.before, self.after = dict(sides.before), dict(sides.after)
        self.files, self.moved_files = dict(sides.files), dict(sides.moved_files)
        self.new, self.removed = (
            [value for name, value in one.items() if name not in other and is_foreign(name.path)]
            for one, other in ((sides.after, sides.before), (sides.before, sides.after))
        )
        self.places: dict[Address, Place] = {}
        self.abandoned: set[Address] = set()
        self.carried: dict[Address, Address] = {}
        self.preferred: dict[Address, Address] = {}
        self.revived: set[Address] = set()
        self.values_in = cache(self._load)
        self._read_moved_files()

    def result(self) -> Sides:
        """The sides with their succession, and with the further files that it refers to."""
        return self.sides._replace(
            before=self.before,
            after=self.after,
            files=self.files,
            moved_files=self.moved_files,
            succession=Succession(
                self.places, self.abandoned, self.carried, self.preferred, self.revived
            ),
        )

    def _read_moved_files(self) -> None:
        """Read the moved files whose tests have new values too, since those may replace them."""
        sites, change = self.tests.sites, self.change
        if not (self.moved_files and sites.sources):
            return
        paths = {new.address.path for new in self.new}
        with_news = {site.sources for path in paths for site in sites.of(path)}
        for old, new in list(self.moved_files.items()):
            entry = change.paths[new].new
            is_near = any(site.sources in with_news for site in sites.of(new))
            if is_near and entry and self.guard.covers(new):
                del self.moved_files[old]
                files = [self.store.whole(FileVersion(one, entry, False)) for one in (old, new)]
                self.files |= {old: (files[0], None), new: (None, files[1])}
                gone, added = (self.store.values(file.file) or [file] for file in files)
                self.before.update((value.address, value) for value in gone)
                self.after.update((value.address, value) for value in added)
                self.removed += gone
                self.new += added

    @cached_property
    def twins(self) -> dict[Address, Address]:
        """The new name of each stored value that kept its own name while its file moved."""
        arrived = defaultdict(list)
        for new in self.new if self.removed else ():
            arrived[own_name(new), new.key, new.file.inline].append(new.address)
        found = ((old.address, arrived[own_name(old), old.key, False]) for old in self.removed)
        return {old: names.pop(0) for old, names in found if names}

    def existed(self, name: Address) -> bool:
        """Whether there was such a value before the change. Its file is read if need be."""
        self.values_in(name.path)
        return name in self.before

    def _load(self, path: str) -> list[Value]:
        """The old values of a snapshot file. If it is unchanged, they join both sides."""
        if path in self.files:
            old = self.files[path][0]
            values = [] if not old or old.file.inline else self.store.values(old.file) or [old]
            return [value for value in values if value.address in self.before]
        entry = None if path in self.change.paths else self.change.after.entry(path)
        if not (entry and entry.is_file and self.guard.covers_afterwards(path)):
            return []
        whole = self.store.whole(FileVersion(path, entry, inline=False))
        values = (table.may_have_reader(path) and self.store.values(whole.file)) or [whole]
        self.files[path] = whole, whole
        for side in (self.before, self.after):
            side.update((value.address, value) for value in values)
        return values

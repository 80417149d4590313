"""Pair the expectations of a change's two sides by name, and find those that differ."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from golden_hooks.common import layout
from golden_hooks.expectations import table
from golden_hooks.git.change import Change
from golden_hooks.guard.model import Address, Step
from golden_hooks.guard.pool import StepPool
from golden_hooks.guard.renumbering import Pairs, align, by_name
from golden_hooks.guard.routes import by_chain
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.values import FileVersion, Version, VersionStore


class Differences:
    """The expectations of these paths that do not have the same name and value on both sides."""

    def __init__(
        self,
        change: Change,
        guard: Guard,
        store: VersionStore,
        pool: StepPool,
        paths: Iterable[str],
    ):
        self._change, self._guard, self._store, self._pool = change, guard, store, pool
        self.changed: list[tuple[Version, Version]] = []
        self.renumbered: list[tuple[Version, Version]] = []
        self.gone: dict[Address, Version] = {}
        self.arrived: dict[Address, Version] = {}
        """Those that are still guarded after the change, and so can be a rename's new name."""
        self.overriding: list[Version] = []
        """New ones that need a marker."""
        self.before: dict[Address, Version] = {}
        self.after: dict[Address, Version] = {}
        """All that were read, the unchanged ones too."""
        self.shifted: set[tuple[str, str]] = set()
        """The tests whose values were paired by order and not by number."""
        self.pinned: set[Address] = set()
        """Gone values whose name now holds another, so that no rename excuses them."""
        self._source_changed: dict[FileVersion, bool] = {}
        for path in store.preloading({path: change.paths[path] for path in paths}):
            self._read(path)
        self._pair()

    def _read(self, path: str) -> None:
        guard, store = self._guard, self._store
        old, new = self._change.paths[path]
        inline = not guard.covers(path)
        if old and new and not inline and store.same_content(old, new):
            return
        files = [entry and FileVersion(path, entry, inline) for entry in (old, new)]
        sides = [store.versions(file) if file else [] for file in files]
        if None in sides or (old and new and old.mode != new.mode and not inline):
            sides = [[store.whole(file)] if file else [] for file in files]
        for versions, found in zip(sides, (self.before, self.after), strict=True):
            found.update((version.address, version) for version in versions or ())

    def _pair(self) -> None:
        tests: defaultdict[tuple[str, str] | None, tuple[list[Version], list[Version]]]
        tests = defaultdict(lambda: ([], []))
        for number, side in enumerate((self.before, self.after)):
            for version in side.values():
                tests[version.test][number].append(version)
        loose = tests.pop(None, ([], []))
        for test, (old, new) in tests.items():
            named = by_name(old, new)
            pairs = named
            if old and new and self._may_have_shifted(named, new[0]):
                pairs = align(old, new, self._pool.of_test([*old, *new])) or named
            if test and pairs is not named and (set(map(_names, pairs)) != set(map(_names, named))):
                self.shifted.add(test)
                self._sort(pairs)
                kept = len(new) >= len(old) and not old[0].file.inline
                self.pinned |= {it.address for it in old if kept and it.address in self.after}
            else:
                loose[0].extend(old)
                loose[1].extend(new)
        self._sort(by_name(*loose))

    def _sort(self, pairs: Pairs) -> None:
        for old, new in pairs:
            if old and new and old.value != new.value:
                self.changed.append((old, new))
            elif old and new and old.address != new.address:
                self.renumbered.append((old, new))
            elif old and not new:
                self.gone[old.address] = old
            elif new and not old and self._overrides(new):
                self.overriding.append(new)
            elif new and not old and self._guard.reaches_afterwards(new.address.path):
                self.arrived[new.address] = new

    def _may_have_shifted(self, named: Pairs, version: Version) -> bool:
        """Numbers shift only if the test's source changes."""
        if version.file.inline:
            return True
        steps = self._pool.steps
        if all(new and _is_led(old, new, steps(old.address)) for old, new in named if old):
            return False
        if (file := version.file) not in self._source_changed:
            sources = table.test_sources(file.path, self._store.data(file.entry))
            self._source_changed[file] = not self._changed_endings.isdisjoint(sources)
        return self._source_changed[file]

    @cached_property
    def _changed_endings(self) -> set[str]:
        """Each changed path, and each run of its last parts."""
        parts = (path.split("/") for path in self._change.paths)
        return {"/".join(own[at:]) for own in parts for at in range(len(own))}

    def _overrides(self, version: Version) -> bool:
        """Whether adding this expectation changes what is expected already."""
        path, change = version.address.path, self._change
        if path == layout.CONFIG:
            # Trailers are weaker than marker files, so even a first config must declare them.
            return self._guard.config.guard.trailers
        if version.outline and version.outline.overrides:
            return True
        is_new = change.paths[path].old is None and not version.file.inline
        return is_new and any(map(change.before.entry, table.overridden_files(path)))


def _is_led(old: Version, new: Version, steps: Sequence[Step]) -> bool:
    return old.value == new.value or by_chain(old.value, new.value, steps) is not None


def _names(pair: tuple[Version | None, Version | None]) -> tuple[Address | None, ...]:
    return tuple(side.address if side else None for side in pair)

"""Recognise the test files and input files that a change adds, renames or deletes.

Many tools name a snapshot after the file that its test reads: `cases/total.sql`, `total.golden`.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property

from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.git.snapshot import Entry
from golden_hooks.guard.model import Address
from golden_hooks.guard.pairing import most_alike, sample_of_code
from golden_hooks.guard.scope import Guard, is_foreign

_AMONG_TESTS = r"(?i)test|spec|fixture|example|case|input|e2e|\.rs$"
"""insta names a snapshot after the path of its module, so any Rust file counts."""
_PART = r"(?:[^\W_]|-|(?<!_)_(?!_))+"
"""A run of a name that may be the stem of a file: `a-b_c`, but not across insta's `__`."""
_MOST_SEARCHES = 50
"""For more names than this, it is faster to look at every file once."""


class MovedFiles:
    def __init__(self, change: Change, guard: Guard) -> None:
        self._change, self._guard = change, guard
        self._has_input = cache(self._has_unguarded_file)

    def renamed(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Of these files, each deleted one with the added one that it became."""
        sides = {path: self._change.paths[path] for path in paths}
        gone = {path: old for path, (old, new) in sides.items() if old and not new}
        added = {path: new for path, (old, new) in sides.items() if new and not old}
        # Only the suffix changed; then the same name and bytes; then the same bytes.
        for key in (
            lambda path, entry: posixpath.splitext(path)[0],
            lambda path, entry: (posixpath.basename(path), entry),
            lambda path, entry: entry,
        ):
            waiting = defaultdict(list)
            for path in reversed(added if gone else {}):
                waiting[key(path, added[path])].append(path)
            for path in list(gone):
                if found := waiting[key(path, gone[path])]:
                    del gone[path], added[found[-1]]
                    yield path, found.pop()
        olds, news = list(gone), list(added)
        if olds and news:
            samples = (
                [self._sample(0, path) for path in olds],
                [self._sample(1, path) for path in news],
            )
            for at, to in most_alike(*samples):
                if olds[at] in gone and news[to] in added:
                    del gone[olds[at]], added[news[to]]
                    yield olds[at], news[to]

    def renamed_inputs(self, names: Iterable[Address]) -> dict[Address, list[Address]]:
        """For each name that holds a renamed input's name, the same with the input's old one."""
        if not self._vanished:
            return {}
        earlier, folders = self._renames
        found = {}
        for name in names:
            found[name] = [
                _replaced(name, part, was)
                for part in _parts(name)
                for was in sorted(earlier.get(part, ()))
            ]
            # A snapshot beside its input moves with that.
            folder, file = posixpath.split(name.path)
            stem, dot, suffixes = file.partition(".")
            if moved := folders.get((folder, stem)):
                was = posixpath.join(posixpath.dirname(moved), _names_of(moved)[0] + dot + suffixes)
                found[name].append(name._replace(path=was))
        return found

    def inherited_snapshots(self) -> dict[Address, Address]:
        """Each unchanged file that bears a renamed input's new name, with the one it had before.

        Both are there, and the new name's was left behind when an earlier input went.
        """
        change = self._change
        if not (self._vanished and any(self._renames)):
            return {}
        inputs = self.added_inputs.values()
        added = (path for paths in inputs for path in paths if not self._had_namesake(path))
        names = sorted({_names_of(path)[0] for path in added} - {""})
        fragments = names if len(names) <= _MOST_SEARCHES else [""]
        listed = (
            (path, entry)
            for path, entry in self._named_after_renames()
            if any(part in path for part in fragments)
        )
        files = [Address(p) for p in self._guard.covered_among(listed) if p not in change.paths]
        return {
            name: old
            for name, earlier in (self.renamed_inputs(files) if files else {}).items()
            for old in earlier
            if old.path not in change.paths and change.after.entry(old.path)
        }

    def _named_after_renames(self) -> Iterator[tuple[str, Entry]]:
        """The files to which `renamed_inputs` may give an earlier name, and some others."""
        after, (earlier, folders) = self._change.after, self._renames
        for part in sorted(earlier) if len(earlier) <= _MOST_SEARCHES else [""]:
            yield from after.containing(part)
        for folder, stem in folders:
            yield from after.starting_with(posixpath.join(folder, stem))

    def _had_namesake(self, path: str) -> bool:
        prefix = posixpath.join(posixpath.dirname(path), f"{_names_of(path)[0]}.")
        return any(self._is_unguarded(one) for one, _ in self._change.before.starting_with(prefix))

    def lost_its_input(self, name: Address) -> bool:
        return not self._vanished.isdisjoint(_parts(name))

    def have_own_inputs(self, old: Address, new: Address) -> bool:
        """Whether `old` is named after an unchanged input, and `new` after another, added one."""
        for part in self.added_inputs.keys() & _parts(new):
            for was in (was for was in _parts(old) if _replaced(new, part, was) == old):
                for added in self.added_inputs[part]:
                    earlier = _replaced(Address(added), part, was).path
                    entry = self._change.after.entry(earlier)
                    if entry and earlier not in self._change.paths:
                        return entry != self._change.paths[added].new
        return False

    @cached_property
    def added_inputs(self) -> dict[str, list[str]]:
        """The inputs that the change adds, by each name that a snapshot may take from them."""
        found = defaultdict(list)
        for path in self._inputs:
            for name in _names_of(path) if self._change.paths[path].old is None else ():
                found[name].append(path)
        return dict(found)

    @cached_property
    def _renames(self) -> tuple[dict[str, set[str]], dict[tuple[str, str], str]]:
        """The vanished names that each new one replaces, and old paths by new folder and stem."""
        earlier, folders = defaultdict(set), {}
        for old, new in self.renamed(self._inputs):
            if _names_of(old)[0] in self._vanished:
                folders[posixpath.dirname(new), _names_of(new)[0]] = old
            for was, now in zip(_names_of(old), _names_of(new), strict=True):
                if was != now and was in self._vanished:
                    earlier[now].add(was)
        return dict(earlier), folders

    @cached_property
    def _inputs(self) -> list[str]:
        return [
            path
            for path, sides in self._change.paths.items()
            if None in sides and re.search(_AMONG_TESTS, path) and self._is_unguarded(path)
        ]

    @cached_property
    def _vanished(self) -> set[str]:
        """The stems and the folders' names that no input has any more where a deleted one was."""
        found = set()
        for path in self._inputs:
            if self._change.paths[path].new is None:
                folder, (stem, folder_name) = posixpath.dirname(path), _names_of(path)
                prefixes = {stem: posixpath.join(folder, f"{stem}."), folder_name: f"{folder}/"}
                found |= {name for name, at in prefixes.items() if not self._has_input(at)}
        return found - {""}

    def _has_unguarded_file(self, prefix: str) -> bool:
        return any(self._is_unguarded(path) for path, _ in self._change.after.starting_with(prefix))

    def _is_unguarded(self, path: str) -> bool:
        return is_foreign(path) and not self._guard.covers(path)

    def _sample(self, side: int, path: str) -> set[int]:
        with suppress(OversizedBlobError):
            entry = self._change.paths[path][side]
            return sample_of_code(self._change.after.content(entry) if entry else b"")
        return set()


def _names_of(path: str) -> tuple[str, str]:
    """What a snapshot may be named after: the file's stem, and its folder."""
    folder, name = posixpath.split(path)
    return name.partition(".")[0], posixpath.basename(folder)


def _parts(name: Address) -> list[str]:
    return re.findall(_PART, " ".join([*name.path.split("/")[-2:], name.entry]))


def _replaced(name: Address, part: str, other: str) -> Address:
    def replaced(text: str) -> str:
        return re.sub(_PART, lambda found: other if found[0] == part else found[0], text)

    *folders, parent, file = ["", *name.path.split("/")]
    path = "/".join([*folders, replaced(parent), replaced(file)]).removeprefix("/")
    return Address(path, replaced(name.entry))

"""Restore expectations to their last approved values, and leave the rest of their files alone.

A restore undoes only what the user was shown, or else refuses before it writes anything. It backs
up what it overwrites.
"""

from __future__ import annotations

import os
import posixpath
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from golden_hooks.baselines import targets
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.files import read_if_present, require_inside, write_atomically
from golden_hooks.expectations.model import Expectation
from golden_hooks.git import staging
from golden_hooks.git.change import Change, staged_change, work_tree_change
from golden_hooks.git.merges import conflict_stages
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.approve import splicing
from golden_hooks.guard.approve.pending import uncommitted_result
from golden_hooks.guard.model import Result, Rewrite, Value
from golden_hooks.guard.values import FileVersion

_Replacement = tuple[Value, Value]
"""The value that was shown, and the one to put in its place."""


class Backup:
    """Copies of files from before their first restore, under `work-tree/` and `staged/`."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._kept: set[str] = set()
        name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(2).hex()}"
        self.folder = os.path.join(repo.git_path(layout.BACKUPS), name)

    def keep(self, paths: Iterable[str], index: Snapshot) -> None:
        """Copy files, once. A symbolic link is saved as a file that contains its target."""
        for path in set(paths) - self._kept:
            location, entry = self._repo.absolute(path), index.entry(path)
            is_link = os.path.islink(location)
            on_disk = os.fsencode(os.readlink(location)) if is_link else read_if_present(location)
            for side, data in (("work-tree", on_disk), ("staged", entry and index.content(entry))):
                if data is not None:
                    write_atomically(os.path.join(self.folder, side, path), data, 0o600)
            self._kept.add(path)


class Restoration:
    """A plan to take rewrites back. Making one raises UsageError if any cannot be.

    A value comes from the index if the staged one is approved, and else from the change's base.
    """

    def __init__(
        self, repo: Repository, change: Change, rewrites: Sequence[Rewrite], guard: Sequence[str]
    ) -> None:
        self._repo, self._change, self._index = repo, change, Snapshot.of_index(repo)
        self._unmerged = conflict_stages(repo)
        self._on_disk: dict[str, bytes] = {}
        self._staged: dict[str, bytes] = {}
        self._checked_out: defaultdict[str, list[str]] = defaultdict(list)
        """The files to restore whole, by the tree that they come from."""
        self._added: list[str] = []
        for path in {rewrite.address.path for rewrite in rewrites}:
            self._require_room(path)
        staged = None if self._unmerged or change.kind == "range" else staged_change(repo)
        result = uncommitted_result(staged, guard) if staged else Result()
        entries, units = _entries_and_wholes(change, rewrites)
        successors = list(filter(_is_whole_successor, entries))
        if conflicted := sorted(path for path in self._unmerged if targets.unit_of(path) in units):
            raise UsageError(f"{conflicted[0]} has a conflict", "resolve it, and run git add")
        if units or successors:
            self._require_as_shown(units, successors)
        for rewrite in successors:
            self._plan_successor(*rewrite.values)
        self._plan_entries([one for one in entries if not _is_whole_successor(one)], result)
        self._plan_units(units, _approved_units(staged, result) if staged else set())

    def carry_out(self, backup: Backup) -> None:
        repo = self._repo
        staging.require_unlocked(repo)
        whole = [path for paths in self._checked_out.values() for path in paths]
        backup.keep([*self._on_disk, *whole, *self._added], self._index)
        for path, data in self._on_disk.items():
            location = repo.absolute(path)
            write_atomically(location, data, os.stat(location).st_mode & 0o777)
        for source, paths in self._checked_out.items():
            staging.restore(repo, source, paths)
        for path in self._added:
            os.unlink(repo.absolute(path))
        staging.stage(repo, self._added, contents=self._staged)

    # Single entries

    def _plan_entries(self, rewrites: Sequence[Rewrite], staged: Result) -> None:
        approved = {one.address: one.new for one in staged.rewrites if one.covering}
        replaced: defaultdict[FileVersion, list[_Replacement]] = defaultdict(list)
        moved: list[tuple[Value | None, Value | None]] = []
        for rewrite in rewrites:
            now, wanted = rewrite.new, approved.get(rewrite.address) or rewrite.old
            if now and wanted and stays_in_place(rewrite):
                replaced[now.file].append((now, wanted))
            else:
                moved.append((now, wanted))
        for file, pairs in replaced.items():
            self._plan_replacements(file, pairs)
        # Removed values come last and in order, because putting one back renumbers the later ones.
        for now, wanted in sorted(moved, key=lambda p: (not p[0], p[1].position if p[1] else 0)):
            if wanted:
                self._plan_return(now, wanted)
            elif now and not self._edit(now.file, partial(_removed, now)):
                raise UsageError(
                    f"{now.address.label} cannot be removed alone", "remove it by hand"
                )

    def _plan_replacements(self, file: FileVersion, pairs: Sequence[_Replacement]) -> None:
        held = splicing.held_in(file, self._read(file.path) or b"")
        for now, wanted in pairs:
            entry = _current_entry(now, held)
            if entry is None or entry.value not in (now.content(), wanted.content()):
                raise _changed(now.address.label)
        if not self._edit(file, partial(_replaced, file, pairs)):
            name = pairs[0][0].address.label if len(pairs) == 1 else f"a snapshot in {file.path}"
            raise UsageError(f"more than the value of {name} has changed", "put it back by hand")

    def _read(self, path: str) -> bytes | None:
        """A file on disk, with the edits that are planned so far."""
        require_inside(location := self._repo.absolute(path), self._repo.top)
        return self._on_disk.get(path) or read_if_present(location)

    def _plan_return(self, now: Value | None, wanted: Value) -> None:
        """A renamed entry gets its old name back if the format allows, and else keeps the new."""
        if self._edit(wanted.file, partial(splicing.with_entry, wanted.file, wanted=wanted)):
            return
        if now:
            self._plan_replacements(now.file, [(now, wanted)])
            return
        name, path = wanted.address.entry or wanted.address.path, wanted.file.path
        raise UsageError(f"'{name}' has no place left in {path}", "put it back by hand")

    def _edit(self, file: FileVersion, edit: Callable[[bytes], bytes | None]) -> bool:
        """Edit the file on disk, and in the index too if it has those entries."""
        on_disk = self._read(path := file.path)
        if on_disk is None or not (restored := edit(on_disk)):
            return False
        self._on_disk[path] = restored
        entry = None if path in self._unmerged else self._index.entry(path)
        indexed = self._staged.get(path) or (entry and self._index.content(entry))
        if indexed and (staged := edit(indexed)):
            self._staged[path] = staged
        return True

    # Whole files

    def _plan_successor(self, old: Value, new: Value) -> None:
        """Give a file that took another's place the content of that one."""
        path = new.address.path
        if old.outline or not (old.file.entry.is_file and new.file.entry.is_file):
            label = old.address.label
            raise UsageError(f"{path} cannot take the value of {label}", "edit it by hand")
        require_inside(self._repo.absolute(path), self._repo.top)
        self._on_disk[path] = self._index.checked_out(path, old.file.entry)
        if self._index.entry(path) == new.file.entry:
            self._staged[path] = old.content()

    def _plan_units(self, units: Mapping[str, list[Rewrite]], approved: set[str]) -> None:
        sources: dict[str | None, tuple[Change, set[str]]] = {}
        if from_index := approved.intersection(units):
            tree = self._repo.text("write-tree")
            sources[tree] = self._change.against(tree), from_index
        for unit in units.keys() - approved:
            # In a merge, the value that was shown as the old one may be the other parent's.
            parents, old = self._change.from_each_parent, units[unit][0].old
            holders = (
                p for p in parents if old and p.before.entry(old.file.path) == old.file.entry
            )
            parent = next(holders, self._change)
            sources.setdefault(parent.before.commit, (parent, set()))[1].add(unit)
        for source, (change, own) in sources.items():
            paths = {path: e for path, e in change.paths.items() if targets.unit_of(path) in own}
            held = {targets.unit_of(path) for path, entry in paths.items() if entry.old}
            # A baseline that only gained files, such as a variant, has an earlier version too.
            held |= {unit for unit in own if any(change.before.starting_with(f"{unit}/"))}
            if missing := sorted(own - held):
                raise UsageError(
                    f"there is no earlier version of {missing[0]}", "remove it by hand"
                )
            for path, entry in paths.items():
                self._require_room(path)
                if entry.old:
                    self._checked_out[str(source)].append(path)
                else:
                    require_inside(os.path.dirname(self._repo.absolute(path)), self._repo.top)
                    self._added.append(path)

    def _require_as_shown(
        self, units: Mapping[str, list[Rewrite]], successors: Sequence[Rewrite]
    ) -> None:
        """Refuse to restore a whole file or baseline if that would undo more than was shown."""
        shown, present = self._change, work_tree_change(self._repo)
        for unit, own in units.items():
            if shown.after.entry(unit) and any(one.old and one.old.file.inline for one in own):
                raise UsageError(
                    f"the snapshots of {unit} cannot be told from its code", "correct it by hand"
                )
        watched = {*units, *(rewrite.addresses[-1].path for rewrite in successors)}
        for path in {*shown.paths, *present.paths}:
            if targets.unit_of(path) in watched:
                entry = shown.after.entry(path)
                # A rewrite that is only staged leaves nothing on disk to lose.
                on_disk = present.after.entry(path)
                if on_disk not in (entry, shown.before.entry(path)):
                    raise _changed(path)
                if on_disk is None and os.path.lexists(self._repo.absolute(path)):
                    raise UsageError(f"an ignored file stands at {path}", "move it away, or add it")

    def _require_room(self, path: str) -> None:
        """Refuse if a folder is at the path, or a file at one of its folders. Git deletes those."""
        location = self._repo.absolute(path)
        is_folder = os.path.isdir(location) and not os.path.islink(location)
        if is_folder or any(self._index.starting_with(f"{path}/")):
            raise UsageError(f"{path} is now a folder", "move it away, and try again")
        folder = path
        while folder := posixpath.dirname(folder):
            location = self._repo.absolute(folder)
            if os.path.islink(location) or os.path.isfile(location) or self._index.entry(folder):
                raise UsageError(f"{folder} is no longer a folder", "move it away, and try again")


def companions(change: Change, rewrites: Sequence[Rewrite]) -> list[str]:
    """The other changed files of the same baselines, which are restored with these rewrites."""
    _, units = _entries_and_wholes(change, rewrites)
    own = {rewrite.address.path for rewrite in rewrites}
    changed = change.paths if any(map(layout.baseline_file, own)) else ()
    return [path for path in changed if path not in own and targets.unit_of(path) in units]


def _entries_and_wholes(
    change: Change, rewrites: Sequence[Rewrite]
) -> tuple[list[Rewrite], dict[str, list[Rewrite]]]:
    """Split rewrites into single entries, and the files or baselines to restore as a whole."""
    by_unit: dict[str, list[Rewrite]] = {}
    for rewrite in rewrites:
        by_unit.setdefault(targets.unit_of(rewrite.address.path), []).append(rewrite)
    by_entry, whole = [], {}
    for unit, own in by_unit.items():
        if all(_is_part_of_file(rewrite, change.after.entry(unit) is not None) for rewrite in own):
            by_entry += own
        else:
            whole[unit] = own
    return by_entry, whole


def _is_part_of_file(rewrite: Rewrite, file_is_there: bool) -> bool:
    value = rewrite.values[0]
    return rewrite.old_stays or bool(value.outline and (file_is_there or value.file.inline))


def stays_in_place(rewrite: Rewrite) -> bool:
    """Whether the old value goes under the new name, because that is the one a test now reads."""
    old, new = rewrite.old, rewrite.new
    is_retitled = old and new and old.outline and len(rewrite.paths) == 1 and old.key != new.key
    return bool(rewrite.keeps_name or rewrite.old_stays or is_retitled)


def _changed(name: str) -> UsageError:
    return UsageError(
        f"{name} has changed since it was shown", "see what is on disk with golden-hooks diff"
    )


def _is_whole_successor(rewrite: Rewrite) -> bool:
    return bool(rewrite.old_stays and rewrite.new and not rewrite.new.outline)


def _approved_units(staged: Change, result: Result) -> set[str]:
    """The files and baselines of which the index holds an approved new version."""
    changed = {targets.unit_of(path) for path in staged.paths}
    changed -= {targets.unit_of(path) for path, entry in staged.paths.items() if not entry.new}
    return changed - {targets.unit_of(rewrite.address.path) for rewrite in result.refused}


def _replaced(file: FileVersion, pairs: Sequence[_Replacement], data: bytes) -> bytes | None:
    """Put the wanted values in place of those shown, as far as `data` has their entries."""
    held, by_span = splicing.held_in(file, data), {}
    for now, wanted in pairs:
        entry = _current_entry(now, held)
        if entry and entry.subject in (now.subject, wanted.subject):
            by_span[entry.span] = wanted
    # Inline snapshots may share a constant, and are then restored together.
    names = {name: by_span[entry.span] for name, entry in held.items() if entry.span in by_span}
    return splicing.with_values(file, data, names)


def _current_entry(now: Value, held: splicing.Held) -> Expectation | None:
    """Where a value is now. Restoring an earlier inline snapshot of its test may renumber it."""
    was, named = now.outline, held.get(now.address.entry)
    if not (was and now.file.inline):
        return named
    shown = was.test, was.subject, now.content()
    if named and (named.test, named.subject, named.value) == shown:
        return named
    fitting = [one for one in held.values() if (one.test, one.subject, one.value) == shown]
    return fitting[0] if len(fitting) == 1 else named


def _removed(added: Value, data: bytes) -> bytes | None:
    """Remove an added entry that overrides another."""
    entry = splicing.held_in(added.file, data).get(added.address.entry)
    is_as_shown = entry and entry.value == added.content()
    return splicing.without(added.file, data, [added.address.entry]) if is_as_shown else None

"""Work out how to stage some rewrites of the work tree, and nothing else of their files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from golden_hooks.baselines import targets
from golden_hooks.common import layout
from golden_hooks.git.change import Change
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.approve import splicing
from golden_hooks.guard.model import Rewrite, Value


class StagingPlan(NamedTuple):
    whole: set[str]
    """The files to stage as they are on disk."""
    contents: Mapping[str, bytes]
    """For other files, the staged version with the chosen values put in."""
    left: tuple[str, ...]
    """The files in which the chosen values cannot be told from other edits."""


def plan_staging(work: Change, index: Snapshot, rewrites: Sequence[Rewrite]) -> StagingPlan:
    whole: set[str] = set()
    by_file: defaultdict[str, list[Rewrite]] = defaultdict(list)
    for rewrite in rewrites:
        for value in _moving(work, rewrite):
            if value.address.entry and not layout.baseline_file(value.address.path):
                by_file[value.address.path].append(rewrite)
            else:
                whole.add(value.address.path)
    # A baseline's checksum ties its files together.
    whole = targets.whole_units(whole, work.paths) | whole
    contents, left = {}, []
    for path, own in by_file.items():
        staged, on_disk = index.entry(path), work.after.entry(path)
        if staged == on_disk or path in whole:
            continue
        data = _with_rewrites(work, index.content(staged), path, own) if staged else None
        if data is None:
            left.append(path)
        elif on_disk is None or data == work.after.content(on_disk):
            whole.add(path)
        else:
            contents[path] = data
    return StagingPlan(whole, contents, tuple(left))


def _moving(work: Change, rewrite: Rewrite) -> list[Value]:
    """The values whose files must be staged.

    That is the new value, or the old one if it was removed. After a file was renamed, it is both.
    """
    old, new = rewrite.old, rewrite.new
    has_left = old and new and not rewrite.old_stays and not work.after.entry(old.address.path)
    return rewrite.values if has_left else rewrite.values[-1:]


def _with_rewrites(work: Change, data: bytes, path: str, own: Sequence[Rewrite]) -> bytes | None:
    """The staged bytes with these rewrites made; None if a name changes, or a value is new."""
    file, entry = own[0].values[0].file, work.after.entry(path)
    held = splicing.held_in(file, data)
    removed = {one.address.entry for one in own if not one.new}
    if entry is None:
        return b"" if removed == held.keys() else None
    wanted = {}
    for old, new in ((one.old, one.new) for one in own if one.new):
        if not (old and new and old.address == new.address):
            return None
        # With other assertions staged, the name may mean another snapshot there.
        there = held.get(old.address.entry)
        if there is None or there.subject not in (old.subject, new.subject):
            return None
        wanted[old.address.entry] = new
    if not removed.isdisjoint(splicing.held_in(file, work.after.content(entry)) if removed else ()):
        return None  # Later values took over their numbers.
    edited = splicing.with_values(file, data, wanted)
    return edited and splicing.without(file, edited, removed) if removed else edited

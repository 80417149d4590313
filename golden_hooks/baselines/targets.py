"""Resolve a name or path that a user types. Every command that takes a baseline uses this rule.

The first of these that exists wins:

1. the name, in the `.golden/` of the current folder, then of each folder above it;
2. the path, from the current folder, then from the top of the repository;
3. the only baseline of that name beneath the current folder, then beneath each folder above it.

Wherever a baseline's name may stand, so may a family's.
"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection, Iterable
from typing import Protocol

from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError


class PathRoot(Protocol):
    """A repository, or a project without git."""

    top: str

    def relative(self, path: str) -> str:
        """A path on disk, relative to the top and with `/`; empty for the top itself."""


def unit_of(path: str) -> str:
    """Return the folder of the baseline or ledger that holds a file, or else the file itself."""
    if file := layout.baseline_file(path):
        return file.folder
    home, found, _ = f"/{path}".partition(f"/{layout.LEDGER}/")
    return layout.join(home[1:], layout.LEDGER) if found else path


def select(root: PathRoot, target: str, paths: Collection[str]) -> set[str]:
    """Return the `paths` that `target` refers to, extended to whole baselines and ledgers."""
    for place in places(root, target):
        if found := _beneath(place, paths) or _of_family(root, place, paths):
            return whole_units(found, paths)
    files = filter(None, map(layout.baseline_file, paths))
    folder = nearest_namesake(root, target, {file.folder for file in files})
    if folder is None:
        return set()
    return {path for path in paths if unit_of(path) == folder} or {*_of_family(root, folder, paths)}


def whole_units(chosen: Iterable[str], paths: Iterable[str]) -> set[str]:
    """Return the `paths` that are chosen, or share a baseline or ledger with a chosen one."""
    units = set(map(unit_of, chosen))
    return {path for path in paths if unit_of(path) in units}


def places(root: PathRoot, target: str) -> list[str]:
    """Steps 1 and 2: list the paths that `target` may mean, in order, relative to the top."""
    if not target:
        return []
    if target.startswith(layout.FROM_TOP):
        return [target.removeprefix(layout.FROM_TOP).rstrip("/")]
    if os.path.isabs(target):
        return [root.relative(target)]
    is_path = any(step in (".", "..") for step in target.split("/"))
    named = [layout.join(home, layout.GOLDEN, target) for home in _ancestors(root) if not is_path]
    # Suggested commands give paths from the top, and may be pasted in any folder.
    return [*named, root.relative(target), posixpath.normpath(target)]


def nearest_namesake(root: PathRoot, name: str, folders: Iterable[str]) -> str | None:
    """Step 3: find the nearest baseline folder with this name. Raises UsageError on a tie.

    For a family, it returns the folder that a baseline with the family's name would have.
    """
    same_name = sorted(
        {
            posixpath.join(golden, name)
            for golden, own in map(posixpath.split, folders)
            if name in (own, layout.family_name(own))
        }
    )
    for ancestor in _ancestors(root):
        found = _beneath(ancestor, same_name)
        if len(found) > 1:
            raise UsageError(
                f"several baselines are named '{name}'", f"choose from {', '.join(found)}"
            )
        if found:
            return found[0]
    return None


def _ancestors(root: PathRoot) -> list[str]:
    """The current folder, then each one above it up to the top."""
    parts = root.relative(os.getcwd()).split("/")
    return ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]


def _beneath(folder: str, paths: Iterable[str]) -> list[str]:
    return [path for path in paths if not folder or f"{path}/".startswith(f"{folder}/")]


def _of_family(root: PathRoot, folder: str, paths: Iterable[str]) -> list[str]:
    """Return the files of the family at `folder`, or none if a baseline has that folder."""
    is_in_golden = posixpath.basename(posixpath.dirname(folder)) == layout.GOLDEN
    if not is_in_golden or os.path.isdir(os.path.join(root.top, folder)):
        return []
    return [path for path in paths if path.startswith(folder + layout.MEMBER)]

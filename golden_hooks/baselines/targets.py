"""Resolve the names and paths that a user types to files of the repository."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection, Iterable

from golden_hooks import layout
from golden_hooks.errors import UsageError
from golden_hooks.git.repository import Repository


def unit_of(path: str) -> str:
    """The baseline or ledger that a file belongs to, which changes as one; else the file itself."""
    if file := layout.baseline_file(path):
        return file.folder
    home, found, _ = f"/{path}".partition(f"/{layout.LEDGER}/")
    return layout.join(home[1:], layout.LEDGER) if found else path


def select(repo: Repository, target: str, paths: Collection[str]) -> set[str]:
    """Those of `paths` that a baseline's name, a file or a folder stands for, in whole units."""
    for place in places(repo, target):
        if found := [path for path in paths if not place or f"{path}/".startswith(f"{place}/")]:
            return whole_units(found, paths)
    files = [file for file in map(layout.baseline_file, paths) if file and file.name == target]
    folders = sorted({file.folder for file in files})
    if len(folders) > 1:
        raise UsageError(f"several baselines are named '{target}'", f"say {' or '.join(folders)}")
    return {path for path in paths if unit_of(path) in folders}


def whole_units(chosen: Iterable[str], paths: Iterable[str]) -> set[str]:
    units = set(map(unit_of, chosen))
    return {path for path in paths if unit_of(path) in units}


def places(repo: Repository, target: str) -> list[str]:
    """A name in the nearest `.golden/` folders, then a path from here, then one from the top."""
    if not target:
        return []
    if target.startswith(layout.FROM_TOP):
        return [target.removeprefix(layout.FROM_TOP).rstrip("/")]
    if os.path.isabs(target):
        return [repo.relative(target)]
    parts = repo.relative(os.getcwd()).split("/")
    homes = ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]
    named = [layout.join(home, layout.GOLDEN, target) for home in homes]
    # Suggested commands spell paths from the top, and may be pasted in any folder.
    return [*named, repo.relative(target), posixpath.normpath(target)]

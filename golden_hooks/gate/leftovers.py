"""Files that the checks of earlier runs left behind, such as an unignored `.coverage`.

Without this memory, one run on an empty change would make the work for the next to pass on.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from golden_hooks.files import write_atomically
from golden_hooks.gate.pack import evidence_path
from golden_hooks.git.repository import Repository
from golden_hooks.git.workspace import untracked_paths

_NAME = ".leftovers"
_SIZE_LIMIT = 16 * 1024 * 1024


def known_leftovers(repo: Repository) -> set[str]:
    """One that has been staged since is the user's own."""
    try:
        with open(evidence_path(repo.top, _NAME), "rb") as stream:
            listed = os.fsdecode(stream.read(_SIZE_LIMIT)).split("\0")
    except FileNotFoundError:
        return set()
    return set(listed).intersection(untracked_paths(repo))


def remember_leftovers(repo: Repository, paths: Iterable[str]) -> None:
    write_atomically(evidence_path(repo.top, _NAME), os.fsencode("\0".join(sorted(paths))))

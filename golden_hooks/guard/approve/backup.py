"""Copies of the files that a restore overwrites, kept in the git directory."""

from __future__ import annotations

import os
import time

from golden_hooks.common.files import read_if_present, write_atomically
from golden_hooks.git import staging
from golden_hooks.git.repository import Repository


class Backup:
    """Holds each file as it was before its first restore: in `work-tree/`, and in `staged/`."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._kept: set[str] = set()
        name = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.urandom(2).hex()}"
        self.folder = os.path.normpath(repo.git_path(f"golden-hooks-restored/{name}"))

    def keep(self, path: str) -> None:
        """A link is kept as a file that holds its target."""
        if path in self._kept:
            return
        location = self._repo.absolute(path)
        is_link = os.path.islink(location)
        on_disk = os.fsencode(os.readlink(location)) if is_link else read_if_present(location)
        staged = staging.staged_content(self._repo, path) or None
        for side, data in (("work-tree", on_disk), ("staged", staged)):
            if data is not None:
                write_atomically(os.path.join(self.folder, side, path), data, 0o600)
        self._kept.add(path)

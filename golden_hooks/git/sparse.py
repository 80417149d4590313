"""Files that a sparse checkout holds in the index only."""

from __future__ import annotations

import os

from golden_hooks.git.repository import Repository


def left_out(repo: Repository, *paths: str) -> list[str]:
    """The files at or under these paths that are tracked, but not checked out."""
    listed = repo.paths("--literal-pathspecs", "ls-files", "-z", "-t", "--", *paths)
    skipped = (line[2:] for line in listed if line[0] == "S")
    return [path for path in skipped if not os.path.lexists(repo.absolute(path))]


def read_left_out(repo: Repository, path: str) -> bytes | None:
    if os.path.isabs(path) or path not in left_out(repo, path):
        return None
    return repo.run("cat-file", "blob", f":0:{path}")

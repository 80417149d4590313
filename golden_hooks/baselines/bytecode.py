"""Keep Python from running the cached bytecode of a file that has since been edited."""

from __future__ import annotations

import contextlib
import os
import posixpath
from collections.abc import Iterable

from golden_hooks.git.repository import Repository

_SECOND = 10**9


def remove_stale_bytecode(repo: Repository, paths: Iterable[str]) -> None:
    """Delete each cached `.pyc` whose source was written later in the same second.

    Python compares only the source's size and whole seconds. It misses an edit of equal length that
    quickly follows a run, as when a hook runner puts unstaged changes aside.

    Only the folders that hold a Python file of `paths` are searched.
    """
    for folder in {posixpath.dirname(path) for path in paths if path.endswith(".py")}:
        cache = os.path.join(repo.absolute(folder), "__pycache__")
        for name in os.listdir(cache) if os.access(cache, os.R_OK | os.W_OK | os.X_OK) else ():
            source = os.path.join(repo.absolute(folder), f"{name.partition('.')[0]}.py")
            with contextlib.suppress(OSError):
                compiled = os.stat(path := os.path.join(cache, name)).st_mtime_ns
                edited = os.stat(source).st_mtime_ns
                if name.endswith(".pyc") and edited - edited % _SECOND <= compiled <= edited:
                    os.unlink(path)

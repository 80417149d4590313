"""Notice that commands have written in the project, where others that run at once could read it."""

from __future__ import annotations

import contextlib
import os
import re
import time
from collections.abc import Iterable, Sequence
from itertools import chain

from golden_hooks.baselines.format.meta import Meta
from golden_hooks.common import layout

_UNWATCHED = (".git", layout.GOLDEN, layout.LEDGER, "__pycache__", "node_modules", "site-packages")
CLOCK_STEP = 10_000_000
"""File times come from a clock that can lag by this many nanoseconds."""


def shares_project(meta: Meta) -> bool:
    """Whether its command runs in the project's own folder, beside other commands."""
    return meta.mode == "cmd" and not (meta.serial or meta.writes)


class Watch:
    """Starting one costs nothing. The folder is searched only when `written` is called."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._start = time.time_ns() - CLOCK_STEP

    def written(self, metas: Iterable[Meta], within: Sequence[str] | None = None) -> list[str]:
        """The files written since the start: in the folder, or at an absolute path in a command.

        If there are none, the folders in which a file came and went are returned.
        `within` limits the search of the folder to these paths.
        """
        commands = " ".join(meta.command or "" for meta in metas)
        named = re.findall(r"""(?<![\w./}])/(?!dev/(?!shm/)|proc/|sys/)[^\s"'<>|;&()]+""", commands)
        tops = [self._folder] if within is None else within
        files = [path for path in {*named, *tops} if os.path.isfile(path) and self._is_new(path)]
        folders = []
        for folder, children, names in chain.from_iterable(map(os.walk, tops)):
            files += filter(self._is_new, (os.path.join(folder, name) for name in names))
            unwatched = (os.path.join(folder, name) for name in children if name in _UNWATCHED)
            if self._is_new(folder) and not any(map(self._is_new, unwatched)):
                folders.append(folder)
            children[:] = [child for child in children if child not in _UNWATCHED]
        return sorted(set(files) or folders)

    def _is_new(self, path: str) -> bool:
        with contextlib.suppress(OSError):
            return self._start <= os.lstat(path).st_ctime_ns <= time.time_ns()
        return False

"""Lend private copies of the project to commands, and notice what they write undeclared."""

from __future__ import annotations

import contextlib
import math
import os
import posixpath
import tempfile
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.baselines.format.written import glob_problem
from golden_hooks.baselines.writes.copy import Copy, Original
from golden_hooks.common import system, tree
from golden_hooks.common.text import shell_word, some

Item = TypeVar("Item")
T = TypeVar("T")
_KEPT_FROM = 1000
"""The copies of a project with this many files are kept, so that the next run only updates them."""
_KEPT_SECONDS = 24 * 3600
_PATIENCE = 2
_SECONDS_PER_FILE = 1e-4
"""About what it takes to copy a small file."""
_SECONDS_PER_COMMAND = 2e-3
"""About what the shortest command takes."""


class Copies:
    """The copies of one folder. `project` is the path under which they are kept for reuse."""

    def __init__(self, original: Original, project: str) -> None:
        self.original = original
        self._prefix = f"{zlib.crc32(os.fsencode(project)):08x}-"
        self._changed = threading.Condition()
        self._holders: list[str] = []
        self._free: list[Copy] = []
        self._grows_at = 0.0
        self._commands = 0
        self._audits_each = True
        self._was_soiled = False
        self._took_last_kept = False

    @contextlib.contextmanager
    def lent(self, home: str) -> Iterator[Copy]:
        """Provide a copy that no other command uses. Raises BaselineFault for undeclared writes."""
        copy, is_clean = self._take(), False
        try:
            yield copy
            strays = copy.strays() if self._audits_each else []
            is_clean = not strays
        finally:
            if not is_clean:
                # Refreshing would also hide what earlier commands have written undeclared.
                self._was_soiled |= not self._audits_each and bool(copy.strays())
                copy.refresh()
            with self._changed:
                self._free.append(copy)
                self._changed.notify()
        files = [
            posixpath.relpath(f"/_/{name}", f"/_/{home}") for name in strays if name[-1] != "/"
        ]
        if files:
            raise undeclared(files)

    def audited_together(
        self,
        run: Callable[[Sequence[Item]], Iterable[T]],
        items: Sequence[Item],
        writes: Callable[[Item], bool],
    ) -> list[T]:
        """Return `run(items)`, but search each copy for undeclared writes only once, at the end.

        If there are any, no result from a copy is trusted, and those commands are run again, with a
        search after each.
        """
        writing = [at for at, item in enumerate(items) if writes(item)]
        self._commands = len(writing)
        self._audits_each = self._was_soiled = False
        try:
            results = list(run(items))
        finally:
            self._audits_each = True
        used = [copy for copy in self._free if copy.strays()]
        if used or self._was_soiled:
            for copy in used:
                copy.refresh()
            for at, result in zip(writing, run([items[at] for at in writing]), strict=True):
                results[at] = result
        return results

    def close(self) -> None:
        is_large = bool(self._free) and len(self.original.stamps) >= _KEPT_FROM
        if is_large and (shelf := _shelf()):
            for copy in self._free:
                with contextlib.suppress(OSError):
                    os.utime(copy.holder)
                    os.rename(copy.holder, os.path.join(shelf, self._prefix + os.urandom(8).hex()))
        for holder in self._holders:
            with contextlib.suppress(OSError):
                tree.remove(holder)

    def _take(self) -> Copy:
        with self._changed:
            while not self._free and (wait := self._grows_at - time.monotonic()) > 0:
                self._changed.wait(min(wait, 60))
            if self._free:
                return self._free.pop()
            self._grows_at = math.inf
        start = time.monotonic()
        try:
            copy = Copy(self._new_holder(), self.original)
            copy.refresh()
            return copy
        finally:
            with self._changed:
                self._grows_at = time.monotonic() + self._patience(time.monotonic() - start)
                self._changed.notify_all()

    def _patience(self, cost: float) -> float:
        """The seconds to wait before making another copy, if making the last one took `cost`.

        Waiting lets a few quick commands finish in the copies that exist. There is no wait if
        another copy would save more time than it takes, even with the shortest commands.
        """
        work, copies = self._commands * _SECONDS_PER_COMMAND, max(len(self._holders), 1)
        # Twice the cost, because each copy is scanned again at the end.
        if work / copies - work / (copies + 1) > 2 * cost:
            return 0
        if self._took_last_kept:
            cost = max(cost, len(self.original.stamps) * _SECONDS_PER_FILE)
        return _PATIENCE * cost

    def _new_holder(self) -> str:
        self._holders.append(folder := os.path.realpath(tempfile.mkdtemp(prefix="golden-hooks-")))
        holder = os.path.join(folder, "copy")
        shelf = _shelf() if len(self.original.stamps) >= _KEPT_FROM else None
        names = os.listdir(shelf) if shelf else []
        self._took_last_kept = sum(name.startswith(self._prefix) for name in names) == 1
        for name in names:
            kept = os.path.join(shelf or "", name)
            # Only one process can succeed in renaming a kept copy.
            with contextlib.suppress(OSError):
                if time.time() - os.stat(kept).st_mtime > _KEPT_SECONDS:
                    os.rename(kept, os.path.join(folder, name))
                elif name.startswith(self._prefix) and not os.path.exists(holder):
                    os.rename(kept, holder)
        return holder


def undeclared(files: Sequence[str]) -> BaselineFault:
    """The fault of a command that changed these files, given by their paths from its home."""
    pin, allow = shell_word(files[0]), shell_word(f"!{files[0]}")
    fix = f"pin it with --writes {pin}, or allow it with --writes {allow}"
    return BaselineFault(
        "undeclared-write",
        f"the command changed {some(files)}, which --writes does not name",
        "keep its files beneath the folder that it runs in" if glob_problem(files[0]) else fix,
    )


def _shelf() -> str | None:
    """The folder in which copies are kept between runs; None if it is not this user's alone."""
    return system.private_folder(os.path.join(tempfile.gettempdir(), "golden-hooks-copies"))

"""Count the passes of a command between two failures on the same files, as evidence of flakiness.

A pass is no event, so it is counted in the ledger's cache until the next failure records it.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from functools import cached_property

from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import changed_files, untracked_paths
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.format import names
from golden_hooks.ledger.format.canonical import sha


class PassCount:
    """The count for one command in one folder. A ledger that cannot hold it is no error."""

    def __init__(self, root: str, words: Sequence[str], folder: str) -> None:
        self._root, self._ledger = root, LedgerFolder(root)
        self._folder = folder
        self._name = f"{names.CACHE}/passes-{sha(repr((folder, words)))[:16]}"

    def read(self) -> int:
        """The passes since the last failure; 0 if any file has changed since then."""
        with contextlib.suppress(GoldenHooksError, OSError):
            return self._stored() or 0
        return 0

    def restart(self) -> None:
        with contextlib.suppress(GoldenHooksError, OSError):
            self._store(0)

    def add_pass(self) -> None:
        with contextlib.suppress(GoldenHooksError, OSError):
            if (count := self._stored()) is not None:
                self._store(count + 1)
            elif self._ledger.has(self._name):
                self._ledger.remove(self._name)

    def _stored(self) -> int | None:
        data = self._ledger.read(self._name, 1024)
        if not isinstance(data, bytes):
            return None
        state, _, count = data.partition(b" ")
        return int(count) if count.isdigit() and state == self._state else None

    def _store(self, count: int) -> None:
        self._ledger.write_derived(self._name, b"%b %d" % (self._state, count))

    @cached_property
    def _state(self) -> bytes:
        """A hash of the commit, the uncommitted files and the names of the variables."""
        with Repository.discover(self._folder) as repo:
            facts: list[object] = [repo.head, sorted(os.environ)]
            # A long ledger has thousands of files, which git need not look at.
            own = layout.join(repo.relative(self._root), layout.LEDGER)
            others = [] if own.startswith("../") else [f":(exclude,literal){own}"]
            for path in (*changed_files(repo, *others), *untracked_paths(repo, *others)):
                if not layout.in_ledger(path):
                    facts.append(path)
                    with contextlib.suppress(FileNotFoundError):
                        facts.append(os.lstat(repo.absolute(path)).st_mtime_ns)
        return sha(repr(facts)).encode()

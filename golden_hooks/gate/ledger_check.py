"""The `ledger` check: the chain is intact, and nothing wrote to it or to the judged files."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.files import read_if_present, write_atomically
from golden_hooks.common.globs import Globs
from golden_hooks.common.text import counted, some
from golden_hooks.gate.decision import EVIDENCE, Check
from golden_hooks.gate.pack import evidence_path
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import addable_paths, untracked_paths
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.format import names

_LEFTOVERS = ".leftovers"
_SIZE_LIMIT = 16 * 1024 * 1024
WriteStamp = tuple[int, ...] | None


class Writes(NamedTuple):
    ledger: list[str]
    files: list[str]
    created: list[str]
    """New files that git does not ignore. They were not judged."""


class Watch:
    """Detects any write to the judged files or the ledger, even one that was undone."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._ledger = self._stamps(self._ledger_paths())
        self._files = self._stamps(self._file_paths())
        self._globs = Globs(())
        self._named: dict[str, WriteStamp] = {}

    def include(self, patterns: Sequence[str]) -> list[str]:
        """Also watch the files that match these globs, ignored or not. Returns unmatched globs."""
        self._globs = Globs(patterns)
        self._globs.validate()
        self._named = self._named_stamps()
        wanted = (pattern for pattern in patterns if not pattern.startswith("!"))
        return [glob for glob in wanted if not any(map(Globs([glob]).matches, self._named))]

    def writes(self, unwatched: Collection[str]) -> Writes:
        ledger = self._stamps({*self._ledger, *self._ledger_paths()})
        files = self._stamps(path for path in self._files if path not in unwatched)
        written = [path for path, stamp in files.items() if stamp != self._files[path]]
        written += (path for path, _ in self._named.items() ^ self._named_stamps().items())
        return Writes(
            sorted(path for path, stamp in ledger.items() if stamp != self._ledger.get(path)),
            sorted(set(written)),
            [path for path in self._file_paths() if path not in self._files],
        )

    def _file_paths(self) -> list[str]:
        listed = addable_paths(self._repo)
        return [path for path in listed if not path.startswith(f"{layout.LEDGER}/")]

    def _named_stamps(self) -> dict[str, WriteStamp]:
        if not self._globs.patterns:
            return {}
        paths = filter(self._globs.matches, self._repo.paths("ls-files", "-z", "--cached", "-o"))
        # A database is often a link to the real file.
        return {
            path: _stamp(os.path.realpath(self._repo.absolute(path)))
            for path in paths
            if not (layout.in_ledger(path) or path.startswith(f"{EVIDENCE}/"))
        }

    def _ledger_paths(self) -> list[str]:
        # Not the lock or the caches: reading a ledger may write those.
        folder = LedgerFolder(self._repo.top)
        stored = (*folder.listing(names.RECORDS), *folder.listing(names.EVIDENCE))
        return [f"{layout.LEDGER}/{name}" for name in (names.JOURNAL, names.CHECKPOINT, *stored)]

    def _stamps(self, paths: Iterable[str]) -> dict[str, WriteStamp]:
        return {path: _stamp(os.path.join(self._repo.top, path)) for path in paths}


def _stamp(path: str) -> WriteStamp:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    if stat.S_ISDIR(status.st_mode):
        return (status.st_mode,)  # A submodule: building in it changes its folder's times.
    # A program can put back a file's bytes and its mtime, but not its ctime.
    return (status.st_mode, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def judge_ledger(fault: str, writes: Writes, events: int, watches_more: bool) -> Check:
    problems = [f"the ledger is not intact: {fault}"] if fault else []
    if writes.ledger:
        problems.append(f"the ledger was written to while the checks ran: {some(writes.ledger)}")
    if writes.files:
        problems.append(f"files were written to while the checks ran: {some(writes.files)}")
    if problems:
        return Check("ledger", "red", "; ".join(problems))
    chain = f"the chain of {counted(events, 'event')} is intact" if events else "the ledger is new"
    files = "tracked or watched files" if watches_more else "tracked files"
    return Check("ledger", "green", f"{chain}, and nothing wrote to it or to {files}")


def known_leftovers(repo: Repository) -> set[str]:
    """Return the files that earlier checks left behind and that are still untracked."""
    listed = read_if_present(evidence_path(repo.top, _LEFTOVERS), _SIZE_LIMIT)
    if not listed:
        return set()
    return set(os.fsdecode(listed).split("\0")).intersection(untracked_paths(repo))


def remember_leftovers(repo: Repository, paths: Iterable[str]) -> None:
    write_atomically(evidence_path(repo.top, _LEFTOVERS), os.fsencode("\0".join(sorted(paths))))

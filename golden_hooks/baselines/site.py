"""Where and with which environment the commands of one run of golden-hooks are started."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from golden_hooks.baselines.bytecode import remove_stale_bytecode
from golden_hooks.baselines.search_paths import redirected
from golden_hooks.common import system
from golden_hooks.common.environment import user_environment
from golden_hooks.common.errors import UsageError
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import addable_paths, ignored_paths

if TYPE_CHECKING:
    from golden_hooks.baselines.writes.pool import Copies

_INSTALLED = (".venv", "venv", "node_modules")


class Site:
    """`root` is the work tree `top`, or an export. Close it to remove its private copies."""

    def __init__(self, repo: Repository | None, top: str, root: str) -> None:
        self.repo = repo
        self._files: Iterable[str] | None = None
        """The work tree's files. Without them, git is asked when they are needed."""
        self.top = top
        self.root = root
        self._lock = threading.Lock()
        self._variables: dict[str, Mapping[str, str]] = {}
        self._copies: Copies | None = None
        self._is_prepared = False
        self._answering = threading.Lock()
        self._answers: dict[Hashable, str] = {}

    def look_ahead(self) -> None:
        """Scan the files to be copied now. If that fails, making the first copy raises."""
        with contextlib.suppress(OSError):
            _ = self.copies.original.stamps

    def at(self, root: str, files: Iterable[str]) -> Site:
        """This site if it has that root, so that its scan is reused; otherwise a new one."""
        site = self if root == self.root else Site(self.repo, self.top, root)
        site._files = files
        return site

    def place(self, home: str) -> Place:
        """`home` is an absolute path in `root`."""
        return Place(home, tuple(dict.fromkeys((self.root, self.top))), self)

    def variables(self, root: str) -> Mapping[str, str]:
        """The environment for commands in this folder or in a copy of it, before any pins."""
        with self._lock:
            if root not in self._variables:
                self._variables[root] = redirected(self.repo, self.top, root, self._own_variables)
            return self._variables[root]

    def prepare(self) -> None:
        """Call this before a command runs in `root` itself. Only the first call does any work."""
        with self._lock:
            if not self._is_prepared and self.repo and self.root == self.top:
                files = addable_paths(self.repo, "*.py") if self._files is None else self._files
                remove_stale_bytecode(self.repo, files)
            self._is_prepared = True

    def once(self, key: Hashable, compute: Callable[[], str]) -> str:
        """Return `compute()`, or what it returned for this key before."""
        with self._answering:
            if key not in self._answers:
                self._answers[key] = compute()
            return self._answers[key]

    @property
    def copies(self) -> Copies:
        # Few baselines have --writes, so the others do not pay for these imports.
        from golden_hooks.baselines.writes.copy import Original
        from golden_hooks.baselines.writes.pool import Copies

        with self._lock:
            if self._copies is None:
                self._copies = Copies(Original(self.root, self._ignored), self.top)
            return self._copies

    @cached_property
    def has_venv(self) -> bool:
        """Whether any folder of the work tree has a `.venv`. Without git, that is assumed."""
        return any(".venv" in path.split("/") for path in self._ignored)

    def close(self) -> None:
        if self._copies:
            self._copies.close()
            self._copies = None

    @cached_property
    def _ignored(self) -> Sequence[str]:
        return ignored_paths(self.repo) if self.repo else _INSTALLED

    @cached_property
    def _own_variables(self) -> dict[str, str]:
        return user_environment()


class Place(NamedTuple):
    """Where one baseline's commands run."""

    home: str
    roots: tuple[str, ...]
    """The absolute paths of the repository, which the repo-path mask hides."""
    site: Site

    def within(self, copy: str) -> Place:
        """The same place in a copy of the root."""
        return self._replace(home=os.path.normpath(os.path.join(copy, self.inner)))

    @property
    def inner(self) -> str:
        """The home's path from the root, with `/`; empty for the root itself."""
        if self.home == self.site.root:
            return ""
        path = system.relative_path(self.home, self.site.root)
        if path.split("/")[0] == "..":
            raise UsageError(f"{self.home} is outside {self.site.root}", "run the command there")
        return "" if path == "." else path

"""Fetch the commits that a CI checkout left out, and no more. No ref is created or moved."""

from __future__ import annotations

import base64
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from golden_hooks.errors import GitError, MissingHistoryError
from golden_hooks.git.repository import Repository

REMOTE = "origin"
_DEEPENING = ("--deepen=1", "--deepen=16", "--deepen=128", "--deepen=1024", "--unshallow")
_FETCH = (
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-recurse-submodules",
    "--no-auto-gc",
    "--no-write-fetch-head",
)
_FIX = "give the job the permission contents: read, or check out with fetch-depth: 0"

Result = TypeVar("Result")


def with_settings(env: Mapping[str, str], settings: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return variables that add git settings to those in `env`, without writing to disk."""
    count = env.get("GIT_CONFIG_COUNT", "")
    added: dict[str, str] = {}
    for number, (key, value) in enumerate(settings, int(count) if count.isdecimal() else 0):
        added |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        added["GIT_CONFIG_COUNT"] = str(number + 1)
    return added


class Remote:
    """A remote to fetch from. `token` goes only to `server`, and only via git's environment."""

    def __init__(self, repo: Repository, server: str = "", token: str = "") -> None:
        own = repo.with_variables(GIT_TERMINAL_PROMPT="0")
        # Retry without the token: the checkout's own credentials may have more access.
        self._logins = [own]
        if server and token:
            key = f"http.{server.rstrip('/')}/.extraheader"
            secret = base64.b64encode(f"x-access-token:{token}".encode()).decode()
            # The empty value drops a header that the checkout left: GitHub refuses two.
            headers = [(key, ""), (key, f"AUTHORIZATION: basic {secret}")]
            self._logins.insert(0, own.with_variables(**with_settings(own.env, headers)))
        self._tips: dict[str, None] = {}

    def view(self) -> Repository:
        """Reopen the repository, because an earlier instance has cached the history that it saw."""
        return self._logins[0].with_variables()

    def commit(self, oid: str) -> str:
        """Fetch one commit if it is missing. `with_history` can then deepen its history."""
        repo = self.view()
        if not repo.find_commit(oid):
            # A depth would make a full clone shallow.
            self._ask(*_FETCH, *(["--depth=1"] if repo.is_shallow else []), REMOTE, oid)
        found = repo.commit(oid)
        self._tips[found] = None
        return found

    def tip(self, ref: str) -> str | None:
        """The commit of a full ref name on the remote, fetched; None if there is no such ref."""
        try:
            listing = os.fsdecode(self._ask("ls-remote", REMOTE, ref))
        except GitError:
            copy = ref.replace("refs/heads/", f"refs/remotes/{REMOTE}/", 1)
            if copy != ref and (found := self.view().find_commit(copy)):
                return self.commit(found)
            raise
        rows = (line.partition("\t") for line in listing.split("\n"))
        return next((self.commit(oid) for oid, _, name in rows if name == ref), None)

    def is_tagged(self, commit: str) -> bool:
        """Ask the remote about tags, because a CI checkout fetches none."""
        listing = self._ask("ls-remote", "--tags", REMOTE)
        return any(line.startswith(commit.encode()) for line in listing.split(b"\n"))

    def with_history(self, work: Callable[[Repository], Result]) -> Result:
        """Run `work`, deepening a shallow clone and retrying while it fails for lack of history."""
        for step in _DEEPENING:
            repo = self.view()
            try:
                return work(repo)
            except MissingHistoryError:
                if not repo.is_shallow:
                    raise
            self._ask(*_FETCH, step, REMOTE, *self._tips)
        return work(self.view())

    def _ask(self, *args: str) -> bytes:
        failures = []
        for login in self._logins:
            try:
                return login.run(*args)
            except GitError as error:
                failures.append(error.cause)
        raise GitError(failures[0], _FIX)

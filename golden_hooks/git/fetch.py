"""Fetch the commits and files that a CI checkout left out. No ref is created or moved."""

from __future__ import annotations

import base64
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TypeVar

from golden_hooks.common.errors import GitError, MissingHistoryError
from golden_hooks.git import history
from golden_hooks.git.refs import HEADS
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

Returned = TypeVar("Returned")


def _with_settings(repo: Repository, settings: Iterable[str]) -> Repository:
    """Add git settings through the environment, which keeps a token off the command line.

    GIT_CONFIG_PARAMETERS is what `git -c` sets. The documented GIT_CONFIG_COUNT needs git 2.31.
    """
    quoted = ("'{}'".format(setting.replace("'", "'\\''")) for setting in settings)
    words = filter(None, (repo.env.get("GIT_CONFIG_PARAMETERS"), *quoted))
    return repo.with_variables(GIT_CONFIG_PARAMETERS=" ".join(words))


def signed_in(repo: Repository, server: str, token: str) -> Repository:
    """A view of the repository whose requests to `server` carry this token, and no other."""
    key = f"http.{server.rstrip('/')}/.extraheader"
    secret = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    # The empty value drops a header that the checkout left: GitHub refuses two.
    return _with_settings(repo, [f"{key}=", f"{key}=AUTHORIZATION: basic {secret}"])


class Remote:
    """A remote to fetch from. `token` goes only to `server`, and only via git's environment."""

    def __init__(self, repo: Repository, server: str = "", token: str = "") -> None:
        own = repo.with_variables(GIT_TERMINAL_PROMPT="0")
        # Logins are tried in order. The checkout's own comes last, and may have more access.
        self._logins = [own]
        if server and token:
            self._logins.insert(0, signed_in(own, server, token))
        self._tips: dict[str, None] = {}

    def view(self) -> Repository:
        """Reopen the repository, because an earlier instance has cached the history that it saw."""
        return self._logins[0].with_variables()

    def commit(self, oid: str) -> str:
        """Fetch one commit if it is missing. `with_history` can then deepen its history."""
        repo = self.view()
        if not repo.find_commit(oid):
            self._fetch_commits([oid])
        found = repo.commit(oid)
        self._tips[found] = None
        return found

    def tip(self, ref: str) -> str | None:
        """Fetch the commit that a full ref name has on the remote; None if there is no such ref."""
        try:
            listing = os.fsdecode(self._ask("ls-remote", REMOTE, ref))
        except GitError:
            copy = ref.replace("refs/heads/", f"refs/remotes/{REMOTE}/", 1)
            if copy != ref and (found := self.view().find_commit(copy)):
                return self.commit(found)
            raise
        rows = (line.partition("\t") for line in listing.split("\n"))
        return next((self.commit(oid) for oid, _, name in rows if name == ref), None)

    def branch_tips(self, wanted: Callable[[str], bool]) -> dict[str, str]:
        """Fetch the remote's branches that `wanted` accepts, and return their tips by name."""
        rows = os.fsdecode(self._ask("ls-remote", "--heads", REMOTE)).split("\n")
        pairs = (row.partition(f"\t{HEADS}") for row in rows if row)
        tips = {name: oid for oid, _, name in pairs if wanted(name)}
        if absent := {*tips.values()} - {*history.present_commits(self.view(), tips.values())}:
            self._fetch_commits(absent)
        self._tips |= dict.fromkeys(tips.values())
        return tips

    def files(self, commits: Sequence[str], wanted: Collection[str]) -> None:
        """Fetch those of the wanted blobs of these commits that a partial clone lacks."""
        query = ("rev-list", "--objects", "--no-walk", "--missing=print", "--quiet")
        listed = self.view().text(*query, *commits, "--").split("\n")
        if absent := [line[1:] for line in listed if line[:1] == "?" and line[1:] in wanted]:
            # Turn negotiation off: it would tell the remote that we have these commits, and so
            # their blobs.
            command = ("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--filter=blob:none")
            self._ask(*command, "--stdin", REMOTE, stdin="\n".join([*absent, ""]).encode())

    def is_tagged(self, commit: str) -> bool:
        """Ask the remote about tags, because a CI checkout fetches none."""
        listing = self._ask("ls-remote", "--tags", REMOTE)
        return any(line.startswith(commit.encode()) for line in listing.split(b"\n"))

    def with_history(self, work: Callable[[Repository], Returned]) -> Returned:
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

    def _fetch_commits(self, oids: Iterable[str]) -> None:
        # A depth would make a full clone shallow.
        self._ask(*_FETCH, *(["--depth=1"] if self.view().is_shallow else []), REMOTE, *oids)

    def _ask(self, *args: str, stdin: bytes = b"") -> bytes:
        failures = []
        for login in self._logins:
            try:
                return login.run(*args, stdin=stdin)
            except GitError as error:
                failures.append(error.cause)
        raise GitError(failures[0], _FIX)

"""Work out what the pre-receive hook has to judge for each ref that a push updates.

The main lines are read from the server as it is before the push, so a push cannot choose them.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from golden_hooks.common.errors import GitError, UsageError
from golden_hooks.common.text import shell_word
from golden_hooks.config import snapshot_config
from golden_hooks.git.branches.main_lines import is_listed
from golden_hooks.git.change import Change, commit_change, replacing_change
from golden_hooks.git.refs import HEADS
from golden_hooks.git.repository import Repository
from golden_hooks.git.trees import Trees
from golden_hooks.git.worktree import current_ref


class RefUpdate(NamedTuple):
    old: str | None
    """None for a new ref."""
    new: str | None
    """None for a deletion."""
    ref: str


def stated_updates(lines: str) -> list[RefUpdate]:
    """Parse the refs that git lists on a pre-receive hook's stdin."""
    updates = []
    for line in filter(None, lines.split("\n")):
        fields = line.split(" ")
        if len(fields) != 3 or "".join(fields[:2]).strip("0123456789abcdef"):
            raise UsageError(f"'{line}' is not a ref update", "run this as a pre-receive hook")
        old, new = (oid if oid.strip("0") else None for oid in fields[:2])
        updates.append(RefUpdate(old, new, fields[2]))
    if not updates:
        raise UsageError(
            "no ref update was given on standard input",
            "run this as a pre-receive hook, before any other command reads that input",
        )
    return updates


class ServedLines:
    """The main lines of a repository that receives pushes."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._default = current_ref(repo) or "HEAD"

    def includes(self, ref: str) -> bool:
        if ref == self._default:
            return True
        if not ref.startswith(HEADS):
            return False
        # A push to a symbolic ref, such as a `master` kept after a rename, moves its target.
        target = self._repo.branches.aliases.get(ref, ref)
        return target == self._default or is_listed(target.removeprefix(HEADS), self._globs)

    def change(self, old: str | None, new: str) -> Change:
        """A main line is compared with its last tip, and a new one with the line that it left."""
        repo = self._repo
        if old is not None:
            return replacing_change(repo, old, new)
        from golden_hooks.git.branches.base import left_last  # Few pushes create a main line.

        lines = [branch for branch in repo.branches.listed if self._is_line(branch.ref)]
        if found := left_last(repo, lines, new):
            line, fork = found
            return commit_change(repo, fork, new, base_tip=line.commit)
        return commit_change(repo, None, new)

    def _is_line(self, ref: str) -> bool:
        """As `includes`, but while the default branch is being created there is no other line."""
        return self._repo.head is not None and self.includes(ref)

    @cached_property
    def _globs(self) -> tuple[str, ...]:
        repo = self._repo
        if repo.head is not None:
            config = snapshot_config(Trees(repo).snapshot(repo.head))
            return (*config.main_lines, *filter(None, [config.default_branch]))
        if not repo.branches.listed:
            return ("**",)  # A forge makes the first branch that is pushed the default one.
        branches = [branch.ref for branch in repo.branches.listed if branch.ref.startswith(HEADS)]
        wanted = shell_word(branches[0]) if len(branches) == 1 else f"{HEADS}BRANCH"
        raise GitError(
            f"the server's HEAD names {self._default}, which does not exist, "
            "so its main lines are not known",
            f"on the server, name the default branch: git symbolic-ref HEAD {wanted}",
        )

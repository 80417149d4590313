"""Git's raw diff format: which paths changed, and from which entry to which."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from golden_hooks.common.errors import GitError
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Entry

_RAW = ("--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none")


class PathChange(NamedTuple):
    old: Entry | None
    new: Entry | None


PathChanges = dict[str, PathChange]


def index_changes(repo: Repository, commit: str | None, *flags: str) -> PathChanges:
    """What differs between a commit (None for the empty tree) and the index."""
    output = repo.run("diff-index", "--cached", *_RAW, *flags, commit or empty_tree(repo), "--")
    return {path: change for _, path, change in _records(output)}


def tree_changes(repo: Repository, old: str | None, new: str) -> PathChanges:
    output = repo.run("diff-tree", "-r", *_RAW, old or empty_tree(repo), new, "--")
    return {path: change for _, path, change in _records(output)}


def commit_changes(
    repo: Repository, commits: Sequence[tuple[str, str | None]], *within: str
) -> dict[str, PathChanges]:
    """What each (commit, parent) pair changed, everywhere or `within` some paths."""
    if not commits:
        return {}
    request = "".join(f"{oid} {parent}\n" if parent else f"{oid}\n" for oid, parent in commits)
    query = ("--literal-pathspecs", "diff-tree", "--stdin", "--root", "-r", *_RAW, "--", *within)
    output = repo.run(*query, stdin=request.encode())
    changes: dict[str, PathChanges] = {oid: {} for oid, _ in commits}
    for commit, path, change in _records(output):
        changes[commit][path] = change
    return changes


def empty_tree(repo: Repository) -> str:
    return repo.text("hash-object", "-t", "tree", "--stdin")


def _records(output: bytes) -> Iterator[tuple[str, str, PathChange]]:
    fields = iter(os.fsdecode(output).split("\0")[:-1])
    commit = ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        old_mode, new_mode, old_oid, new_oid, status = field[1:].split(" ")
        path = next(fields)
        if status == "U":
            raise GitError(f"{path} has a merge conflict", "resolve it and stage it with git add")
        yield commit, path, PathChange(_entry(old_mode, old_oid), _entry(new_mode, new_oid))


def _entry(mode: str, oid: str) -> Entry | None:
    return None if mode == "000000" else Entry(mode, oid)

"""Stage and restore files in the user's own index."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from types import MappingProxyType

from golden_hooks.common.errors import GitError
from golden_hooks.git.command import nul_separated
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot

_WORDS_AT_ONCE = 200
"""A command line on Windows holds 32,767 characters."""


def stage(
    repo: Repository,
    paths: Iterable[str],
    deleted: Iterable[str] = (),
    *,
    contents: Mapping[str, bytes] = MappingProxyType({}),
    new: Mapping[str, bytes] = MappingProxyType({}),
) -> None:
    """Update the user's index.

    `paths` are staged as they are on disk. Whatever the disk holds, `deleted` are removed from the
    index, and `contents` are staged with the given bytes and the mode that they have there. `new`
    files are staged with the given bytes too, and are not executable.
    """
    require_unlocked(repo)
    wanted = set(paths)
    # Git refuses to add a path under a folder that has become a link, so remove it instead.
    removed = {*deleted, *(path for path in wanted if _is_beyond_link(repo, path))}
    if removed:
        repo.run("update-index", "--force-remove", "-z", "--stdin", stdin=nul_separated(removed))
    given = _entries(repo, contents, new) if contents or new else []
    # The last contents go in one step with the paths, so a kill cannot part a marker from its file.
    while len(given) > _WORDS_AT_ONCE:
        repo.run("update-index", "--add", "--replace", *given[:_WORDS_AT_ONCE])
        del given[:_WORDS_AT_ONCE]
    if (rest := sorted(wanted - removed)) or given:
        flags = ("--add", "--remove", "--replace", *given, "-z", "--stdin")
        repo.run("update-index", *flags, stdin=nul_separated(rest))


def _entries(repo: Repository, edited: Mapping[str, bytes], new: Mapping[str, bytes]) -> list[str]:
    """The arguments that make `git update-index` stage these contents."""
    index = Snapshot.of_index(repo) if edited else None
    contents, words = {**edited, **new}, []
    for path, oid in zip(contents, _write_blobs(repo, contents.values()), strict=True):
        entry = index and index.entry(path)
        mode = entry.mode if entry and entry.is_file else "100644"
        words += ["--cacheinfo", f"{mode},{oid},{path}"]
    return words


def _write_blobs(repo: Repository, contents: Iterable[bytes]) -> list[str]:
    """Store any number of blobs with one run of git, and return their ids."""
    folder, names = repo.scratch_folder(), []
    for number, data in enumerate(contents):
        names.append(os.path.join(folder, str(number)))
        with open(names[-1], "wb") as stream:
            stream.write(data)
    listed = b"".join(os.fsencode(name) + b"\n" for name in names)
    return (
        repo.run("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listed)
        .decode()
        .split()
    )


def restore(repo: Repository, commit: str, paths: Iterable[str]) -> None:
    """Restore these paths from the commit, in the index and on disk."""
    require_unlocked(repo)
    flags = ("--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul")
    source = f"--source={commit}"
    repo.run("--literal-pathspecs", "restore", source, *flags, stdin=nul_separated(paths))


def _is_beyond_link(repo: Repository, path: str) -> bool:
    folder = os.path.dirname(repo.absolute(path))
    return os.path.realpath(folder) != folder


def require_unlocked(repo: Repository) -> None:
    lock = f"{repo.index_file}.lock"
    if os.path.exists(lock):
        raise GitError(
            "git's index is locked", f"wait for the other git command, or remove a stale {lock}"
        )

"""What git makes of the files on disk."""

from __future__ import annotations

import os
from collections.abc import Sequence

from golden_hooks import system
from golden_hooks.git.repository import Repository


def addable_paths(repo: Repository, *pathspecs: str) -> list[str]:
    """The files that are tracked, or that `git add` would pick up. Some may be deleted."""
    flags = ("--cached", "--others", "--exclude-standard")
    return list(dict.fromkeys(repo.paths("ls-files", "-z", *flags, "--", *pathspecs)))


def converted_on_checkout(repo: Repository, paths: Sequence[str]) -> list[str]:
    """Those paths whose bytes on disk may differ from their blobs."""
    if sum(len(repo.settings(key)) for key in ("core.autocrlf", "core.eol")) or system.IS_WINDOWS:
        return list(paths)
    request = b"".join(os.fsencode(path) + b"\0" for path in paths)
    names = ("eol", "filter", "ident", "working-tree-encoding")
    fields = os.fsdecode(repo.run("check-attr", "-z", "--stdin", *names, stdin=request)).split("\0")
    pairs = zip(fields[:-1:3], fields[2::3], strict=True)
    return list(
        dict.fromkeys(path for path, value in pairs if value not in ("unspecified", "unset"))
    )


def would_record(repo: Repository, path: str, data: bytes) -> bool:
    """Whether adding the file at `path` would store exactly `data`."""
    blob = repo.objects.blob_id(len(data), [data])
    return repo.attempt("hash-object", "--", path).stdout.decode().strip() == blob


def add_setting(repo: Repository, key: str, value: str) -> None:
    """Add a value to a key of this clone's own config."""
    if value not in repo.settings(key):
        repo.run("config", "--local", "--add", key, value)

"""Ask git about the work tree: which files are tracked, ignored, converted or not checked out."""

import os
import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.common import system
from golden_hooks.git.command import nul_separated
from golden_hooks.git.repository import Repository


def tracked_paths(repo: Repository) -> list[str]:
    """The paths in the index. Listing only names is several times faster than full entries."""
    return list(dict.fromkeys(repo.paths("ls-files", "-z")))


def untracked_paths(repo: Repository, *pathspecs: str) -> list[str]:
    return repo.paths("ls-files", "-z", "--others", "--exclude-standard", "--", *pathspecs)


def ignored_paths(repo: Repository) -> list[str]:
    """List the ignored paths. A wholly ignored folder is listed once, ending in `/`."""
    return repo.paths(
        "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )


def is_ignored(repo: Repository, path: str) -> bool:
    return repo.attempt("check-ignore", "--quiet", "--", f"./{path}").returncode == 0


def addable_paths(repo: Repository, *pathspecs: str) -> list[str]:
    """The files that are tracked, or that `git add` would pick up. Some may be deleted."""
    flags = ("--cached", "--others", "--exclude-standard")
    return list(dict.fromkeys(repo.paths("ls-files", "-z", *flags, "--", *pathspecs)))


def converted_on_checkout(repo: Repository, paths: Sequence[str]) -> list[str]:
    """Those paths whose bytes on disk may differ from their blobs."""
    if sum(len(repo.settings(key)) for key in ("core.autocrlf", "core.eol")) or system.IS_WINDOWS:
        return list(paths)
    request = nul_separated(paths)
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


class IgnoreRule(NamedTuple):
    source: str
    line: int
    pattern: str


def ignoring_rules(repo: Repository, paths: Sequence[str]) -> dict[str, IgnoreRule]:
    """The rule that ignores each of these paths that is ignored, whether tracked or not."""
    request = nul_separated(f"./{path}" for path in paths)
    answer = repo.attempt("check-ignore", "--no-index", "-v", "-z", "--stdin", stdin=request)
    fields = iter(os.fsdecode(answer.stdout).split("\0")[:-1])
    return {
        path.removeprefix("./"): IgnoreRule(source, int(line), pattern)
        for source, line, pattern, path in zip(fields, fields, fields, fields, strict=True)
        if not pattern.startswith("!")
    }


def left_behind(repo: Repository, paths: Sequence[str]) -> dict[str, IgnoreRule]:
    """The paths that `git add --all` would skip as ignored and untracked, each with its rule."""
    rules = ignoring_rules(repo, paths)
    tracked = repo.paths("--literal-pathspecs", "ls-files", "-z", "--", *rules) if rules else []
    return {path: rule for path, rule in rules.items() if path not in tracked}


def converted_paths(repo: Repository, folder: str) -> list[str]:
    """Files under `folder` that git stores with LF and has checked out with CR LF."""
    records = repo.paths("--literal-pathspecs", "ls-files", "--eol", "-z", "--", folder)
    described = (record.partition("\t") for record in records)
    return [path for ends, _, path in described if ends.split()[:2] == ["i/lf", "w/crlf"]]


def left_out(repo: Repository, place: str) -> list[str]:
    """The tracked files at or under this path that a sparse checkout leaves off the disk."""
    prefix = f"{posixpath.normpath(place)}/".removeprefix("./")
    skipped = (path for path in repo.skipped_paths if f"{path}/".startswith(prefix))
    return [path for path in skipped if not os.path.lexists(repo.absolute(path))]


def read_left_out(repo: Repository, path: str) -> bytes | None:
    """The staged content of a file that a sparse checkout omits; None for any other path."""
    if os.path.isabs(path) or path not in left_out(repo, path):
        return None
    return repo.run("cat-file", "blob", f":0:{path}")


def current_ref(repo: Repository) -> str | None:
    """The checked-out branch, such as `refs/heads/main`; None while HEAD is detached."""
    return os.fsdecode(repo.attempt("symbolic-ref", "--quiet", "HEAD").stdout).strip() or None


def changed_files(repo: Repository, *pathspecs: str) -> list[str]:
    """The tracked files that differ from HEAD, in the index or on disk."""
    status = ("status", "--porcelain", "-z", "--no-renames", "-uno", "--", *pathspecs)
    return [line[3:] for line in repo.paths(*status)]


def uncommitted_paths(repo: Repository) -> list[str]:
    """The staged, modified and untracked paths. An untracked folder is listed once."""
    return [line[3:] for line in repo.paths("status", "--porcelain", "-z", "--no-renames")]

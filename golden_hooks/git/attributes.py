"""What git's ignore rules and line-end settings do to files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.git.repository import Repository


class IgnoreRule(NamedTuple):
    source: str
    line: int
    pattern: str


def ignoring_rules(repo: Repository, paths: Sequence[str]) -> dict[str, IgnoreRule]:
    """The rule that ignores each of these paths that is ignored, whether tracked or not."""
    request = os.fsencode("".join(f"./{path}\0" for path in paths))
    answer = repo.attempt("check-ignore", "--no-index", "-v", "-z", "--stdin", stdin=request)
    fields = iter(os.fsdecode(answer.stdout).split("\0")[:-1])
    return {
        path.removeprefix("./"): IgnoreRule(source, int(line), pattern)
        for source, line, pattern, path in zip(fields, fields, fields, fields, strict=True)
        if not pattern.startswith("!")
    }


def converted_paths(repo: Repository, folder: str) -> list[str]:
    """Files under `folder` that git stores with LF and has checked out with CR LF."""
    records = repo.paths("--literal-pathspecs", "ls-files", "--eol", "-z", "--", folder)
    described = (record.partition("\t") for record in records)
    return [path for ends, _, path in described if ends.split()[:2] == ["i/lf", "w/crlf"]]

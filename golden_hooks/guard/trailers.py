"""`Golden-Update: <name or path>: <reason>` lines in commit messages.

The whole message is scanned, because git's trailer parser misses lines that a squash has
indented or left in mid-body.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from golden_hooks.common import layout
from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.git.rawdiff import PathChanges
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.model import ApprovalSource, Claim

_TRAILER = re.compile(r"^[ \t]*(?:\* )?Golden-Update[ \t]*:[ \t]*(.+)$", re.I | re.MULTILINE)
_SCISSORS = re.compile(r"^\S+ -{24} >8 -{24}\r?$", re.MULTILINE)


def above_scissors(message: str) -> str:
    """A message file without the diff that `git commit --verbose` appends and git then drops."""
    return _SCISSORS.split(message, maxsplit=1)[0]


def trailer_reason(message: str, path: str) -> str | None:
    """The reason of the first trailer that names this file or its baseline."""
    names = [path]
    if file := layout.baseline_file(path):
        names += [file.name, file.folder, f"{file.folder}/"]
    for text in _TRAILER.findall(message):
        for name in names:
            if text.startswith(f"{name}:") and (reason := text[len(name) + 1 :].strip()):
                return str(reason)
    return None


def trailer_claims(change: Change, message: str | None) -> Iterator[Claim]:
    """Each commit's own change, with the trailers that speak for it.

    `message` is that of the commit being made, which the change then is.
    """
    if message is not None:
        yield change, _sources("this commit", message, change.paths)
        return
    commits = [commit for commit in change.commits if has_trailer(commit.message)]
    # A merge's trailer speaks for its difference from each parent.
    for number in range(max((len(commit.parents) for commit in commits), default=0)):
        sides = [it._replace(parents=it.parents[number:]) for it in commits if it.parents[number:]]
        for commit, paths in history.with_changes(change.repo, sides):
            own = Change("range", commit.parent, Snapshot.of_commit(change.repo, commit.oid), paths)
            yield own, _sources(commit.oid, commit.message, paths)


def _sources(commit: str, message: str, paths: PathChanges) -> dict[str, ApprovalSource]:
    reasons = {path: trailer_reason(message, path) for path in paths}
    return {path: ApprovalSource("trailer", commit, why) for path, why in reasons.items() if why}


def has_trailer(message: str) -> bool:
    return _TRAILER.search(message) is not None

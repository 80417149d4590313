"""`Golden-Update: <name or path>: <reason>` lines in commit messages.

The whole message is scanned, because git's trailer parser misses lines that a squash has
indented or left in mid-body.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from golden_hooks import layout
from golden_hooks.git.rawdiff import PathChanges
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.markers.marker import ApprovalSource, Step
from golden_hooks.markers.steps import step_for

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


def trailer_steps(
    snapshot: Snapshot, source: str, message: str, paths: PathChanges
) -> Iterator[Step]:
    """What one commit's trailers approve: that commit's own change to each file they name."""
    for path, change in paths.items():
        if reason := trailer_reason(message, path):
            approval = ApprovalSource("trailer", source, reason)
            yield step_for(snapshot, path, change)._replace(approval=approval)


def has_trailer(message: str) -> bool:
    return _TRAILER.search(message) is not None

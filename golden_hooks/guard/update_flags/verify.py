"""Warn of the update flags that a change adds. Most edits are ruled out without parsing."""

from __future__ import annotations

from golden_hooks.findings import Finding
from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.update_flags.files import kind_of

_WORDS = (
    *(b"update", b" -u", b"snap", b"accept", b"bless", b"regen", b"record", b"overwrite", b"fix"),
    *(b"force", b"promote", b"git ", b"run", b"make", b"just", b'"test', b"test:", b"\0"),
)
"""A line that adds a flag, or a call of a task that has one, holds one of these. UTF-16 has NUL."""


def update_flag_warnings(change: Change, guard: Guard) -> list[Finding]:
    paths = [
        path
        for path, (_, new) in change.paths.items()
        if kind_of(path) and not guard.excludes(path)
        if not any(side.entry(path) == new for side in change.other_sides)
    ]
    try:
        if not any(_may_add_flag(change, path) for path in paths):
            return []
        from golden_hooks.guard.update_flags.search import added_flags

        return [flag.finding for flag in added_flags(change, paths)]
    except OversizedBlobError:
        return []


def _may_add_flag(change: Change, path: str) -> bool:
    old, new = ({*(side.read(path) or b"").splitlines()} for side in (change.before, change.after))
    edited = b"\n".join(old ^ new).lower()
    return bool(new) and any(word in edited for word in _WORDS)

"""Note when a snapshot is updated for one platform but not for the others.

That is easy to miss, because a developer can regenerate only their own platform's files.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

from golden_hooks.common import layout
from golden_hooks.common.text import some
from golden_hooks.diff.delta import Delta
from golden_hooks.expectations.model import UnreadableFile
from golden_hooks.expectations.platforms import PLATFORM
from golden_hooks.expectations.table import stored_expectations
from golden_hooks.findings import About, Finding
from golden_hooks.git import lfs
from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.git.snapshot import Snapshot

_PLATFORM = re.compile(PLATFORM)
_UPDATES = ("unmarked-update", "marked-update", "deferred-update")


def unchanged_siblings(change: Change, findings: Sequence[Finding]) -> Iterator[Finding]:
    """One notice for each family of files in which only some platforms were updated."""
    updates: defaultdict[str, dict[str, Delta]] = defaultdict(dict)
    for finding in findings:
        if finding.rule in _UPDATES and finding.delta and None not in finding.delta.sizes:
            updates[finding.path][finding.entry or ""] = finding.delta
    families, reported = cache(partial(_families, change.after)), set()
    for path, deltas in updates.items():
        platform = _PLATFORM.search(path)
        if not platform or path.endswith(f"/{layout.META}"):
            continue
        if (family := _family(path)) in reported:
            continue
        others = [other for other in families(path[: platform.start()])[family] if other != path]
        if behind := [other for other in others if _is_behind(change, other, deltas)]:
            reported.add(family)
            state = "did not change" if all(map(_is_opaque, deltas.values())) else "kept old lines"
            yield Finding.of(
                "sibling-unchanged",
                path,
                state,
                about=About(f"this changed, but {some(behind)} "),
                hint="If the change holds there too, update them on their platforms.",
                details={"siblings": behind},
            )


def _family(path: str) -> str:
    """A key that is the same for paths that differ only in their platform."""
    return _PLATFORM.sub("\0", path)


def _families(files: Snapshot, prefix: str) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path, entry in files.starting_with(prefix):
        if entry.is_file and _PLATFORM.match(path, len(prefix)):
            found[_family(path)].append(path)
    return found


def _is_behind(change: Change, sibling: str, deltas: dict[str, Delta]) -> bool:
    if all(map(_is_opaque, deltas.values())):
        return sibling not in change.paths
    values = _values(change.after, sibling)
    return any(_holds_old(values[name], delta) for name, delta in deltas.items() if name in values)


def _is_opaque(delta: Delta) -> bool:
    """Whether the value is binary or an LFS pointer, and so has no lines to look for."""
    return delta.is_binary or lfs.is_pointer(delta.new or b"")


def _values(files: Snapshot, path: str) -> dict[str, bytes]:
    try:
        data = files.read(path) or b""
    except OversizedBlobError:
        return {}
    values = {"": data}
    with suppress(UnreadableFile):
        values |= {entry.name: entry.value for entry in stored_expectations(path, data) or ()}
    return values


def _holds_old(value: bytes, delta: Delta) -> bool:
    """Whether a value is the old one, or has all the lines that a hunk replaced.

    Line endings are ignored, as they differ between platforms.
    """
    rows, old, new = (side.splitlines() for side in (value, delta.old or b"", delta.new or b""))
    if rows in (old, new):
        return rows != new
    held, kept = set(rows), {b"", *new}
    replaced = ({row.rstrip(b"\r\n") for row in delta.removed(hunk)} for hunk in delta.hunks)
    return any(lines <= held and not lines <= kept for lines in replaced)

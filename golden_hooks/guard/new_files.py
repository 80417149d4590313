"""Refuse new guarded files that are too large to judge, or whose names are not portable.

Existing files are left alone, so that they block no work and can still be removed.
"""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache

from golden_hooks.common import layout
from golden_hooks.common.text import path_to_utf8
from golden_hooks.findings import Finding
from golden_hooks.git import objects
from golden_hooks.git.change import Change
from golden_hooks.git.snapshot import Entry, Snapshot
from golden_hooks.guard.scope import Guard, is_foreign

_ILLEGAL = {
    r'[<>:"\\|?*\x00-\x1f]': "holds '{}', which Windows does not allow",
    r"[. ]\Z": "ends with '{}', which Windows drops",
    r"(?ai)\A(con(in\$|out\$)?|prn|aux|nul|com[1-9]|lpt[0-9])(?= *(\.|\Z))": (
        "starts with '{}', which is a device on Windows"
    ),
    "[\udc80-\udcff]": "is not UTF-8, which macOS requires",
}
_RENAME = "Rename it with git mv, and the test that names it."


def unfit_files(change: Change, guard: Guard) -> Iterator[Finding]:
    written = {
        path: new
        for path, (_, new) in change.paths.items()
        if new and is_foreign(path) and guard.covers_afterwards(path)
        if not any(side.entry(path) == new for side in change.other_sides)
    }
    yield from _oversized(change, written)
    parents = [change.before, *change.other_sides]
    added = [path for path in written if not any(side.entry(path) for side in parents)]
    collisions = _Collisions(change.after.paths() if added else [])
    for path in added:
        if problem := _portability_problem(path, parents):
            yield Finding.of("baseline-name", path, problem, hint=_RENAME)
        elif other := collisions.of(path):
            problem = f"its name collides with '{other}' on macOS or Windows"
            yield Finding.of("baseline-name", path, problem, hint=_RENAME)


def _oversized(change: Change, written: dict[str, Entry]) -> Iterator[Finding]:
    known = {old.oid for old, _ in change.paths.values() if old}
    blobs = {path: new.oid for path, new in written.items() if new.is_file and new.oid not in known}
    sizes = change.repo.objects.sizes(list(blobs.values())) if blobs else []
    for path, size in zip(blobs, sizes, strict=True):
        if size and size > objects.SIZE_LIMIT:
            message = f"a guarded file must not be larger than {objects.SIZE_LIMIT >> 20} MiB"
            hint = "Store it with Git LFS, or add it to `exclude`."
            yield Finding.of("output-too-large", path, message, hint=hint)


def _portability_problem(path: str, parents: Sequence[Snapshot]) -> str | None:
    """Why git cannot check out the file, or a new folder above it, on some system."""
    names = path_to_utf8(path).split("/")
    for at, name in enumerate(names, 1):
        if problem := _name_problem(name):
            folder = "/".join(path.split("/")[:at])
            if not any(any(side.starting_with(f"{folder}/")) for side in parents):
                whose = "its name" if at == len(names) else f"the name of its folder '{name}'"
                return f"{whose} {problem}"
    return None


@lru_cache(maxsize=256)  # Many files share their folders.
def _name_problem(name: str) -> str | None:
    for pattern, problem in _ILLEGAL.items():
        if found := re.search(pattern, name):
            return problem.format(found[0])
    return None


class _Collisions:
    """Finds paths that collide on a file system that ignores case and Unicode normalisation.

    Two folders do not collide. Such a system merges them, which harms none of their files.
    """

    def __init__(self, paths: list[str]) -> None:
        self._sorted = sorted(zip(_folded("\0".join(paths)).split("\0"), paths, strict=False))
        self._keys = {key for key, _ in self._sorted}

    def of(self, path: str) -> str | None:
        own = _folded(path)
        for prefix in filter(self._keys.__contains__, layout.prefixes(own)):
            for key, other in self._first_from(prefix):
                if key == prefix and other != path:
                    return other
        folder = f"{own}/"
        inside = (other for key, other in self._first_from(folder) if key.startswith(folder))
        return next(inside, None)

    def _first_from(self, key: str) -> list[tuple[str, str]]:
        """The first two paths from this key on, since one may be the file itself."""
        start = bisect_left(self._sorted, (key,))
        return self._sorted[start : start + 2]


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path_to_utf8(path)).lower()

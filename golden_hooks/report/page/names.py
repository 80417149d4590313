"""Short names for the list of entries, which still tell any two files apart."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator


def short_names(paths: Iterable[str]) -> dict[str, str]:
    """For each path, its file name with as many folders as no other path also ends in."""
    distinct = set(paths)
    uses = Counter(ending for path in distinct for ending in _endings(path))
    return {path: next((e for e in _endings(path) if uses[e] == 1), path) for path in distinct}


def pieces_of(name: str) -> list[str]:
    """Split a name where a line may break: after the marks that part its words."""
    return re.split(r"(?<=[_@/])(?=[^_@/])", name)


def _endings(path: str) -> Iterator[str]:
    """`c`, `b/c` and `a/b/c`, for `a/b/c`."""
    names = path.split("/")
    return ("/".join(names[start:]) for start in reversed(range(len(names))))

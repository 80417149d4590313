"""Count a repository's inline snapshots in bounded time."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from golden_hooks.expectations.inline.table import (
    BUILT_IN,
    MAX_BYTES,
    Census,
    Readers,
    count_snapshots,
    has_language,
    has_trigger,
)
from golden_hooks.setup.discovery.survey import read_start

_FILES_READ = 10_000
_BYTES_READ = 100_000_000
_BYTES_PARSED = 16_000_000
_BYTES_SAMPLED = 1_000_000


class InlineCount(NamedTuple):
    census: Census
    skipped: int
    """How many source files were not read, because of the limits or a sparse checkout."""


def count_inline(
    top: str, paths: Iterable[str], readers: Callable[[str], Readers] = lambda path: BUILT_IN
) -> InlineCount:
    sources = _Sources(top, paths, readers)
    census = count_snapshots(sources.with_trigger(_BYTES_PARSED), readers)
    return InlineCount(census, sources.skipped)


def has_inline(top: str, paths: Iterable[str]) -> bool | None:
    """Whether any file has an inline snapshot; None if none was found but some were skipped."""
    sources = _Sources(top, paths, lambda path: BUILT_IN)
    if any(count_snapshots([file]).total for file in sources.with_trigger(_BYTES_SAMPLED)):
        return True
    return None if sources.skipped else False


class _Sources:
    def __init__(self, top: str, paths: Iterable[str], readers: Callable[[str], Readers]) -> None:
        self._top, self._readers = top, readers
        readable = (path for path in paths if has_language(path) or readers(path).sections)
        self._paths = sorted(readable, key=lambda p: "test" not in p and "spec" not in p)
        self.skipped = len(self._paths)

    def with_trigger(self, to_parse: int) -> Iterator[tuple[str, bytes]]:
        """Yield the files that may hold snapshots, tests first, up to `to_parse` bytes in all."""
        to_read = _BYTES_READ
        for path in self._paths[:_FILES_READ]:
            data = read_start(os.path.join(self._top, path), MAX_BYTES + 1)
            if data is None:
                continue
            self.skipped -= 1
            if has_trigger(path, data, self._readers(path)):
                yield path, data
                to_parse -= len(data)
            if (to_read := to_read - len(data)) < 0 or to_parse < 0:
                return

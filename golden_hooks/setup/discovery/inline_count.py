"""Count a repository's inline snapshots in bounded time."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from golden_hooks.expectations.inline.table import (
    MAX_BYTES,
    Census,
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


def count_inline(top: str, paths: Iterable[str]) -> InlineCount:
    sources = _Sources(top, paths)
    return InlineCount(count_snapshots(sources.with_trigger(_BYTES_PARSED)), sources.skipped)


def has_inline(top: str, paths: Iterable[str]) -> bool | None:
    """Whether any file has an inline snapshot; None if none was found but some were skipped."""
    sources = _Sources(top, paths)
    if any(count_snapshots([file]).total for file in sources.with_trigger(_BYTES_SAMPLED)):
        return True
    return None if sources.skipped else False


class _Sources:
    def __init__(self, top: str, paths: Iterable[str]) -> None:
        self._top = top
        self._paths = sorted(
            filter(has_language, paths), key=lambda p: "test" not in p and "spec" not in p
        )
        self.skipped = len(self._paths)

    def with_trigger(self, to_parse: int) -> Iterator[tuple[str, bytes]]:
        """Yield the files that may hold snapshots, tests first, up to `to_parse` bytes in all."""
        to_read = _BYTES_READ
        for path in self._paths[:_FILES_READ]:
            data = read_start(os.path.join(self._top, path), MAX_BYTES + 1)
            if data is None:
                continue
            self.skipped -= 1
            if has_trigger(path, data):
                yield path, data
                to_parse -= len(data)
            if (to_read := to_read - len(data)) < 0 or to_parse < 0:
                return

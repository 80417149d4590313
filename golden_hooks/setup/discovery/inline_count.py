"""Count a repository's inline snapshots in bounded time."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple

from golden_hooks.expectations.inline.census import Census, count_snapshots
from golden_hooks.expectations.inline.table import has_language, has_trigger
from golden_hooks.setup.discovery.survey import read_start

_FILES_READ = 10_000
_BYTES_READ = 100_000_000
_BYTES_PARSED = 4_000_000


class InlineCount(NamedTuple):
    census: Census
    skipped: int
    """How many source files were not looked at: too many, too large or not checked out."""


def count_inline(top: str, paths: Iterable[str]) -> InlineCount:
    sources = sorted(filter(has_language, paths), key=lambda p: "test" not in p and "spec" not in p)
    found, skipped, to_read, to_parse = [], len(sources), _BYTES_READ, _BYTES_PARSED
    for path in sources[:_FILES_READ]:
        data = read_start(os.path.join(top, path), _BYTES_PARSED)
        if data is None or len(data) == _BYTES_PARSED:
            continue
        if has_trigger(path, data):
            found.append((path, data))
            to_parse -= len(data)
        skipped -= 1
        if (to_read := to_read - len(data)) < 0 or to_parse < 0:
            break
    return InlineCount(count_snapshots(found), skipped)

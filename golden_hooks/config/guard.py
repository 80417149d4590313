"""The `[guard]` table."""

from __future__ import annotations

from typing import NamedTuple

from golden_hooks.config.presets import PRESETS
from golden_hooks.config.table import Table


class GuardSettings(NamedTuple):
    presets: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    trailers: bool = False


def read_guard(table: Table) -> GuardSettings:
    settings = GuardSettings(
        presets=table.texts("presets", PRESETS),
        paths=table.texts("paths"),
        exclude=table.texts("exclude"),
        trailers="trailer" in table.texts("markers", ("file", "trailer")),
    )
    table.finish()
    return settings

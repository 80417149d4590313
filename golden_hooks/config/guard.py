"""The `[guard]` table."""

from typing import NamedTuple

from golden_hooks.config.presets import PRESETS
from golden_hooks.config.table import Table


class GuardSettings(NamedTuple):
    presets: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    trailers: bool = False
    inline: bool = False
    """Guard the inline snapshots of source files."""
    drafts: bool = False
    """The hook accepts what the pull request's check would."""
    dismissed: tuple[str, ...] = ()
    """Globs for files that `init` and `doctor` never suggest. They change no verdict."""


def read_guard(table: Table) -> GuardSettings:
    settings = GuardSettings(
        presets=table.texts("presets", PRESETS),
        paths=table.texts("paths"),
        exclude=table.texts("exclude"),
        trailers="trailer" in table.texts("markers", ("file", "trailer")),
        inline=table.flag("inline"),
        drafts=table.flag("drafts"),
        dismissed=table.texts("dismissed"),
    )
    table.finish()
    return settings

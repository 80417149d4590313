"""Find out whether a config guards any file at all."""

from __future__ import annotations

from golden_hooks.common.globs import rooted
from golden_hooks.config.presets import PRESETS
from golden_hooks.expectations.inline.table import has_language, has_trigger
from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.scope import Guard, is_foreign

_SOURCES_READ = 2000


def guards_no_file(change: Change) -> bool:
    """Whether neither side has a guarded file or an inline snapshot. False if that is in doubt."""
    guard = Guard(change)
    if any(settings.sections for settings in guard.settings):
        return False
    own = (rooted(glob) for settings in guard.settings for glob in settings.paths)
    globs = dict.fromkeys(
        [*own, *(glob for preset in PRESETS.values() for glob in preset.snapshots)]
    )
    candidates = (path for glob in globs for path in change.after.candidates(glob))
    for paths in (change.paths, candidates, change.after.links_and_submodules()):
        if any(map(guard.covers, filter(is_foreign, paths))):
            return False
    return not (
        _may_hold_inline(guard, change.before, list(change.paths))
        or _may_hold_inline(guard, change.after, change.after.paths())
    )


def _may_hold_inline(guard: Guard, side: Snapshot, paths: list[str]) -> bool:
    sources = [path for path in paths if has_language(path)]
    # A partial clone would fetch the files one by one.
    if len(sources) > _SOURCES_READ or (sources and side.repo.is_partial):
        return True
    entries = ((path, side.entry(path)) for path in filter(guard.reaches, sources))
    oids = {path: entry.oid for path, entry in entries if entry and entry.is_file}
    try:
        return any(map(has_trigger, oids, side.repo.objects.read_many(list(oids.values()))))
    except OversizedBlobError:
        return True

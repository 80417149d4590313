"""Which files are guarded in a change."""

from __future__ import annotations

from collections.abc import Sequence

from golden_hooks import layout
from golden_hooks.config import Config, snapshot_config
from golden_hooks.config.guard import GuardSettings
from golden_hooks.config.presets import PRESETS
from golden_hooks.errors import ConfigError
from golden_hooks.expectations.inline.table import has_language
from golden_hooks.git.change import Change
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.globs import Globs, rooted


class GuardedFiles:
    """The files that one `[guard]` table names."""

    def __init__(self, settings: GuardSettings) -> None:
        self._inline = settings.inline
        presets = [PRESETS[name] for name in settings.presets]
        self._snapshots = Globs(glob for preset in presets for glob in preset.snapshots)
        self._pending = Globs(glob for preset in presets for glob in preset.pending)
        self._paths = Globs(map(rooted, settings.paths))
        self._exclude = Globs(map(rooted, settings.exclude))

    def covers(self, path: str) -> bool:
        named = self._paths.matches(path) or self._snapshots.matches(path)
        return named and not self._pending.matches(path) and not self.excludes(path)

    def covers_inline(self, path: str) -> bool:
        return self._inline and has_language(path) and not self.excludes(path)

    def excludes(self, path: str) -> bool:
        return self._exclude.matches(path)

    def is_pending(self, path: str) -> bool:
        return self._pending.matches(path) and not self.excludes(path)


class Guard:
    """What the config of either side names, so that a change cannot uncover what it edits."""

    def __init__(self, change: Change, extra: Sequence[str] = ()) -> None:
        self._change = change
        self.extra = tuple(extra)
        self.config = old = snapshot_config(change.after)
        self.fault: ConfigError | None = None
        """What is wrong with the config before the change. It must not block its own repair."""
        if layout.CONFIG in change.paths:
            try:
                old = snapshot_config(change.before)
            except ConfigError as error:
                old, self.fault = Config(), error
        self.earlier_config = old
        self.trailers = old.guard.trailers
        self._after = GuardedFiles(self.config.guard)
        self._before = self._after if old.guard == self.config.guard else GuardedFiles(old.guard)
        self._extra = Globs(map(rooted, extra))

    def covers(self, path: str) -> bool:
        return self.covers_afterwards(path) or (is_foreign(path) and self._before.covers(path))

    def covers_afterwards(self, path: str) -> bool:
        if path == layout.CONFIG or layout.baseline_file(path):
            return True
        return is_foreign(path) and (self._after.covers(path) or self._extra.matches(path))

    def reaches(self, path: str) -> bool:
        """Whether a file is guarded, as a whole or in its inline snapshots."""
        inline = self._before.covers_inline(path) or self._after.covers_inline(path)
        return (inline and is_foreign(path)) or self.covers(path)

    def reaches_afterwards(self, path: str) -> bool:
        return (self._after.covers_inline(path) and is_foreign(path)) or self.covers_afterwards(
            path
        )

    def is_pending(self, path: str) -> bool:
        return is_foreign(path) and (self._after.is_pending(path) or self._before.is_pending(path))

    def require_matches(self) -> None:
        """A glob that matches nothing guards nothing, and would do so in silence."""
        sides = (self._change.after, self._change.before)
        for label in unmatched(self.config.guard, sides):
            raise ConfigError(f"{label} matches no file", f"correct it in {layout.CONFIG}")
        for label in unmatched(GuardSettings(paths=self.extra), sides):
            raise ConfigError(
                f"{label} matches no file", "write --guard as in .gitignore, from the top folder"
            )


def unmatched(settings: GuardSettings, snapshots: Sequence[Snapshot]) -> list[str]:
    """Name each preset and glob that matches no file of any of the snapshots."""
    wanted = {f"the preset '{name}'": PRESETS[name].snapshots for name in settings.presets}
    wanted |= {f"the guard glob '{p}'": (rooted(p),) for p in settings.paths if p[:1] != "!"}
    return [
        label
        for label, globs in wanted.items()
        if not any(_matches_a_file(glob, side) for side in snapshots for glob in globs)
    ]


def _matches_a_file(glob: str, snapshot: Snapshot) -> bool:
    # As in .gitignore, `*.golden` also matches all that the folder `.golden/` holds.
    return any(snapshot.matching(glob, among=bool if layout.in_golden(glob) else is_foreign))


def is_foreign(path: str) -> bool:
    """Globs reach only other tools' files: markers are pruned and ledgers grow, under any glob."""
    return not (layout.in_golden(path) or layout.in_ledger(path))

"""Which files are guarded in a change."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.errors import ConfigError
from golden_hooks.common.globs import Globs, named_folders, rooted
from golden_hooks.config import (
    Config,
    GuardSettings,
    SectionSettings,
    config_or_default,
    likely_base_settings,
    snapshot_config,
)
from golden_hooks.config.presets import DEFAULT_PRESETS, PRESETS, Preset
from golden_hooks.expectations.inline.table import Readers, Section, has_language
from golden_hooks.git.change import Change
from golden_hooks.git.snapshot import Entry, Snapshot

_ANY_FILE = "any file"
"""A made-up file name, to test whether a glob matches everything in a folder."""


_globs = cache(Globs)


class _Defaults:
    """Finds the default presets that may match a path, by the literal words of their globs."""

    def __init__(self, globs_of: Callable[[Preset], tuple[str, ...]]) -> None:
        self._globs: list[tuple[list[str], Preset]] = []
        for preset in map(PRESETS.__getitem__, DEFAULT_PRESETS):
            globs = "\n".join(globs_of(preset))
            for wildcard in ("[jt]", "[cm]", "*", "?", "/"):  # Cheaper than compiling a pattern.
                globs = globs.replace(wildcard, " ")
            self._globs += [(glob.split(), preset) for glob in globs.splitlines()]
        self._words = list({word for words, _ in self._globs for word in words})
        self._with_words = lru_cache(maxsize=256)(self._presets_with)

    def for_path(self, path: str) -> list[Preset]:
        return self._with_words(tuple([word for word in self._words if word in path]))

    def _presets_with(self, present: tuple[str, ...]) -> list[Preset]:
        has_all = set(present).issuperset
        return list(dict.fromkeys(preset for words, preset in self._globs if has_all(words)))


_SNAPSHOT_DEFAULTS = _Defaults(lambda preset: preset.by_default)
_PENDING_DEFAULTS = _Defaults(lambda preset: preset.pending)


def _is_snapshot_by_default(preset: Preset, path: str) -> bool:
    if _globs(preset.anywhere).matches(path):
        return True
    if not _globs(preset.in_tests).matches(path):
        return False
    from golden_hooks.config.lookalikes import is_among_tests

    return is_among_tests(path)


class GuardedFiles:
    """The files that one `[guard]` table names."""

    def __init__(self, settings: GuardSettings) -> None:
        self._inline, self._by_default = settings.inline, settings.by_default
        named = (PRESETS[name] for name in settings.presets)
        self._named = [one for one in named if one.adds_to_defaults or not self._by_default]
        self._paths = Globs(map(rooted, settings.paths))
        self._folders = [
            Globs([folder]) for glob in self._paths.patterns for folder in named_folders(glob)
        ]
        self._exclude = Globs(map(rooted, settings.exclude))
        self._covered: dict[str, bool] = {}
        self._sections = [
            (Globs(map(rooted, paths)), Section(*reader)) for paths, *reader in settings.sections
        ]

    def covers(self, path: str) -> bool:
        """Whether a file is guarded. A preset's pending globs exempt it from that preset only."""
        if path not in self._covered:
            named = self._paths.matches(path) or any(
                not _globs(preset.pending).matches(path) for preset in self._presets_of(path)
            )
            self._covered[path] = named and not self.excludes(path)
        return self._covered[path]

    def covers_folder(self, path: str) -> bool:
        """Whether a link or a submodule at this path stands in for guarded files.

        It does if every file in such a folder would be guarded, or if a glob in `paths` names the
        folder. A preset's glob is not enough, because `api` and `testdata` often hold no snapshots.
        """
        inside, name = f"{path}/{_ANY_FILE}", path.rpartition("/")[2]
        is_named = any(
            folder.patterns[0].rpartition("/")[2] == name and folder.matches(path)
            for folder in self._folders
        )
        return self.covers(inside) or (is_named and not self.excludes(inside))

    def covers_inline(self, path: str) -> bool:
        is_named = self._inline and has_language(path)
        return (is_named and not self.excludes(path)) or bool(self._sections_for(path))

    def readers(self, path: str) -> Readers:
        """How a file is read if it is not guarded as a whole."""
        return Readers(self._inline and not self.excludes(path), self._sections_for(path))

    def _sections_for(self, path: str) -> tuple[Section, ...]:
        found = tuple([section for globs, section in self._sections if globs.matches(path)])
        return () if found and self.excludes(path) else found

    def excludes(self, path: str) -> bool:
        return self._exclude.matches(path)

    def is_pending(self, path: str) -> bool:
        """Whether it is named like a tool's file that awaits review, such as `a.snap.new`."""
        presets = self._named + (_PENDING_DEFAULTS.for_path(path) if self._by_default else [])
        is_named = any(_globs(preset.pending).matches(path) for preset in presets)
        return is_named and not self.excludes(path)

    def _presets_of(self, path: str) -> Iterator[Preset]:
        """The presets under which this is the name of a snapshot."""
        for preset in self._named:
            if _globs(preset.snapshots).matches(path):
                yield preset
        for preset in _SNAPSHOT_DEFAULTS.for_path(path) if self._by_default else ():
            if _is_snapshot_by_default(preset, path):
                yield preset


guarded_files = lru_cache(maxsize=16)(GuardedFiles)
"""Cached, because globs are slow to compile and most commits have the same ones."""


class Base(NamedTuple):
    """The settings of a change's base, where they are not those of its parent."""

    fork: GuardSettings | None = None
    """At the merge base."""
    tip: GuardSettings | None = None


class Guard:
    """The files that a change is held to: by its own config, its parent's and its base's.

    All count, so that a change cannot take a file out of the config and edit it freely, and a
    branch cannot escape a config by being older than it.
    """

    def __init__(self, change: Change, extra: Sequence[str] = (), base: Base | None = None) -> None:
        self._change = change
        self.extra = tuple(extra)
        self.config = old = snapshot_config(change.after)
        self.faults: dict[str, ConfigError] = {}
        """The errors in the other configs. None is raised, so that a change can repair it."""
        if layout.CONFIG in change.paths:
            old = self._config_in(change.before, "before this change")
        self.earlier_config = old
        self._after = guarded_files(self.config.guard)
        self._base = base = base or self._find_base()
        earlier = {old.guard, *filter(None, [base.fork])}
        others = {*earlier, *filter(None, [base.tip])}
        self.trailers = all(settings.trailers for settings in others)
        self.allow = frozenset(self.config.guard.allow).intersection(*(o.allow for o in others))
        """The kinds of change that every one of these configs allows, so none allows itself."""
        self.settings = {self.config.guard, *others}
        """Each `[guard]` table that the change is held to."""
        self._earlier = list(map(guarded_files, earlier - {self.config.guard}))
        self._newer = list(map(guarded_files, others - earlier - {self.config.guard}))
        self._others = (*self._earlier, *self._newer)
        self._own = [self._after]
        if extra:
            self._own.append(guarded_files(GuardSettings(paths=self.extra)))
        self._covered: dict[str, bool] = {}

    def for_change(self, change: Change) -> Guard:
        """The guard of a related change: this one, unless their configs differ."""
        own = self._change
        if change is own:
            return self
        is_same = layout.CONFIG not in own.paths and layout.CONFIG not in change.paths
        if is_same and change.after.entry(layout.CONFIG) == own.after.entry(layout.CONFIG):
            return self
        return Guard(change, self.extra, self._base)

    def allowing(self, kinds: Sequence[str]) -> Guard:
        """This guard, if every config had these kinds in `allow`."""
        wider = Guard(self._change, self.extra, self._base)
        wider.allow = self.allow.union(kinds)
        return wider

    def covers(self, path: str) -> bool:
        """Whether a whole file is guarded, and not only its inline snapshots."""
        return self.covers_afterwards(path) or (
            bool(self._earlier) and self._is_named(path, *self._earlier)
        )

    def covers_afterwards(self, path: str) -> bool:
        """Whether a whole file is guarded once the change is merged into its base."""
        if path not in self._covered:
            self._covered[path] = (
                path == layout.CONFIG
                or layout.baseline_file(path) is not None
                or self._is_named(path, *self._own)
                or (
                    bool(self._newer)
                    and self._is_named(path, *self._newer)
                    and not self._is_named(path, *self._earlier)
                )
            )
        return self._covered[path]

    def covered_among(self, entries: Iterable[tuple[str, Entry]]) -> list[str]:
        """Those of the result's entries that `covers_afterwards`, without golden-hooks' own.

        It is faster, since a plain file that no glob matches need not be looked up.
        """
        tables, changed = (*self._own, *self._newer), self._change.paths
        return [
            path
            for path, entry in entries
            if not entry.is_file or path in changed or any(table.covers(path) for table in tables)
            if is_foreign(path) and self.covers_afterwards(path)
        ]

    def reaches(self, path: str) -> bool:
        """Whether a file is guarded, as a whole or in its inline snapshots."""
        return self.covers(path) or _covers_inline(path, self._after, *self._others)

    def reaches_afterwards(self, path: str) -> bool:
        return (
            self.covers_afterwards(path)
            or _covers_inline(path, self._after)
            or (_covers_inline(path, *self._newer) and not _covers_inline(path, *self._earlier))
        )

    def readers(self, path: str) -> Readers:
        """How a file's inline snapshots are read: in every way that any of the configs asks."""
        each = [table.readers(path) for table in (self._after, *self._others)]
        sections = {section for readers in each for section in readers.sections}
        return Readers(any(readers.built_in for readers in each), tuple(sorted(sections)))

    def excludes(self, path: str) -> bool:
        """Whether every one of the configs has it in `exclude`."""
        return all(table.excludes(path) for table in (self._after, *self._others))

    def is_pending(self, path: str) -> bool:
        tables = (self._after, *self._others)
        if not (any(table.is_pending(path) for table in tables) and is_foreign(path)):
            return False
        from golden_hooks.config.lookalikes import is_lookalike_of_pending

        return not is_lookalike_of_pending(path, self._change.after, self.covers)

    def require_matches(self) -> None:
        """Raise for a glob or a pattern that matches nothing, and so would guard nothing."""
        sides = (self._change.after, self._change.before)
        for label in unmatched_globs(own_globs(self.config.guard), sides):
            raise ConfigError(f"{label} matches no file", f"correct it in {layout.CONFIG}")
        for section in filter(self._needs_pattern, self.config.guard.sections):
            from golden_hooks.guard.sections import require_sound_pattern

            require_sound_pattern(section, self._change)
        tip = self._change.base_tip
        at_tip = [Snapshot.of_commit(self._change.repo, tip)] if tip else []
        for label in unmatched_globs(self.extra, (*sides, *at_tip)):
            raise ConfigError(
                f"{label} matches no file", "write --guard as in .gitignore, from the top folder"
            )

    def _needs_pattern(self, section: SectionSettings) -> bool:
        """A single commit is spared a pattern, unless it touches the config or one of its files."""
        change, globs = self._change, _globs(tuple(map(rooted, section.paths)))
        is_touched = layout.CONFIG in change.paths or any(map(globs.matches, change.paths))
        return bool(section.pattern) and (is_touched or change.kind == "range")

    def _is_named(self, path: str, *tables: GuardedFiles) -> bool:
        if not is_foreign(path):
            return False
        if any(table.covers(path) for table in tables):
            return True
        change = self._change
        sides = change.paths.get(path) or (change.before.entry(path), change.after.entry(path))
        is_link_or_submodule = any(entry and not entry.is_file for entry in sides)
        return is_link_or_submodule and any(table.covers_folder(path) for table in tables)

    def _config_in(self, snapshot: Snapshot, place: str) -> Config:
        try:
            return snapshot_config(snapshot)
        except ConfigError as error:
            self.faults[place] = error
            return Config()

    def _find_base(self) -> Base:
        change = self._change
        if change.base_tip:
            return Base(tip=self._at_tip(change.base_tip))
        # Finding a commit's base takes several runs of git, so first look whether it can matter.
        if change.after.commit or not (_narrows_earlier(change) or self._may_lag_behind()):
            return Base()
        from golden_hooks.git.branches.base import find_base

        if not (base := find_base(change.repo, self.earlier_config)):
            return Base()
        fork = config_or_default(change.repo, base.fork).guard
        return Base(fork, self._at_tip(change.repo.commit(base.ref)))

    def _at_tip(self, tip: str) -> GuardSettings | None:
        from golden_hooks.git.trees import Trees

        snapshot = Trees(self._change.repo).snapshot(tip)
        if snapshot.entry(layout.CONFIG) == self._change.before.entry(layout.CONFIG):
            return None
        return self._config_in(snapshot, "of the base").guard

    def _may_lag_behind(self) -> bool:
        """Whether the default branch's config may ask more of this commit than its own does."""
        own = self.config.guard
        theirs = likely_base_settings(self._change.repo, self.earlier_config)
        if theirs is None or theirs == own:
            return False
        if own.trailers > theirs.trailers or not {*own.allow} <= {*theirs.allow}:
            return True
        here, there = self._after, guarded_files(theirs)
        asks = (GuardedFiles.covers, GuardedFiles.covers_inline, GuardedFiles.is_pending)
        paths = self._change.paths
        if theirs.sections and any(there.readers(path) != here.readers(path) for path in paths):
            return True
        return any(ask(there, path) and not ask(here, path) for path in paths for ask in asks)


def _covers_inline(path: str, *tables: GuardedFiles) -> bool:
    return any(table.covers_inline(path) for table in tables) and is_foreign(path)


def _narrows_earlier(change: Change) -> bool:
    """Whether a marker says that a commit, perhaps of this branch, has narrowed the guard."""
    return any(change.after.containing(f"-{layout.NARROWING}-"))


def narrows_guard(change: Change) -> bool:
    """Whether the change's config may leave out a file, or allow more, than the earlier one."""
    from golden_hooks.config.widening import guards_as_much

    guard = Guard(change, base=Base())
    old, new = guard.earlier_config.guard, guard.config.guard
    return not (guards_as_much(old, new) and {*new.allow} <= {*old.allow})


def own_globs(settings: GuardSettings) -> list[str]:
    """The globs of `paths` and of each section."""
    return [*settings.paths, *(glob for section in settings.sections for glob in section.paths)]


def unmatched(settings: GuardSettings, snapshots: Sequence[Snapshot]) -> list[str]:
    """Name each preset and glob that matches no file of any of the snapshots."""
    presets = unmatched_presets(settings.presets, snapshots)
    return presets + unmatched_globs(own_globs(settings), snapshots)


def unmatched_presets(names: Sequence[str], snapshots: Sequence[Snapshot]) -> list[str]:
    return [
        f"the preset '{name}'"
        for name in names
        if not _guards_any(PRESETS[name].snapshots, GuardSettings(presets=(name,)), snapshots)
    ]


def unmatched_globs(globs: Sequence[str], snapshots: Sequence[Snapshot]) -> list[str]:
    return [
        f"the guard glob '{glob}'"
        for glob in globs
        if glob[:1] != "!"
        and not _guards_any([rooted(glob)], GuardSettings(paths=(glob,)), snapshots)
    ]


def _guards_any(globs: Sequence[str], alone: GuardSettings, snapshots: Sequence[Snapshot]) -> bool:
    if any(_matches_a_file(glob, side) for side in snapshots for glob in globs):
        return True
    links = (path for side in snapshots for path in side.links_and_submodules())
    return any(map(GuardedFiles(alone).covers_folder, filter(is_foreign, links)))


def _matches_a_file(glob: str, snapshot: Snapshot) -> bool:
    # As in .gitignore, `*.golden` matches the folder `.golden/`, whose files must not count.
    return any(snapshot.matching(glob, among=bool if layout.in_golden(glob) else is_foreign))


def is_foreign(path: str) -> bool:
    """Whether a path is outside `.golden/` and the ledgers.

    Globs apply only to such paths, so that no glob stops markers being pruned or ledgers growing.
    """
    return not (layout.in_golden(path) or layout.in_ledger(path))


def has_baselines(side: Snapshot) -> bool:
    own = side.containing(f"{layout.GOLDEN}/", markers=False)
    return any(layout.baseline_file(path) for path, _ in own)

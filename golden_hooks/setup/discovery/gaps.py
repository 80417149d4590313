"""Find what a config leaves unguarded: the presets that it lacks, and further globs to suggest.

A file is "settled" if the config already guards, excludes or dismisses it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property

from golden_hooks.common import layout
from golden_hooks.common.globs import Globs, PathList, rooted
from golden_hooks.config import DEFAULT_GUARD, GuardSettings, names
from golden_hooks.config.lookalikes import is_among_tests, is_other_snap
from golden_hooks.config.presets import DEFAULT_PRESETS, PRESETS
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import tracked_paths, untracked_paths
from golden_hooks.guard.scope import GuardedFiles, is_foreign
from golden_hooks.setup.discovery.by_content import SectionSearch
from golden_hooks.setup.discovery.suggestions import Suggestion, suggest
from golden_hooks.setup.discovery.survey import FileSurvey

_ORDINARY_WORDS = frozenset({"*.approved.*", "*.verified.*"})
_ORDINARY_NAMES = Globs(_ORDINARY_WORDS)


class GuardGaps:
    def __init__(self, repo: Repository, settings: GuardSettings) -> None:
        self._repo = repo
        # `init` adds `[guard]`, so what that guards by itself is no gap.
        self._settings = settings = settings if settings.by_default else DEFAULT_GUARD
        self.files = _foreign(project_files(repo))
        self.guarded = guarded_among(self.files, settings)
        self.dismissed = self.files.matching(*map(rooted, settings.dismissed)) - self.guarded
        self._settled = self._settled_among(self.files, settings, self.guarded)
        self.presets = detect(self.files, self._settled, settings.presets)
        """Each preset to add, with the files that it would newly guard."""

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        """The likely expected outputs that remain once the presets are added."""
        return [*suggest(self._survey), *self.sections.suggestions]

    @cached_property
    def sections(self) -> SectionSearch:
        return SectionSearch(self._survey, GuardedFiles(self._settings))

    @cached_property
    def _survey(self) -> FileSurvey:
        wider = self._settings._replace(presets=(*self._settings.presets, *self.presets))
        settled = self._settled.union(*self.presets.values(), _pending(self.files, wider))
        declined = self._declined(self.files) - self.guarded
        readers = GuardedFiles(wider).readers
        return FileSurvey(self._repo.top, self.files, settled, declined, readers=readers)

    def untracked_presets(self) -> list[str]:
        """The missing presets whose snapshots are all untracked."""
        wider = self._settings._replace(presets=(*self._settings.presets, *self.presets))
        new = self._untracked
        settled = self._settled_among(new, wider, guarded_among(new, wider))
        return list(detect(new, settled, wider.presets, project=self.files))

    @cached_property
    def _untracked(self) -> PathList:
        return _foreign(untracked_paths(self._repo))

    def _settled_among(
        self, files: PathList, settings: GuardSettings, guarded: set[str]
    ) -> set[str]:
        return guarded | files.matching(*map(rooted, settings.exclude)) | self._declined(files)

    def _declined(self, files: PathList) -> set[str]:
        negated = (glob[1:] for glob in self._settings.paths if glob.startswith("!"))
        return files.matching(*map(rooted, (*self._settings.dismissed, *negated)))


def project_files(repo: Repository) -> list[str]:
    """The tracked files; before the first commit, the untracked ones too."""
    tracked = tracked_paths(repo)
    return tracked if repo.head else [*tracked, *untracked_paths(repo)]


def guarded_among(files: PathList, settings: GuardSettings) -> set[str]:
    """The files that are guarded as a whole. A faster `GuardedFiles.covers` for many paths."""
    named = files.matching(*map(rooted, settings.paths))
    for name in settings.presets:
        named |= snapshots_of(name, files)
    for name in DEFAULT_PRESETS if settings.by_default else ():
        preset = PRESETS[name]
        found = {*filter(is_among_tests, files.matching(*preset.in_tests))}
        named |= _without_pending(name, found | files.matching(*preset.anywhere))
    return named - PathList(named).matching(*map(rooted, settings.exclude))


def snapshots_of(name: str, files: PathList) -> set[str]:
    return _without_pending(name, files.matching(*PRESETS[name].snapshots))


def _without_pending(name: str, paths: set[str]) -> set[str]:
    return paths - PathList(paths).matching(*PRESETS[name].pending)


def detect(
    files: PathList,
    settled: Collection[str],
    chosen: Collection[str],
    project: PathList | None = None,
) -> dict[str, set[str]]:
    """The presets, other than `chosen`, that match unsettled files, each with those files."""
    found: dict[str, set[str]] = {}
    rest = PathList(path for path in files.paths if path not in settled) if settled else files
    taken: set[str] = set()
    for name, preset in PRESETS.items():
        if name in chosen or not (matched := snapshots_of(name, rest) - taken):
            continue
        signs = PathList(matched).matching(*preset.signature) if preset.signature else matched
        if _any_real_snapshot(signs) and _fits(name, project or files):
            found[name] = matched
            taken |= matched
    return found


def mistaken_sources(files: PathList, presets: Iterable[str]) -> list[str]:
    """The product's source files that a glob such as `*.approved.*` matches by chance."""
    rows = [PRESETS[name] for name in presets]
    globs = [glob for row in rows for glob in row.snapshots]
    return sorted(filter(_is_mistaken, files.matching(*_ORDINARY_WORDS.intersection(globs))))


def _foreign(paths: list[str]) -> PathList:
    """The paths outside golden-hooks' own folders."""
    own = (layout.GOLDEN, layout.LEDGER)
    return PathList(p for p in paths if (own[0] not in p and own[1] not in p) or is_foreign(p))


def _pending(files: PathList, settings: GuardSettings) -> set[str]:
    presets = (PRESETS[name] for name in (*DEFAULT_PRESETS, *settings.presets))
    return files.matching(*(glob for preset in presets for glob in preset.pending))


def _is_mistaken(path: str) -> bool:
    return names.is_code(path) and _ORDINARY_NAMES.matches(path) and not is_among_tests(path)


def _any_real_snapshot(paths: Iterable[str]) -> bool:
    own = (path for path in paths if not names.is_vendored(path.rpartition("/")[0]))
    return any(not (_is_mistaken(path) or is_other_snap(path)) for path in own)


def _fits(name: str, files: PathList) -> bool:
    """Whether the project has the files that the preset requires for detection."""
    project = PRESETS[name].project
    return not project or bool(files.matching(*project))

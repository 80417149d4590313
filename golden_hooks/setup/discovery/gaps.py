"""What a config leaves unguarded: the presets that it lacks, and the globs to suggest."""

from __future__ import annotations

from functools import cached_property

from golden_hooks.common import layout
from golden_hooks.common.globs import PathList, rooted
from golden_hooks.config import GuardSettings
from golden_hooks.config.presets import PRESETS
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import tracked_paths, untracked_paths
from golden_hooks.guard.scope import is_foreign
from golden_hooks.setup.discovery import layouts
from golden_hooks.setup.discovery.suggestions import Suggestion, suggest
from golden_hooks.setup.discovery.survey import FileSurvey


def project_files(repo: Repository) -> list[str]:
    """The tracked files; before the first commit, the untracked ones too."""
    tracked = tracked_paths(repo)
    return tracked if repo.head else [*tracked, *untracked_paths(repo)]


def guarded_among(files: PathList, settings: GuardSettings) -> set[str]:
    """The files that presets and `paths` guard: `GuardedFiles.covers`, for a whole list at once."""
    named = files.matching(*map(rooted, settings.paths))
    for name in settings.presets:
        named |= layouts.snapshots_of(name, files)
    return named - PathList(named).matching(*map(rooted, settings.exclude))


class GuardGaps:
    def __init__(self, repo: Repository, settings: GuardSettings) -> None:
        self._repo = repo
        self._settings = settings
        self.files = _foreign(project_files(repo))
        self.guarded = guarded_among(self.files, settings)
        self.dismissed = self.files.matching(*map(rooted, settings.dismissed)) - self.guarded
        self._settled = self._settled_among(self.files, settings, self.guarded)
        self.presets = layouts.detect(self.files, self._settled, settings.presets)
        """Each preset to add, with the files that it would newly guard."""
        chosen = [*settings.presets, *self.presets]
        pending = [glob for preset in PRESETS.values() for glob in preset.pending]
        found = self._untracked.matching(*pending) | self.files.matching(*pending)
        waiting = PathList(found - self._settled_among(PathList(found), settings, self.guarded))
        for name in layouts.detect_pending(self.files, waiting, chosen):
            self.presets[name] = set()

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        """The likely expected outputs that remain once the presets are added."""
        wider = self._settings._replace(presets=(*self._settings.presets, *self.presets))
        settled = self._settled.union(*self.presets.values(), _pending(self.files, wider))
        declined = self._declined(self.files) - self.guarded
        return suggest(
            FileSurvey(self._repo.top, self.files, settled, declined, inline=wider.inline)
        )

    def untracked_presets(self) -> list[str]:
        """The presets that only untracked snapshots call for."""
        wider = self._settings._replace(presets=(*self._settings.presets, *self.presets))
        new = self._untracked
        settled = self._settled_among(new, wider, guarded_among(new, wider))
        return list(layouts.detect(new, settled, wider.presets, project=self.files))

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


def _foreign(paths: list[str]) -> PathList:
    own = (layout.GOLDEN, layout.LEDGER)
    return PathList(p for p in paths if (own[0] not in p and own[1] not in p) or is_foreign(p))


def _pending(files: PathList, settings: GuardSettings) -> set[str]:
    return files.matching(*(glob for name in settings.presets for glob in PRESETS[name].pending))

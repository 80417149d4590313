"""The files that formatters must leave alone, and the settings files that may run one."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple, Self

from golden_hooks import layout
from golden_hooks.config import Config
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import addable_paths
from golden_hooks.markers.guard import GuardedFiles, is_foreign
from golden_hooks.setup.guarding import guarded_globs, guarded_regex

_SETTINGS = re.compile(r"package\.json$|\.?(prettier|lint-?staged|oxfmt)(rc|ignore|\.config)")


class FormatterTargets(NamedTuple):
    paths: list[str]
    globs: list[str]
    """The same files and those to come, as the lines of an ignore file at the top."""
    regex: str
    settings_files: list[str]
    """Manifests and the configs of prettier and lint-staged, at any depth."""

    @classmethod
    def of(cls, repo: Repository, config: Config) -> Self:
        guarded, paths, settings_files = GuardedFiles(config.guard), [], []
        for path in addable_paths(repo):
            name = posixpath.basename(path)
            if not is_foreign(path):
                # Markers and meta.json are compared once parsed, so formatting changes nothing.
                if layout.in_ledger(path) or (layout.baseline_file(path) and name != layout.META):
                    paths.append(path)
            elif guarded.covers(path):
                paths.append(path)
            elif _SETTINGS.match(name) and "node_modules/" not in path:
                settings_files.append(path)
        # A `!` line would take back what the user's own lines exclude.
        globs = [glob for glob in guarded_globs(config.guard) if not glob.startswith("!")]
        return cls(paths, globs, guarded_regex(config.guard), settings_files)

    def below(self, folder: str) -> list[str]:
        """The paths in a folder, relative to it."""
        prefix = layout.join(folder, "x")[:-1]
        return [path.removeprefix(prefix) for path in self.paths if path.startswith(prefix)]

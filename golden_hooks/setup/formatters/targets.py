"""The files that formatters must leave alone, and the settings files that may run one."""

from __future__ import annotations

from typing import NamedTuple, Self

from golden_hooks.common import layout
from golden_hooks.common.globs import PathList
from golden_hooks.config import Config
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import addable_paths
from golden_hooks.setup.discovery.gaps import guarded_among
from golden_hooks.setup.guarding import guarded_globs, guarded_regex

_SETTINGS = (
    "package.json",
    ".prettierignore",
    ".prettierrc*",
    "prettier.config.*",
    ".oxfmtrc*",
    ".lintstagedrc*",
    "lint-staged.config.*",
)


class FormatterTargets(NamedTuple):
    files: PathList
    globs: list[str]
    """The same files and those to come, as the lines of an ignore file at the top."""
    regex: str
    settings_files: list[str]
    """Manifests and the configs of prettier and lint-staged, at any depth."""

    @classmethod
    def of(cls, repo: Repository, config: Config) -> Self:
        files = PathList(addable_paths(repo))
        guarded = guarded_among(files, config.guard)
        # Markers and meta.json are compared once parsed, so formatting them changes nothing.
        own = files.matching(f"{layout.LEDGER}/", f"**/{layout.GOLDEN}/**/{layout.OUTPUT}")
        settings_files = sorted(files.matching(*_SETTINGS, "!node_modules/") - guarded)
        # A `!` line would take back what the user's own lines exclude.
        globs = [glob for glob in guarded_globs(config.guard) if not glob.startswith("!")]
        return cls(PathList(guarded | own), globs, guarded_regex(config.guard), settings_files)

    def below(self, folder: str) -> list[str]:
        """The paths in a folder, relative to it."""
        prefix = layout.join(folder, "x")[:-1]
        return [path.removeprefix(prefix) for path in self.files.starting_with(prefix)]

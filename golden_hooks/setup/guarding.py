"""Plan the config with which `init` guards a repository's expected outputs."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import tomlkit

from golden_hooks import layout
from golden_hooks.config import Config, disk_config, parse_config
from golden_hooks.config.guard import GuardSettings
from golden_hooks.config.presets import PRESETS
from golden_hooks.environment import program
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.git.workspace import untracked_paths
from golden_hooks.globs import Globs, rooted
from golden_hooks.markers.guard import GuardedFiles, is_foreign
from golden_hooks.setup.discovery.patterns import regex_of
from golden_hooks.setup.plan import Plan

Ask = Callable[[str], str]
"""Shows a question on the terminal and returns the line typed."""

_NEW_CONFIG = """\
# Rewriting or deleting a guarded file needs an update marker: golden-hooks approve --help
# Baselines in .golden/ and ledgers in .rewind/ are always guarded.
[guard]
presets = []  # other tools' snapshot layouts
paths = []  # further globs, as in .gitignore
"""


def plan_config(plan: Plan, *, suggested: bool = False, ask: Ask | None = None) -> Config:
    """Plan the edit of the config, and return the settings as they will be."""
    config = _plan_config(plan, project_files(plan.repo))
    untracked = untracked_paths(plan.repo)
    if waiting := missing_presets(config.guard, untracked):
        plan.advice.append(
            f"Snapshots in the layout of {', '.join(waiting)} are untracked, and so not guarded. "
            "Stage them and run init again."
        )
    return config


def guarded_globs(settings: GuardSettings) -> list[str]:
    """What formatters must leave alone, as the lines of an ignore file at the top."""
    presets = [glob for name in settings.presets for glob in PRESETS[name].snapshots]
    # The presets come last, because a `!` among `paths` does not narrow them.
    own = [f"{layout.GOLDEN}/", ".rewind/"]
    return [*map(rooted, settings.paths), *dict.fromkeys([*presets, *own])]


def guarded_regex(settings: GuardSettings) -> str:
    """The same files as a regular expression to search a path with, as pre-commit does."""
    return regex_of(guarded_globs(settings))


def guarded_paths(repo: Repository, settings: GuardSettings) -> list[str]:
    """The project's files that presets and `paths` guard."""
    return list(filter(GuardedFiles(settings).covers, project_files(repo)))


def project_files(repo: Repository) -> list[str]:
    """List the tracked files. A preset that matched only untracked ones would fail every commit."""
    tracked = [path for path, _ in Snapshot.of_index(repo).starting_with()]
    return tracked if repo.head else [*tracked, *untracked_paths(repo)]


def missing_presets(settings: GuardSettings, paths: Sequence[str]) -> list[str]:
    """The layouts found among the files that the user has neither guarded nor excluded."""
    reach = GuardedFiles(settings)
    undecided = [p for p in paths if is_foreign(p) and not (reach.covers(p) or reach.excludes(p))]
    return [
        name
        for name, preset in PRESETS.items()
        if name not in settings.presets
        and any(map(Globs(preset.signature or preset.snapshots).matches, undecided))
    ]


def _plan_config(plan: Plan, tracked: Sequence[str]) -> Config:
    config = disk_config(plan.repo)
    found = missing_presets(config.guard, tracked)
    old = plan.read(layout.CONFIG)
    if old is not None and not found:
        plan.kept.append(layout.CONFIG)
        return config
    document = tomlkit.parse(_NEW_CONFIG if old is None else old)
    if found:
        document.setdefault("guard", tomlkit.table()).setdefault("presets", []).extend(found)
    text = tomlkit.dumps(document)
    layouts = f"the snapshots of {', '.join(found)}" if found else ".golden/ and .rewind/"
    plan.write(layout.CONFIG, text, f"guards {layouts}")
    if plan.repo.head and Snapshot.of_commit(plan.repo, plan.repo.head).entry(layout.CONFIG):
        command = f"{program()} approve {layout.CONFIG} --reason 'Guard {', '.join(found)}'"
        plan.advice.append(f"The config is itself guarded. Declare the change:\n{command}")
    return parse_config(text.encode())

"""simple-git-hooks: a command for each hook, which `npm install` copies into git's scripts."""

from __future__ import annotations

import os
from collections.abc import Sequence

from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits.documents import readable_document
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin
from golden_hooks.setup.tools.command_table import MANIFEST, CommandTable
from golden_hooks.setup.tools.installed import runs_us
from golden_hooks.setup.tools.scripts import hook_commands

NAME = "simple-git-hooks"
# Its config files in its own order of precedence. package.json comes last.
_CONFIGS = (
    *(f"{dot}{NAME}.{suffix}" for dot in (".", "") for suffix in ("cjs", "js", "mjs")),
    f".{NAME}.json",
    f"{NAME}.json",
)


def find(repo: Repository) -> str | None:
    if own := next((file for file in _CONFIGS if os.path.exists(repo.absolute(file))), None):
        return own
    manifest = readable_document(repo.read_text(MANIFEST), MANIFEST)
    return MANIFEST if isinstance(manifest.get(NAME), dict) else None


def is_active(repo: Repository, stage: str) -> bool:
    """Whether the installed hook, which is a copy of the config's command, has our call yet."""
    return "SIMPLE_GIT_HOOKS" in "".join(hook_commands(repo, stage)) and runs_us(repo, stage)


def lists_us(repo: Repository, place: str, stage: str) -> bool:
    return _table(place).calls_us(repo, stage)


def add(plan: SetupPlan, place: str, stages: Sequence[str], source: Origin | None) -> None:
    for stage in stages:
        _table(place).add(plan, stage, source)


def activation(repo: Repository, stage: str) -> list[str] | None:
    return None  # Running it would delete the hooks that its config does not list.


def remove(plan: SetupPlan) -> None:
    if place := find(plan.repo):
        _table(place).remove(plan)


def _table(place: str) -> CommandTable:
    return CommandTable(place, [NAME] if place == MANIFEST else [])

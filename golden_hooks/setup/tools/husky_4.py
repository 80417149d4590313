"""Husky 1 to 4: a command for each hook in package.json, which the generated scripts look up."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Any

from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits.documents import mapping, readable_document
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin
from golden_hooks.setup.tools import scripts
from golden_hooks.setup.tools.command_table import MANIFEST, CommandTable

NAME = "husky"
# Its config files in its own order of precedence. package.json comes before them.
_CONFIGS = (
    *(f".huskyrc{suffix}" for suffix in ("", ".json", ".yaml", ".yml", ".js", ".cjs")),
    *(f"husky.config.{suffix}" for suffix in ("js", "cjs")),
)


def find(repo: Repository) -> str | None:
    manifest = _manifest(repo)
    needs = mapping(manifest.get("dependencies")) | mapping(manifest.get("devDependencies"))
    # A project that has moved on often keeps the old table, so the version decides.
    is_wanted = re.match(r"[~^=v]*[1-4](?!\d)", str(needs.get(NAME)))
    if not (is_wanted or (NAME not in needs and is_active(repo, "pre-commit"))):
        return None
    own = (file for file in _CONFIGS if os.path.exists(repo.absolute(file)))
    place = MANIFEST if NAME in manifest else next(own, MANIFEST)
    return place if is_wanted or place != MANIFEST or NAME in manifest else None


def is_active(repo: Repository, stage: str) -> bool:
    return _is_started_by(scripts.hook_commands(repo, stage))


def runs_us(repo: Repository, stage: str, commands: Sequence[str]) -> bool:
    """Whether `commands`, which git runs at this stage, reach golden-hooks through Husky."""
    if os.environ.get("HUSKY_SKIP_HOOKS") in ("1", "true") or not _is_started_by(commands):
        return False
    # Without its package, the generated script says so and passes.
    place = find(repo) if os.path.isdir(repo.absolute(f"node_modules/{NAME}")) else None
    return place is not None and scripts.runs_us(repo, _table(place).command(repo, stage), stage)


def lists_us(repo: Repository, place: str, stage: str) -> bool:
    return _table(place).calls_us(repo, stage)


def add(plan: SetupPlan, place: str, stages: Sequence[str], source: Origin | None) -> None:
    table, npm_scripts = _table(place), mapping(_manifest(plan.repo).get("scripts"))
    for stage in stages:
        # Husky falls back on a script such as `precommit`, which a new entry would turn off.
        if stage.replace("-", "") in npm_scripts and not table.command(plan.repo, stage):
            plan.advice.append(f"Move the script {stage.replace('-', '')} to Husky's `hooks`.")
            table.leave_to_user(plan, stage, source)
        else:
            table.add(plan, stage, source)


def activation(repo: Repository, stage: str) -> list[str] | None:
    return None


def remove(plan: SetupPlan) -> None:
    if place := find(plan.repo):
        _table(place).remove(plan)


def _is_started_by(commands: Sequence[str]) -> bool:
    return any(re.search(r"(?mi)^# (?:hook )?created by husky", text) for text in commands)


def _manifest(repo: Repository) -> dict[Any, Any]:
    return readable_document(repo.read_text(MANIFEST), MANIFEST)


def _table(place: str) -> CommandTable:
    return CommandTable(place, [NAME, "hooks"] if place == MANIFEST else ["hooks"])

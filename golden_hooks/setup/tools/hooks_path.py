"""A committed folder of hook scripts, which each clone names in `core.hooksPath`."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Sequence

from golden_hooks.git.hooks import hook_script
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import addable_paths, is_ignored
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin
from golden_hooks.setup.tools import scripts
from golden_hooks.setup.tools.scripts import STAGES

NAME = "core.hooksPath"
_USUAL_FOLDERS = (".githooks", ".git-hooks")


def find(repo: Repository) -> str | None:
    return _configured(repo) or next(
        (name for name in _USUAL_FOLDERS if os.path.isdir(repo.absolute(name))), None
    )


def is_active(repo: Repository, stage: str) -> bool:
    return _configured(repo) is not None


def lists_us(repo: Repository, place: str, stage: str) -> bool:
    script = repo.absolute(f"{place}/{stage}")
    return os.access(script, os.X_OK) and scripts.script_calls_us(repo, script, stage)


def add(plan: SetupPlan, place: str, stages: Sequence[str], source: Origin | None) -> None:
    for stage in stages:
        scripts.add_to_script(plan, plan.repo.absolute(f"{place}/{stage}"), stage, source)


def activation(repo: Repository, stage: str) -> list[str] | None:
    return None


def remove(plan: SetupPlan) -> None:
    # `core.hooksPath` is unset in a fresh clone, so examine every file that has a hook's name.
    for path in addable_paths(plan.repo):
        if posixpath.basename(path) in STAGES.values() and os.path.isfile(plan.repo.absolute(path)):
            scripts.remove_from_script(plan, path)


def _configured(repo: Repository) -> str | None:
    """The committed folder in which git looks for hooks, if there is one."""
    script = repo.relative(hook_script(repo, "pre-commit"))
    if script.startswith((".git/", "../")) or is_ignored(repo, script):
        return None
    folder = posixpath.dirname(script) or "."
    return None if os.path.isfile(repo.absolute(folder)) else folder

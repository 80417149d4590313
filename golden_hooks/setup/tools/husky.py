"""Husky: a committed script for each hook, which git runs only after `npm install`."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence

from golden_hooks.git.hooks import hook_script
from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits.documents import mapping, readable_document
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin
from golden_hooks.setup.tools import hooks_path, scripts
from golden_hooks.setup.tools.installed import runs_us
from golden_hooks.setup.tools.scripts import husky_script

NAME = "husky"
_FOLDER = ".husky"


def find(repo: Repository) -> str | None:
    if script := husky_script(hook_script(repo, "pre-commit")):
        return repo.relative(os.path.dirname(script))
    if prepared := prepared_folder(repo):
        return prepared
    if os.path.isdir(repo.absolute(_FOLDER)):
        return _FOLDER
    # A package in a subfolder may hold the hooks for the whole repository.
    nested = repo.recall("ls-files", "-z", "--", f":(glob)*/{_FOLDER}/*")
    return posixpath.dirname(nested.partition("\0")[0]) or None


def prepared_folder(repo: Repository) -> str | None:
    """The folder that a package.json script, such as `prepare`, passes to Husky."""
    manifest = readable_document(repo.read_text("package.json"), "package.json")
    for command in map(str, mapping(manifest.get("scripts")).values()):
        if call := re.search(
            r"(?:^|&& |npx )husky(?: install)?(?: ([\w./-]+))? *(?:$|[&|;])", command
        ):
            return posixpath.normpath(call[1] or _FOLDER)
    return None


def is_active(repo: Repository, stage: str) -> bool:
    shim = hook_script(repo, stage)
    if husky_script(shim):
        return os.path.exists(shim)
    return _FOLDER in shim.split(os.sep)  # Up to version 8, git ran the team's scripts itself.


def lists_us(repo: Repository, place: str, stage: str) -> bool:
    if is_active(repo, stage) and runs_us(repo, stage):
        return True  # The script may reach golden-hooks through another runner.
    if _runs_directly(repo):
        return hooks_path.lists_us(repo, place, stage)
    return scripts.script_calls_us(repo, repo.absolute(f"{place}/{stage}"), stage, "set -e\n")


def add(plan: SetupPlan, place: str, stages: Sequence[str], source: Origin | None) -> None:
    started_by = "" if _runs_directly(plan.repo) else "sh -e"
    for stage in stages:
        script = plan.repo.absolute(f"{place}/{stage}")
        scripts.add_to_script(plan, script, stage, source, started_by)


def activation(repo: Repository, stage: str) -> list[str] | None:
    return None


def remove(plan: SetupPlan) -> None:
    hooks_path.remove(plan)


def _runs_directly(repo: Repository) -> bool:
    """Whether git runs the team's scripts without a shim, as up to Husky 8."""
    return is_active(repo, "pre-commit") and not husky_script(hook_script(repo, "pre-commit"))

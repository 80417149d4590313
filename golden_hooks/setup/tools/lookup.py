"""How a committed hook finds golden-hooks.

A graphical git client does not read the shell's start-up files, so its PATH is often shorter than a
terminal's. The hook therefore also looks where pipx and uv install programs, and for a launcher in
the git directory, in which `init` records the installation that it ran from.
"""

from __future__ import annotations

import os
import shutil

from golden_hooks.common.environment import installed_program
from golden_hooks.git.hooks import default_hook_script
from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits.lines import CREATED
from golden_hooks.setup.plan import SetupPlan

_USER_FOLDER = "~/.local/bin"
_ON_PATH = "command -v golden-hooks >/dev/null"
# It has no quotes or braces, so that it can stand in any runner's config as it is.
LOOKUP = f"PATH=$PATH:{_USER_FOLDER}:$(git rev-parse --git-common-dir)/hooks/bin; {_ON_PATH}"
"""The test that starts a call which is skipped if golden-hooks is not installed."""
_PATH_ONLY = f"if {_ON_PATH}; then golden-hooks hook "
"""How the call began up to version 0.2."""


def is_used_by(text: str) -> bool:
    return LOOKUP in text or asks_only_path(text)


def asks_only_path(text: str) -> bool:
    return _PATH_ONLY in text


def widened(text: str) -> str:
    """The text with today's lookup in each call that asks only PATH."""
    return text.replace(_PATH_ONLY, _PATH_ONLY.replace(_ON_PATH, LOOKUP))


def finds_program(repo: Repository, command: str) -> bool:
    """False if the command would skip golden-hooks, because it finds no installation."""
    if "command -v golden-hooks" not in command or shutil.which("golden-hooks"):
        return True
    return LOOKUP in command and is_found_without_path(repo)


def is_found_without_path(repo: Repository) -> bool:
    for_user = shutil.which("golden-hooks", path=os.path.expanduser(_USER_FOLDER))
    return bool(for_user) or os.access(_launcher(repo), os.X_OK)


def add_launcher(plan: SetupPlan) -> None:
    # If the installation is deleted later, this fails the commit instead of skipping the check.
    text = (
        f"#!/bin/sh\n{CREATED}"
        "# If the program below has moved, run that command again.\n"
        "PATH=${PATH%:*/hooks/bin}\n"  # Hints should not take this folder to be on the user's PATH.
        f'exec {installed_program()} "$@"\n'
    )
    path = _launcher(plan.repo)
    if plan.may_write(path) and (plan.read(path) != text or not os.access(path, os.X_OK)):
        plan.write(path, text, "lets the hook find golden-hooks on any PATH", executable=True)


def remove_launcher(plan: SetupPlan) -> None:
    path = _launcher(plan.repo)
    if plan.may_write(path) and CREATED in (plan.read(path) or ""):
        plan.delete(path, "the hook's launcher")


def _launcher(repo: Repository) -> str:
    return default_hook_script(repo, "bin/golden-hooks")

"""Husky, whose hooks in `.husky/_/` run the user's scripts in `.husky/`."""

from __future__ import annotations

import os

from golden_hooks.git.hooks import hook_script, script_text
from golden_hooks.git.repository import Repository


def chained_script(repo: Repository, shim: str) -> str:
    """The text of the user's script that a Husky shim runs; empty for any other hook."""
    if f"{os.sep}.husky{os.sep}" not in shim:
        return ""
    # Husky runs it with `sh -e`.
    return "set -e\n" + script_text(repo, f".husky/{os.path.basename(shim)}")


def user_script(repo: Repository, stage: str) -> str | None:
    """The script to edit instead of Husky's generated one; None if Husky is not installed."""
    generated = os.path.dirname(hook_script(repo, stage)).endswith(os.path.join(".husky", "_"))
    return repo.absolute(f".husky/{stage}") if generated else None

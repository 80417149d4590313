"""Husky, whose hooks in `.husky/_/` run the user's scripts in `.husky/`."""

from __future__ import annotations

import os

from golden_hooks.git.hooks import script_text
from golden_hooks.git.repository import Repository


def user_script(shim: str) -> str | None:
    """The script that a hook runs if Husky generated it; None for any other hook."""
    generated, stage = os.path.split(shim)
    folder, name = os.path.split(generated)
    return os.path.join(folder, stage) if name == "_" else None


def chained_script(repo: Repository, shim: str) -> str:
    """The text of the user's script that a Husky shim runs; empty for any other hook."""
    script = user_script(shim)
    if script is None or os.environ.get("HUSKY") == "0":
        return ""
    # Husky runs it with `sh -e`.
    return "set -e\n" + script_text(repo, script)

"""The hooks that git would run in this clone."""

from __future__ import annotations

import os

from golden_hooks.common.text import decode
from golden_hooks.git.repository import Repository


def hook_script(repo: Repository, stage: str) -> str:
    # Git prints `core.hooksPath` as it was typed, and with `/` on Windows too.
    return repo.absolute(os.path.join(repo.recall("rev-parse", "--git-path", "hooks"), stage))


def default_hook_script(repo: Repository, stage: str) -> str:
    """The script that git runs while `core.hooksPath` is not set."""
    return os.path.normpath(os.path.join(repo.common_dir, "hooks", stage))


def configured_commands(repo: Repository, stage: str) -> list[str]:
    """The hooks defined in git's config. Empty with an older git, which ignores those keys."""
    names = repo.recall("hook", "list", stage, may_fail=True).splitlines()
    return [line for name in names for line in repo.settings(f"hook.{name}.command")]


def script_text(repo: Repository, path: str) -> str:
    """Read a hook script as UTF-8. Unlike `read_text` it ignores UTF-16, which no shell runs."""
    return decode(repo.read_bytes(path)).replace("\r\n", "\n")

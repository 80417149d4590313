"""Jujutsu, which can share a clone with git, and runs none of git's hooks."""

from __future__ import annotations

import os

from golden_hooks.common.environment import program
from golden_hooks.common.text import shell_word
from golden_hooks.config import Config
from golden_hooks.findings import Finding
from golden_hooks.git.branches.main_lines import default_branch_name
from golden_hooks.git.repository import Repository


def warnings(repo: Repository, config: Config) -> list[Finding]:
    if not os.path.isdir(repo.absolute(".jj")):
        return []
    base = shell_word(default_branch_name(repo, config) or "main")
    message = "jj runs no git hook, so only CI checks what `jj commit` and `jj git push` record"
    hint = f"After `jj commit`, and before you push, run: {program()} verify --base {base}"
    return [Finding.of("hook-bypassed", "", message, hint=hint)]

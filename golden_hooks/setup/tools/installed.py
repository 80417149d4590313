"""Check whether this clone's git hooks run golden-hooks, directly or through any hook runner."""

from __future__ import annotations

from golden_hooks.git.repository import Repository
from golden_hooks.setup.tools import husky_4, lefthook, precommit, scripts


def runs_us(repo: Repository, stage: str) -> bool:
    """Whether git runs golden-hooks at this stage, and stops if it refuses."""
    commands = scripts.hook_commands(repo, stage)
    return (
        any(scripts.runs_us(repo, command, stage) for command in commands)
        or husky_4.runs_us(repo, stage, commands)
        or lefthook.runs_us(repo, stage, commands)
        or precommit.runs_us(repo, stage, commands)
    )

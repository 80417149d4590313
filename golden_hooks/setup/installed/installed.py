"""Ask every hook runner whether golden-hooks is installed in this clone."""

from __future__ import annotations

import os

from golden_hooks.git.hooks import configured_commands, hook_script, script_text
from golden_hooks.git.repository import Repository
from golden_hooks.setup.installed import husky, lefthook, precommit, scripts


def runs_us(repo: Repository, stage: str) -> bool:
    """Whether git runs golden-hooks at this stage, and stops if it refuses."""
    commands = hook_commands(repo, stage)
    return (
        any(scripts.runs_us(command, stage) for command in commands)
        or lefthook.runs_us(repo, stage, commands)
        or precommit.runs_us(repo, stage, commands)
    )


def hook_commands(repo: Repository, stage: str) -> list[str]:
    """What git runs at the stage, with the scripts that a runner's shim goes on to run."""
    commands, script = configured_commands(repo, stage), hook_script(repo, stage)
    if os.access(script, os.X_OK):
        commands.append(script_text(repo, script))
        commands += [precommit.legacy_script(repo, script), husky.chained_script(repo, script)]
    return commands

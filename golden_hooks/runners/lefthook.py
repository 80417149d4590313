"""Lefthook, which installs a shim and keeps the commands in its own config."""

from __future__ import annotations

from collections.abc import Sequence

from golden_hooks.git.repository import Repository
from golden_hooks.runners.stages import calls_us

_CONFIGS = ("lefthook.yml", ".lefthook.yml", "lefthook.yaml")


def runs_us(repo: Repository, stage: str, commands: Sequence[str]) -> bool:
    """`commands` is what git runs at the stage."""
    if not any("lefthook" in command for command in commands):
        return False
    lines = (line for file in _CONFIGS for line in repo.read_text(file).split("\n"))
    return any(calls_us(line.partition("#")[0], stage) for line in lines)

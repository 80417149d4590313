"""Plain shell scripts as git hooks."""

from __future__ import annotations

import os
import re

from golden_hooks.setup.installed.stages import calls_us

LOOKUP = "command -v golden-hooks"
"""Begins a call that is skipped where the program is not installed."""


def runs_us(script: str, stage: str) -> bool:
    """Whether the script, on this machine, calls golden-hooks and fails when it does."""
    return stops_on_refusal(script, stage) and finds_program(script)


def stops_on_refusal(script: str, stage: str) -> bool:
    """Whether the script calls golden-hooks and fails when it does.

    This is no shell parser: it recognises only the usual ways of losing an exit code.
    """
    lines = commands(script)
    strict = re.search(r"(?m)^(?:set|#!.*sh) -\w*e", script) is not None
    for number, line in enumerate(lines, 1):
        if not calls_us(line, stage):
            if re.match(r"exit\b|exec [^\d<>]", line):
                return False
            continue
        if is_stale_call(line, stage) or re.match(r"\s*(?:echo|printf)\b[^;&]*golden.hooks", line):
            continue
        if re.search(r"golden.hooks[^;]*(?:\|\|\s*(?:true|:|exit 0|echo\b[^;&]*$)|&\s*$)", line):
            continue
        if re.search(r"^\s*(?:exec|if)\b|\|\|.*\bexit\b", line):
            return True
        if strict or (number == len(lines) and not re.search(r"golden.hooks.*;\s*\S", line)):
            return True
    return False


def finds_program(command: str) -> bool:
    """False if the command would skip golden-hooks, because it is not on this PATH."""
    import shutil

    return LOOKUP not in command or shutil.which("golden-hooks") is not None


def commands(script: str) -> list[str]:
    """The lines that are neither blank nor comments."""
    return [line for line in script.split("\n") if line.strip()[:1] not in ("", "#")]


def starts(script: str, pattern: str) -> bool:
    """Whether a command of the script matches the regular expression."""
    return any(re.search(pattern, line) for line in commands(script))


def is_stale_call(line: str, stage: str) -> bool:
    """Whether a script's line calls a copy of golden-hooks that has since been moved or deleted."""
    paths = r"""(?:'(/[^']*)'|"(/[^"$]*)"|(/[^\s$]*))"""
    program = re.search(
        rf"(?:^|; )\s*(?:exec\s+)?{paths} (?:-m golden_hooks )?(?:hook|verify)", line
    )
    if not (program and calls_us(line, stage)):
        return False
    return not os.path.exists(program[1] or program[2] or program[3])

"""Plain shell scripts as git hooks."""

from __future__ import annotations

import os
import re

from golden_hooks.runners.stages import calls_us


def runs_us(script: str, stage: str) -> bool:
    """Whether the script calls golden-hooks and fails when it does.

    This is no shell parser: it recognises only the usual ways of losing an exit code.
    """
    lines = [line for line in script.split("\n") if line.strip()[:1] not in ("", "#")]
    strict = re.search(r"(?m)^(?:set|#!.*sh) -\w*e", script) is not None
    for number, line in enumerate(lines, 1):
        if re.match(r"exit\b", line):
            return False
        if not calls_us(line, stage) or re.match(r"\s*(?:echo|printf)\b", line):
            continue
        if is_stale_call(line, stage) or re.search(r"\|\|\s*(?:true|:|exit 0)", line):
            continue
        if strict or number == len(lines) or re.search(r"^\s*(?:exec|if)\b|\|\|.*\bexit\b", line):
            return True
    return False


def is_stale_call(line: str, stage: str) -> bool:
    """Whether a script's line calls a copy of golden-hooks that has since been moved or deleted."""
    program = re.match(r"""\s*(?:exec\s+)?(?:'(/[^']*)'|"(/[^"$]*)"|(/[^\s$]*))""", line)
    if not (program and calls_us(line, stage)):
        return False
    return not os.path.exists(program[1] or program[2] or program[3])

"""Git hooks that are shell scripts: find our call in one, add it, and remove it.

The hook runners' modules build on this one, since each installs such a script.
"""

from __future__ import annotations

import os
import re

from golden_hooks.common.environment import installed_program
from golden_hooks.common.files import is_inside
from golden_hooks.git.hooks import configured_commands, hook_script, script_text
from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits.lines import ADDED, CREATED, split_lines, without_added_lines
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin, requirement
from golden_hooks.setup.tools.lookup import LOOKUP, finds_program

STAGES = {
    "golden-hooks": "pre-commit",
    "golden-trailer": "commit-msg",
    "golden-hooks-push": "pre-push",
}
"""The stage of each hook id that `init` installs."""
_SUBCOMMANDS = {
    "pre-commit": "(?:hook pre-commit|verify)",
    "commit-msg": "hook commit-msg",
    "pre-push": "hook pre-push",
}
SHARED_CALL = r"if (?:PATH=[^;]*; )?command -v golden-hooks \S+; then .*? pipx install \S+; fi"
"""A regular expression that finds what `shared_call` wrote."""
_ARGUMENTS = {"commit-msg": ' "$1"', "pre-push": ' "$@"'}
# Commands that may end a script early with success. That includes sourcing a file, except Husky's.
_ENDS_EARLY = r"\bexit\b(?! [1-9])|\bexec [^\d<>]|^\s*(?:\.|source) (?!.*husky\.sh)"


def calls_us(command: str, stage: str) -> bool:
    """Whether a command line contains the golden-hooks command for this stage.

    A call whose `--only` leaves out markers does not count, as an unmarked rewrite would pass.
    """
    call = rf"golden.hooks\S* {_SUBCOMMANDS[stage]}(?![^;&|\n]*--only[ =](?!\S*markers))"
    return re.search(call, command) is not None


def husky_script(shim: str) -> str | None:
    """The team's script that a hook in Husky's `_/` folder runs; None for any other hook."""
    generated, stage = os.path.split(shim)
    folder, name = os.path.split(generated)
    return os.path.join(folder, stage) if name == "_" else None


def hook_commands(repo: Repository, stage: str) -> list[str]:
    """The commands and scripts that git runs at this stage, and the scripts that those chain to."""
    commands, script = configured_commands(repo, stage), hook_script(repo, stage)
    if os.access(script, os.X_OK):
        commands.append(script_text(repo, script))
        # pre-commit renames the hook that it replaces, and goes on running it.
        commands.append(script_text(repo, f"{script}.legacy"))
        if (chained := husky_script(script)) and os.environ.get("HUSKY") != "0":
            commands.append("set -e\n" + script_text(repo, chained))  # Husky runs it with `sh -e`.
    return commands


def runs_us(repo: Repository, script: str, stage: str) -> bool:
    """Whether the script, on this machine, calls golden-hooks and fails when it does."""
    return stops_on_refusal(script, stage) and finds_program(repo, script)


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


def shared_call(stage: str, source: Origin | None, arguments: str | None = None) -> str:
    """The call for a committed file. If golden-hooks is missing, it prints a hint and passes."""
    arguments = _ARGUMENTS.get(stage, "") if arguments is None else arguments
    return (
        f"if {LOOKUP}; then golden-hooks hook {stage}{arguments} || exit $?; "
        "else echo golden-hooks was not found, so only CI checks this. "
        "If you have it, run golden-hooks init in a terminal. "
        f"To install it run pipx install {requirement(source)}; fi"
    )


def script_calls_us(repo: Repository, script: str, stage: str, prelude: str = "") -> bool:
    return stops_on_refusal(prelude + script_text(repo, script), stage)


def add_to_script(
    plan: SetupPlan, script: str, stage: str, source: Origin | None, shell: str = ""
) -> None:
    """Plan to add our call to a hook script. `shell` is its interpreter, if it is not executed."""
    repo = plan.repo
    # A committed script cannot use this machine's path to the program.
    shared = is_inside(script, repo.top) and not repo.relative(script).startswith(".git/")
    own = f"{installed_program()} hook {stage}{_ARGUMENTS.get(stage, '')} || exit $?"
    call = shared_call(stage, source) if shared else own
    editable = plan.may_write(script) and not os.path.islink(script)
    new = f"#!/bin/sh\n{CREATED}"
    executable = not (shell and os.path.exists(script))

    def change(text: str) -> str | None:
        return _with_call(text, stage, call, shell)

    if not (
        editable and plan.add(script, change, "runs golden-hooks", new=new, executable=executable)
    ):
        plan.advice.append(
            f"{script} is not this repository's own shell script. Make it run:\n{call}"
        )


def remove_from_script(plan: SetupPlan, script: str) -> None:
    if not os.path.islink(plan.repo.absolute(script)):
        plan.take_out(script, _without_call, "no longer runs golden-hooks")


def _without_call(text: str) -> str:
    # simple-git-hooks copies its config's command into the script.
    return re.sub(rf"(?m)^{SHARED_CALL}\n| && {SHARED_CALL}", "", without_added_lines(text))


def _with_call(text: str, stage: str, call: str, shell: str) -> str | None:
    """Insert the call into a script's text; None if that is not a shell script."""
    lines = split_lines(without_added_lines(text))
    lines = [line for line in lines if not is_stale_call(line, stage)]
    top = int(text.startswith("#!"))
    if top and not re.search(r"\b(ba|da|z|k)?sh\b", lines[0]):
        return None
    if not commands("".join(lines)):
        row = len(lines)
    elif stage != "pre-commit":
        row = top
    elif starts("".join(lines), _ENDS_EARLY):
        # The call must come after any formatters, but the script may exit before its end. So the
        # new first line runs the script as a child, which skips that line, and then makes the call.
        child = f'GOLDEN_HOOKS_INSIDE="$0" {shell} "$0" "$@" || exit $?'.replace("  ", " ")
        row, call = top, f'[ "${{GOLDEN_HOOKS_INSIDE-}}" = "$0" ] || {{ {child}; {call}; exit 0; }}'
    else:
        # Still fail if the script's last command did.
        row, call = len(lines), f"[ $? -eq 0 ] || exit 1; {call}"
    lines.insert(row, f"{call} {ADDED}\n")
    return "".join(lines)

"""The shell command that calls golden-hooks, and its place in a hook script."""

from __future__ import annotations

import os
import re

from golden_hooks.common.environment import installed_program
from golden_hooks.common.files import is_inside
from golden_hooks.git.hooks import script_text
from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits.lines import ADDED, CREATED, split_lines, without_added_lines
from golden_hooks.setup.installed import scripts
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin, requirement

SHARED_CALL = rf"if {scripts.LOOKUP} >/dev/null; then .*? pipx install \S+; fi"
"""A regular expression that finds what `shared_call` wrote."""
_ARGUMENTS = {"commit-msg": ' "$1"', "pre-push": ' "$@"'}
# What can end a script with success before its last line, sourced files other than Husky's too.
_ENDS_EARLY = r"\bexit\b(?! [1-9])|\bexec [^\d<>]|^\s*(?:\.|source) (?!.*husky\.sh)"


def shared_call(stage: str, source: Origin | None, arguments: str | None = None) -> str:
    """The call for a file that the team commits. Who lacks the program is told, and can commit."""
    arguments = _ARGUMENTS.get(stage, "") if arguments is None else arguments
    return (
        f"if {scripts.LOOKUP} >/dev/null; then golden-hooks hook {stage}{arguments} || exit $?; "
        "else echo golden-hooks is not installed, so only CI checks this. "
        f"To install it run pipx install {requirement(source)}; fi"
    )


def script_calls_us(repo: Repository, script: str, stage: str, prelude: str = "") -> bool:
    return scripts.stops_on_refusal(prelude + script_text(repo, script), stage)


def add_to_script(
    plan: SetupPlan, script: str, stage: str, source: Origin | None, shell: str = ""
) -> None:
    """`shell` is what runs a script that is not run as a program."""
    repo = plan.repo
    # A script in the work tree is shared with people whose paths differ.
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
    lines = split_lines(without_added_lines(text))
    lines = [line for line in lines if not scripts.is_stale_call(line, stage)]
    top = int(text.startswith("#!"))
    if top and not re.search(r"\b(ba|da|z|k)?sh\b", lines[0]):
        return None
    if not scripts.commands("".join(lines)):
        row = len(lines)
    elif stage != "pre-commit":
        row = top
    elif scripts.starts("".join(lines), _ENDS_EARLY):
        # The call must follow the formatters, yet the end may never be reached. So the script runs
        # itself first, as a child that skips this line.
        child = f'GOLDEN_HOOKS_INSIDE="$0" {shell} "$0" "$@" || exit $?'.replace("  ", " ")
        row, call = top, f'[ "${{GOLDEN_HOOKS_INSIDE-}}" = "$0" ] || {{ {child}; {call}; exit 0; }}'
    else:
        # The last command decided the script's exit code.
        row, call = len(lines), f"[ $? -eq 0 ] || exit 1; {call}"
    lines.insert(row, f"{call} {ADDED}\n")
    return "".join(lines)

"""simple-git-hooks: a command for each hook, which `npm install` copies into git's scripts."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import partial

from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits import json_members
from golden_hooks.setup.edits.documents import is_readable, readable_document
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin
from golden_hooks.setup.tools import scripts
from golden_hooks.setup.tools.installed import runs_us
from golden_hooks.setup.tools.scripts import SHARED_CALL, STAGES, hook_commands, shared_call

NAME = "simple-git-hooks"
_MANIFEST = "package.json"
# Its config files in its own order of precedence. package.json comes last.
_CONFIGS = (
    *(f"{dot}{NAME}.{suffix}" for dot in (".", "") for suffix in ("cjs", "js", "mjs")),
    f".{NAME}.json",
    f"{NAME}.json",
)


def find(repo: Repository) -> str | None:
    if own := next((file for file in _CONFIGS if os.path.exists(repo.absolute(file))), None):
        return own
    manifest = readable_document(repo.read_text(_MANIFEST), _MANIFEST)
    return _MANIFEST if isinstance(manifest.get(NAME), dict) else None


def is_active(repo: Repository, stage: str) -> bool:
    """Whether the installed hook, which is a copy of the config's command, has our call yet."""
    return "SIMPLE_GIT_HOOKS" in "".join(hook_commands(repo, stage)) and runs_us(repo, stage)


def lists_us(repo: Repository, place: str, stage: str) -> bool:
    return _calls_us(place, stage, repo.read_text(place))


def add(plan: SetupPlan, place: str, stages: Sequence[str], source: Origin | None) -> None:
    for stage in stages:
        # Pass no argument, which would need quotes. The hook finds the commit message by itself.
        call = shared_call(stage, source, "")
        if not plan.add(place, partial(_with_call, place, stage, call), "added golden-hooks"):
            plan.advice.append(f"End the {stage} command in {place} with:\n&& {call}")


def activation(repo: Repository, stage: str) -> list[str] | None:
    return None  # Running it would delete the hooks that its config does not list.


def remove(plan: SetupPlan) -> None:
    if place := find(plan.repo):
        plan.take_out(place, partial(_without_calls, place), "took out golden-hooks")


def _with_call(file: str, stage: str, call: str, text: str) -> str | None:
    if span := _command_span(file, stage, text):
        command = text[slice(*span)]
        if not command.strip() or re.search(r"\b(exec|exit)\b|(^|\s)#|([;&]|\\n)\s*$", command):
            return None
        return f"{text[: span[1]]} && {call}{text[span[1] :]}"
    if file.endswith(".json") and is_readable(text, file):
        return json_members.with_member(text, [*_keys(file), stage], call)
    return None


def _without_calls(file: str, text: str) -> str:
    text = re.sub(rf" && {SHARED_CALL}", "", text)
    for stage in STAGES.values():
        span = _command_span(file, stage, text)
        if span and file.endswith(".json") and re.fullmatch(SHARED_CALL, text[slice(*span)]):
            text = json_members.without_member(text, [*_keys(file), stage])
    return re.sub(rf"{SHARED_CALL} && ", "", text)


def _calls_us(file: str, stage: str, text: str) -> bool:
    span = _command_span(file, stage, text)
    command = text[slice(*span)].replace("\\n", "\n") if span else ""
    return scripts.stops_on_refusal(command, stage)


def _command_span(file: str, stage: str, text: str) -> tuple[int, int] | None:
    """The offsets of the stage's command inside its quotes; None unless it is a plain string."""
    if not file.endswith(".json"):
        entry = (
            rf"""(?m)^(?:(?!//).)*["']{stage}["']\s*:\s*(["'`])((?:(?!\1)[^\\]|\\.)*)\1\s*[,}}]"""
        )
        found = list(re.finditer(entry, text))
        return found[0].span(2) if len(found) == 1 else None
    member = (
        json_members.members(text, _keys(file)).get(stage)
        if readable_document(text, file)
        else None
    )
    is_text = member and text[member.value] == '"'
    return (member.value + 1, member.end - 1) if member and is_text else None


def _keys(file: str) -> list[str]:
    return [NAME] if file == _MANIFEST else []

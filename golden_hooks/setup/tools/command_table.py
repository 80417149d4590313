"""A table with one shell command for each hook, in a JSON or JavaScript file.

simple-git-hooks and Husky up to version 4 keep their hooks in one.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits import json_members
from golden_hooks.setup.edits.documents import is_readable, readable_document
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin
from golden_hooks.setup.tools import scripts
from golden_hooks.setup.tools.scripts import SHARED_CALL, STAGES, shared_call

MANIFEST = "package.json"
_CANNOT_GO_ON = r"\b(exec|exit)\b|(^|\s)#|([;&]|\\n)\s*$"
"""Finds what would keep a command that is appended with `&&` from running."""


class CommandTable(NamedTuple):
    file: str
    keys: Sequence[str]
    """The table's path in a JSON file."""

    def command(self, repo: Repository, stage: str) -> str:
        text = repo.read_text(self.file)
        span = self._span(stage, text)
        return text[slice(*span)].replace("\\n", "\n") if span else ""

    def calls_us(self, repo: Repository, stage: str) -> bool:
        return scripts.stops_on_refusal(self.command(repo, stage), stage)

    def add(self, plan: SetupPlan, stage: str, source: Origin | None) -> None:
        change = partial(self._with_call, stage, _call(stage, source))
        if not plan.add(self.file, change, "added golden-hooks"):
            self.leave_to_user(plan, stage, source)

    def leave_to_user(self, plan: SetupPlan, stage: str, source: Origin | None) -> None:
        call = _call(stage, source)
        plan.advice.append(f"End the {stage} command in {self.file} with:\n&& {call}")

    def remove(self, plan: SetupPlan) -> None:
        plan.take_out(self.file, self._without_calls, "took out golden-hooks")

    def _with_call(self, stage: str, call: str, text: str) -> str | None:
        if span := self._span(stage, text):
            command = text[slice(*span)]
            if not command.strip() or re.search(_CANNOT_GO_ON, command):
                return None
            return f"{text[: span[1]]} && {call}{text[span[1] :]}"
        if self._is_json(text):
            return json_members.with_member(text, [*self.keys, stage], call)
        return None

    def _without_calls(self, text: str) -> str:
        text = re.sub(rf" && {SHARED_CALL}", "", text)
        for stage in STAGES.values() if self._is_json(text) else ():
            span = self._span(stage, text)
            if span and re.fullmatch(SHARED_CALL, text[slice(*span)]):
                text = json_members.without_member(text, [*self.keys, stage])
        return re.sub(rf"{SHARED_CALL} && ", "", text)

    def _span(self, stage: str, text: str) -> tuple[int, int] | None:
        """The offsets of the stage's command inside its quotes; None unless it is a string."""
        if self.file.endswith("js"):
            string = r"""(["'`])((?:(?!\1)[^\\]|\\.)*)\1"""
            entry = rf"""(?m)^(?:(?!//).)*["']{stage}["']\s*:\s*{string}\s*[,}}]"""
            found = list(re.finditer(entry, text))
            return found[0].span(2) if len(found) == 1 else None
        is_filled = self._is_json(text) and readable_document(text, ".json")
        member = json_members.members(text, self.keys).get(stage) if is_filled else None
        return (member.value + 1, member.end - 1) if member and text[member.value] == '"' else None

    def _is_json(self, text: str) -> bool:
        return not self.file.endswith("js") and is_readable(text, ".json")


def _call(stage: str, source: Origin | None) -> str:
    # Pass no argument, which would need quotes. The hook finds the commit message by itself.
    return shared_call(stage, source, "")

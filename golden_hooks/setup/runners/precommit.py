"""Extend `.pre-commit-config.yaml`.

The parser only finds the places. New lines are spliced into the text, so that every byte of the
user's comments and layout stays.
"""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from golden_hooks.errors import ConfigError
from golden_hooks.runners.precommit import PRE_COMMIT_CONFIG, PreCommitConfig
from golden_hooks.runners.stages import STAGES
from golden_hooks.setup.source import Origin

_FIXERS = (
    "trailing-whitespace",
    "end-of-file-fixer",
    "mixed-line-ending",
    "fix-byte-order-marker",
    "remove-crlf",
    "remove-tabs",
)


class EditableConfig(PreCommitConfig):
    """A config with its text. Each edit returns new text."""

    def __init__(self, text: str) -> None:
        self.text = text if text.endswith("\n") or not text else text + "\n"
        super().__init__(text)

    def fixed_paths(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Yield each white-space fixer that would run on one of the paths, with that path."""
        for hook in self._fixers():
            if found := next((path for path in paths if self._selects(hook, path)), None):
                yield hook["id"], found

    def with_entry(self, entry: str) -> str | None:
        """The text with one more item in `repos`; None if its layout leaves no safe place."""
        lines = self.text.splitlines(keepends=True)
        repos = self.top.get("repos")
        if not repos:
            empty = re.compile(r"^repos:[ \t]*(?:\[[ \t]*\])?(?=[ \t]*(?:#|$))(.*)\n", re.MULTILINE)
            block = textwrap.indent(entry, "  ")
            text, found = empty.subn(lambda match: f"repos:{match[1]}\n{block}", self.text, count=1)
            return self._checked(text if found else f"{self.text}repos:\n{block}")
        first, _ = repos.lc.item(0)
        following = [row for key in self.top if (row := self.top.lc.key(key)[0]) > first]
        end = min(following, default=len(lines))
        while not lines[end - 1].strip() or lines[end - 1].startswith("#"):
            end -= 1
        lines.insert(end, textwrap.indent(entry, " " * repos.lc.col))
        return self._checked("".join(lines))

    def with_fixers_excluding(self, pattern: str, paths: Sequence[str]) -> str:
        """The text with an `exclude` for each fixer that has none and would reach these paths."""
        lines = self.text.splitlines(keepends=True)
        for hook in reversed(self._fixers()):
            plain = "id" in dict(hook.non_merged_items()) and not hook.fa.flow_style()
            if plain and "exclude" not in hook and any(self._selects(hook, p) for p in paths):
                row, column = hook.lc.key("id")
                lines.insert(row + 1, f"{' ' * column}exclude: '{pattern}'\n")
        return self._checked("".join(lines)) or self.text

    def _fixers(self) -> list[Any]:
        return [hook for hook in self.hooks if hook["id"] in _FIXERS]

    def _selects(self, hook: Any, path: str) -> bool:
        types = [*hook.get("types", []), *hook.get("types_or", [])]
        if types and not {"text", "file", "plain-text"}.intersection(types):
            return False
        return all(
            _searches(scope.get("files", ""), path)
            and not _searches(scope.get("exclude", "^$"), path)
            for scope in (self.top, hook)
        )

    def _checked(self, text: str) -> str | None:
        try:
            return text if self.hook_ids <= PreCommitConfig(text).hook_ids else None
        except ConfigError:
            return None


def entry_text(hook_ids: Sequence[str], source: Origin | None, program: str) -> str:
    """Render an item of `repos`. Without a source URL, the hooks call an installed copy."""
    if source:
        head = f"- repo: {_scalar(source.url)}\n  rev: {json.dumps(source.rev)}\n  hooks:\n"
        return head + "".join(f"    - id: {hook_id}\n" for hook_id in hook_ids)
    return "- repo: local\n  hooks:\n" + "".join(
        f"    - id: {hook_id}\n"
        f"      name: {hook_id}\n"
        f"      entry: {_scalar(f'{program} hook {STAGES[hook_id]}')}\n"
        "      language: system\n"
        f"      stages: [{STAGES[hook_id]}]\n"
        "      always_run: true\n"
        f"      pass_filenames: {json.dumps(STAGES[hook_id] == 'commit-msg')}\n"
        for hook_id in hook_ids
    )


def _scalar(text: str) -> str:
    return text if re.fullmatch(r"[\w/]([\w./@ -]|:(?=\S))*\w", text) else json.dumps(text)


def _searches(pattern: object, path: str) -> bool:
    try:
        return re.search(str(pattern), path) is not None
    except re.error as error:
        raise ConfigError(f"{PRE_COMMIT_CONFIG}: bad pattern {pattern}", "correct it") from error

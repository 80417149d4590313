"""Add settings to the text of a config, keeping its comments and layout."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import tomli
import tomlkit
from tomlkit.exceptions import TOMLKitError

from golden_hooks.config import Config
from golden_hooks.git.branches.main_lines import default_branch_name
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import current_ref

Additions = Mapping[str, bool | list[str]]
"""New values by key. A list is appended to the one that is there."""

OFFERS = {
    "inline": "guards the snapshots that are written in test code",
    "drafts": "lets a branch edit its own new snapshots without a marker",
    "main_lines": "names the branches that work is merged into",
}
_LONG_LIVED = ("main", "master", "trunk", "develop")
_SERIES = re.compile(r"((?:releases?|stable|maint|maintenance|support)[/-])v?\d[^/]*")
_WIDTH = 100


def offered_settings(repo: Repository, config: Config, text: str) -> dict[str, bool | list[str]]:
    """The recommended settings that a config does not mention. Any value declines one."""
    written = tomli.loads(text)
    values: dict[str, bool | list[str]] = {"inline": True, "drafts": True}
    if lines := _main_lines(repo, config):
        values["main_lines"] = lines
    return {key: value for key, value in values.items() if key not in _table(written, key)}


def _main_lines(repo: Repository, config: Config) -> list[str]:
    """The default branch, and the published branches whose names say that they last."""
    default = default_branch_name(repo, config)
    if not (default or repo.head):  # No branch exists before the first commit.
        default = (current_ref(repo) or "").removeprefix("refs/heads/")
    published = sorted({branch.name for branch in repo.branches.listed if branch.remote})
    series = [f"{match[1]}*" for name in published if (match := _SERIES.fullmatch(name))]
    lasting = [name for name in published if name in _LONG_LIVED]
    return list(dict.fromkeys([default, *lasting, *series])) if default else []


def with_additions(text: str, additions: Additions) -> str | None:
    """The edited text; None unless it provably means the old settings and the new, and no more."""
    wanted = tomli.loads(text)
    for key, value in additions.items():
        table = _table(wanted, key)
        table[key] = [*table.get(key, ()), *value] if isinstance(value, list) else value
    try:
        document = tomlkit.parse(text)
        if tomlkit.dumps(document) != text:
            return None
        for key, value in additions.items():
            _add(_table(document, key), key, value)
        edited = tomlkit.dumps(document)
        return edited if _without_empty(tomli.loads(edited)) == _without_empty(wanted) else None
    except (TOMLKitError, ValueError):
        return None


def as_lines(additions: Additions) -> str:
    """The additions as TOML, for a person to merge into the config."""
    document: dict[str, Any] = {}
    for key, value in additions.items():
        _table(document, key)[key] = value
    return tomlkit.dumps(document).strip()


def _table(document: Any, key: str) -> Any:
    return document if key == "main_lines" else document.setdefault("guard", {})


def _without_empty(document: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if value != {}}


def _add(table: Any, key: str, value: bool | list[str]) -> None:
    if isinstance(value, bool):
        table[key] = value
        return
    if key not in table:
        table[key] = []
    was_empty = table[key].as_string() == "[]"
    table[key].extend(value)
    if was_empty and len(table[key].as_string()) > _WIDTH - 20:
        table[key].multiline(True)

"""The formatters that pre-commit or prek runs, each of which takes an `exclude`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from golden_hooks.common.errors import ConfigError
from golden_hooks.common.globs import Globs
from golden_hooks.setup.edits.lines import split_lines
from golden_hooks.setup.edits.yaml_nodes import HOLDER, with_child
from golden_hooks.setup.formatters.known import PRETTIER, FormatterConflict, formatter_in
from golden_hooks.setup.formatters.targets import FormatterTargets
from golden_hooks.setup.installed.documents import listed, readable_document
from golden_hooks.setup.installed.precommit import CONFIGS, ListedHook, PreCommitConfig, config_file
from golden_hooks.setup.plan import SetupPlan

# Comments of the regular expression itself mark our part, so that it can share the user's.
_OPEN, _CLOSE = "(?#golden-hooks)", "(?#end)"
_OURS = rf"{re.escape(_OPEN)}.*?{re.escape(_CLOSE)}"
_TYPES = {"python": "py", "markdown": "md", "javascript": "js", "yaml": "yaml yml"}


def add_exclusions(plan: SetupPlan, targets: FormatterTargets) -> None:
    file = config_file(plan.repo)
    if file is None or file.endswith(".toml"):
        return
    for hook, _ in list(_reaching(plan, file, targets)):
        change = partial(_with_exclusion, hook.keys, f"{_OPEN}{targets.regex}{_CLOSE}")
        plan.add(file, change, "kept formatters off guarded files")


def conflicts(plan: SetupPlan, targets: FormatterTargets) -> Iterator[FormatterConflict]:
    if file := config_file(plan.repo):
        for hook, path in _reaching(plan, file, targets):
            if not _is_prettier(hook):  # Its ignore file is looked at instead.
                yield FormatterConflict(
                    file, hook.id, path, f"Add this to its `exclude`:\n{targets.regex}"
                )


def remove_exclusions(plan: SetupPlan) -> None:
    for file in CONFIGS:
        plan.take_out(file, _without_exclusions, "took out the formatters' exclusions")


def _reaching(
    plan: SetupPlan, file: str, targets: FormatterTargets
) -> Iterator[tuple[ListedHook, str]]:
    config = PreCommitConfig(plan.read(file) or "", file, strict=False)
    for hook in config.hooks:
        formatter = PRETTIER if _is_prettier(hook) else formatter_in(f"{hook.id} {hook.command}")
        # Without --autofix this one rewrites nothing, but fails until the user does.
        formatter = formatter or formatter_in(f"{hook.id} --autofix")
        for path in formatter.handled(plan.repo, targets.files.paths) if formatter else ():
            if _has_type(hook, path) and all(
                _selects(s, path) for s in (config.top, hook.settings)
            ):
                yield hook, path
                break


def _is_prettier(hook: ListedHook) -> bool:
    return re.search(PRETTIER.pattern, f"{hook.id} {hook.command}") is not None


def _has_type(hook: ListedHook, path: str) -> bool:
    types = [str(tag) for key in ("types", "types_or") for tag in listed(hook.settings.get(key))]
    if not types or {"text", "file", "plain-text"}.issuperset(types):
        return True
    return any(path.rpartition(".")[2] in _TYPES.get(tag, tag).split() for tag in types)


def _selects(scope: Any, path: str) -> bool:
    return _finds(scope.get("files", ""), path) and not _finds(scope.get("exclude", "^$"), path)


def _finds(pattern: object, path: str) -> bool:
    if isinstance(pattern, dict):  # prek also takes globs.
        return Globs(map(str, listed(pattern.get("glob")))).matches(path)
    try:
        return re.search(str(pattern), path) is not None
    except re.error as error:
        raise ConfigError(
            f"pre-commit's config has the bad pattern {pattern}", "correct it"
        ) from error


def _with_exclusion(keys: tuple[str | int, ...], ours: str, text: str) -> str | None:
    hook = _hook_at(text, keys)
    old = hook.get("exclude")
    if old is None:
        return with_child(text, keys, f"exclude: '{ours.replace(chr(39), chr(39) * 2)}' {HOLDER}\n")
    if not isinstance(old, str) or not old or "exclude" not in hook.lc.data:
        return None
    lines = split_lines(text)
    row, column = hook.lc.value("exclude")
    style = lines[row][column]
    spelled = {"'": ours.replace("'", "''"), '"': json.dumps(ours)[1:-1]}.get(style, ours)
    if style in "|>":
        row += 1
        column = len(lines[row]) - len(lines[row].lstrip())
    start = sum(map(len, lines[:row])) + column + (style in "'\"")
    # Ours goes first, where nothing of the user's can be open, but after flags such as `(?x)`.
    head = re.compile(rf"(\(\?[a-z]+\))?({_OURS}\|?)?").match(text, start)
    assert head is not None
    joint = "" if re.fullmatch(_OURS, old) else "|"
    result = f"{text[:start]}{head[1] or ''}{spelled}{joint}{text[head.end() :]}"
    new = _hook_at(result, keys).get("exclude", "")
    return result if ours in new and _without_exclusions(new) == _without_exclusions(old) else None


def _hook_at(text: str, keys: tuple[str | int, ...]) -> Any:
    node: Any = readable_document(text, ".yaml")
    for key in keys if node else ():
        node = node[key]
    return node


def _without_exclusions(text: str) -> str:
    return re.sub(rf"\|{_OURS}(?!\|)|{_OURS}\|?", "", text)

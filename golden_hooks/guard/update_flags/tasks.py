"""Read the tasks of a file that runs tests: its scripts, targets, jobs or settings."""

from __future__ import annotations

import configparser
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import tomli

from golden_hooks.config import names

if TYPE_CHECKING:
    from ruamel.yaml.nodes import Node


class Script(NamedTuple):
    text: str
    place: int | tuple[str, ...]
    """Its first line, or the keys that lead to it if its parser tells no lines."""

    def first_line(self, file: str) -> int:
        if isinstance(self.place, int):
            return self.place
        at = 0
        for key in self.place:
            found = re.compile(rf"""(?<![\w:-]){re.escape(key)}["']?\s*[]:=.]""").search(file, at)
            at = found.start() if found else at
        return file.count("\n", 0, at) + 1


class Task(NamedTuple):
    name: str
    scripts: list[Script]
    runs_tests: bool
    """Whether it is meant to check snapshots. Others count only if such a task calls them."""
    setting: str | None = None
    """The update flag, if the task is a setting that is one."""


_TESTING = r"\b(?:(?:pre|post|py)?test(?:s|env)?|check|ci|env|unit|e 2 e|integration|coverage)\b"
_UPDATING = r"updat|bless|accept\b|approv|regen|refresh|record|rewrit|overwrit|\b(?:auto)?fix\b"
_FOR_DEVELOPERS = r"snap|golden|baseline|\b(?:u|up|watch|dev|gen|generate|review|write)\b"
# A task that commits the new snapshots is a bot, and one that looks for changes can fail.
_USES_THE_CHANGES = re.compile(
    r"\bgit (?:-c \S+ )*(?:commit|diff.*--(?:exit-code|quiet)|status.*(?:--porcelain| -s\b))"
    r"|create-pull-request|auto-commit|add-and-commit|autofix-ci|verify-changed-files"
)
_CHECKING_EVENTS = re.compile(r"push|pull_request|merge_group|workflow_call")
_PROSE = ("name", "displayName", "label", "description", "help", "if")
_JAVASCRIPT_SETTING = re.compile(
    r"""\b(?:update(?:Snapshots)?|ignoreSnapshots)["']?\s*:\s*(?:true|["'](?:all|changed)["'])"""
    r"(?=\s*(?:[,}]|$))"
)


def read_tasks(kind: str, path: str, text: str) -> list[Task]:
    """The tasks of a file. One that its own tool could not read has none."""
    try:
        return list(_READERS[kind](path, text))
    except (ValueError, RecursionError, configparser.Error):
        return []


def uses_the_changes(task: Task) -> bool:
    return any(_USES_THE_CHANGES.search(script.text) for script in task.scripts)


def _is_for_updating(name: str) -> bool:
    return re.search(_UPDATING, " ".join(names.words(name))) is not None


def _is_for_testing(name: str) -> bool:
    """Whether a script's name is like `test` or `test:unit`, and not like `test:update`."""
    words = " ".join(names.words(name))
    return bool(re.search(_TESTING, words)) and not re.search(
        f"{_UPDATING}|{_FOR_DEVELOPERS}", words
    )


def _leaves(value: object, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, keys)
    elif keys and keys[-1] not in _PROSE:
        yield keys, str(value)


def _assigned(key: str, value: str) -> str:
    """A setting as a shell would write it, if its key is an environment variable."""
    return f"{key}={value}" if key.isupper() else value


def _scripts(_path: str, text: str) -> Iterator[Task]:
    for keys, command in _leaves(json.loads(text)):
        if keys[0] in ("scripts", "tasks") and keys[1:]:
            yield Task(keys[1], [Script(command, keys)], _is_for_testing(keys[1]))


def _toml(_path: str, text: str) -> Iterator[Task]:
    for keys, value in _leaves(tomli.loads(text)):
        if keys[:2] == ("tool", "inline-snapshot"):
            if keys[2:] in (("default-flags",), ("default-flags-tui",)) and value == "fix":
                yield Task(".".join(keys), [Script("", keys)], True, value)
        elif "dependenc" not in ".".join(keys):
            yield _setting(keys, value)


def _ini(_path: str, text: str) -> Iterator[Task]:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    for section in parser.sections():
        yield from (_setting((section, key), value) for key, value in parser.items(section))


def _setting(keys: tuple[str, ...], value: str) -> Task:
    variable = next(filter(str.isupper, keys), "")
    runs_tests = _is_for_testing(" ".join(key for key in keys if key != variable))
    script = Script(_assigned(variable, value), keys)
    return Task(".".join(keys), [script], runs_tests)


def _make(_path: str, text: str) -> Iterator[Task]:
    """The targets of a Makefile or a justfile. A prerequisite is read as a call."""
    # What is set under a condition is the user's choice.
    text = re.sub(r"(?m)^ifn?(?:def|eq)\b.*\n(?:(?!endif).*\n|(?!))*+", _blank_lines, text)
    assignments = list(re.finditer(r"(?m)^(export +)?(\w+) *[:?+]?= *(.*)", text))
    values = {found[2]: found[3].strip("\"' ") for found in assignments}

    def expanded(recipe: str) -> str:
        uses = r"\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}"
        return re.sub(uses, lambda use: values.get(use[1] or use[2], use[0]), recipe)

    def line(found: re.Match[str]) -> int:
        return text.count("\n", 0, found.start()) + 1

    yield Task("export", [Script(found[0], line(found)) for found in assignments if found[1]], True)
    target = r"(?m)^@?([\w./-]+)[^:=\n]*(?:=[^:\n]*)?:(?!=)(.*)((?:\n(?:[ \t#].*|$)|(?!))*+)"
    for found in re.finditer(target, text):
        name, needs, recipe = found.groups()
        calls = [] if "=" in needs else [f"make {one}" for one in needs.partition("#")[0].split()]
        script = "\n".join([*calls, needs if "=" in needs else "", expanded(recipe)])
        yield Task(name, [Script(script, line(found))], _is_for_testing(name))


def _blank_lines(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _shell(path: str, text: str) -> Iterator[Task]:
    name = path.rpartition("/")[2]
    yield Task(name, [Script(text, 1)], _is_for_testing(name))


def _javascript(path: str, text: str) -> Iterator[Task]:
    name = path.rpartition("/")[2]
    # Vite's config holds Vitest's under `test`, after plugins that may have an `update` too.
    applies = not name.startswith("vite.")
    code = re.sub(r"(?ms)^\s*/\*.*?\*/", _blank_lines, text)
    for number, line in enumerate(code.split("\n"), 1):
        applies = applies or re.search(r"\btest\s*:", line) is not None
        if applies and (found := _JAVASCRIPT_SETTING.search(line.partition("//")[0].rstrip())):
            yield Task(name, [Script("", number)], not _is_for_updating(name), found[0])


def _insta(_path: str, text: str) -> Iterator[Task]:
    for number, line in enumerate(text.split("\n"), 1):
        setting = r"""\s*(update: *["']?(?:always|force)["']?|force_(?:pass|update): *true)"""
        if found := re.match(setting, line):
            yield Task("behavior", [Script("", number)], True, found[1])


def _ci(path: str, text: str) -> Iterator[Task]:
    """A task for each job, and one for each other key at the top, such as `env`."""
    from ruamel.yaml import YAML  # Slow to import.
    from ruamel.yaml.error import YAMLError

    try:
        top = _pairs(YAML(typ="safe", pure=True).compose(text))
    except YAMLError as error:
        raise ValueError(path) from error
    events = top.pop("on", None)
    is_by_hand = events is not None and not _CHECKING_EVENTS.search(_source(text, events))
    is_bot = is_by_hand or _is_for_updating(path.rpartition("/")[2]) or _is_optional(text, top)
    jobs = _pairs(top.pop("jobs")) if _pairs(top.get("jobs")) else {}
    # What a workflow sets for all its jobs may be meant for the one that commits.
    shared = {} if jobs and _USES_THE_CHANGES.search(text) else top
    for name, job in (*shared.items(), *jobs.items()):
        is_check = not (is_bot or _is_for_updating(name) or _is_optional(text, _pairs(job)))
        yield Task(name, list(_yaml_scripts(text, name, job, set())), is_check)


def _is_optional(text: str, settings: dict[str, Node]) -> bool:
    """Whether a job is named for updating, or runs only when that is asked for."""
    name = settings.get("name")
    return _has_condition(text, settings) or bool(name and _is_for_updating(_source(text, name)))


def _has_condition(text: str, settings: dict[str, Node]) -> bool:
    keys = ("if", "when", "rules", "condition")
    said = " ".join(_source(text, settings[key]) for key in keys if key in settings)
    return _is_for_updating(said) or bool(re.search(r"manual|fail(?:ure|ed)\(|on_fail", said))


def _yaml_scripts(text: str, key: str, node: Node, seen: set[int]) -> Iterator[Script]:
    if id(node) in seen or key in _PROSE:  # An alias may refer to a node many times.
        return
    seen.add(id(node))
    children: Iterable[tuple[str, Node]] = ()
    if isinstance(node.value, str):
        yield Script(_assigned(key, node.value), node.start_mark.line + 1)
    elif not _pairs(node):
        children = ((key, child) for child in node.value if not isinstance(child, tuple))
    elif not _has_condition(text, _pairs(node)):
        children = _pairs(node).items()
    for name, child in children:
        yield from _yaml_scripts(text, name, child, seen)


def _pairs(node: Node | None) -> dict[str, Node]:
    """A mapping's values by their keys; empty for any other node."""
    pairs = (item for item in (node.value if node else ()) if isinstance(item, tuple))
    return {key.value: value for key, value in pairs if isinstance(key.value, str)}


def _source(text: str, node: Node) -> str:
    return text[node.start_mark.index : node.end_mark.index]


_READERS: dict[str, Callable[[str, str], Iterator[Task]]] = {
    "scripts": _scripts,
    "toml": _toml,
    "ini": _ini,
    "make": _make,
    "shell": _shell,
    "javascript": _javascript,
    "insta": _insta,
    "ci": _ci,
}

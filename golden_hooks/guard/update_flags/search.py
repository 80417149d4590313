"""Follow the tasks that run tests, and those that they call, to their update flags."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.text import file_text
from golden_hooks.findings import Finding
from golden_hooks.git.change import Change
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.update_flags.files import kind_of
from golden_hooks.guard.update_flags.flags import commands, update_flag
from golden_hooks.guard.update_flags.tasks import Task, read_tasks, uses_the_changes

_CALLERS = (
    (r"npm|pnpm|yarn|bun|turbo|run-[sp]|npm-run-all2?|concurrently|node --run", ("package.json",)),
    (r"make|\$\(MAKE\)|just", ("Makefile", "makefile", "GNUmakefile", "justfile", "Justfile")),
    (r"deno task", ("deno.json",)),
)
"""The programs that run a task by its name, each with the files that may define it."""
_HINT = (
    "Take it out, and keep it in a script that is run by hand, such as `test:update`. "
    "A test run with it passes whatever the code prints."
)


class UpdateFlag(NamedTuple):
    path: str
    line: int
    text: str
    task: str
    """The task that runs tests. It may hold the flag, or call one that does."""

    @property
    def finding(self) -> Finding:
        message = f"with `{self.text}`, '{self.task}' accepts any output, so no snapshot can fail"
        return Finding.of("update-flag", self.path, message, line=self.line, hint=_HINT)


def standing_flags(files: Snapshot, paths: Iterable[str]) -> list[UpdateFlag]:
    """The update flags that the tasks of these files reach when they run tests."""
    search = _Search(files)
    for path in paths:
        if kind_of(path) == "ci" and not _Search(files).may_reach_flag(path):
            continue
        for task in search.tasks(path):
            if task.runs_tests:
                search.follow(path, task, task.name)
    return sorted(search.found.values())


def added_flags(change: Change, paths: list[str]) -> list[UpdateFlag]:
    """The flags that stand after a change to these files, and not before. A moved one is old."""
    edited = _Search(change.after)
    if any(edited.has_flag(path) for path in paths if kind_of(path) != "ci"):
        # A CI job may be what calls the edited task.
        yaml = (path for end in (".yml", ".yaml") for path, _ in change.after.containing(end))
        paths = [*paths, *(path for path in yaml if kind_of(path) == "ci")]
    if not (after := standing_flags(change.after, paths)):
        return []
    before = standing_flags(change.before, paths)
    gained = Counter(flag.text for flag in after) - Counter(flag.text for flag in before)
    known = Counter(flag._replace(line=0) for flag in before)
    new = Counter(flag._replace(line=0) for flag in after) - known
    return [flag for flag in after if flag.text in gained and flag._replace(line=0) in new]


class _Search:
    def __init__(self, files: Snapshot) -> None:
        self._files = files
        self._followed: set[int] = set()
        self.found: dict[tuple[str, int], UpdateFlag] = {}
        self._text = cache(self._read)
        self.tasks = cache(self._tasks_in)

    def has_flag(self, path: str) -> bool:
        scripts = (script.text for task in self.tasks(path) for script in task.scripts)
        return any(update_flag(command) for text in scripts for command in commands(text))

    def may_reach_flag(self, path: str) -> bool:
        """Read a YAML file as one long command, which rules most out without the slow parser."""
        text = re.sub(r"(?<=[A-Z]) *: ", "=", self._text(path))
        command = " ".join(re.sub(r"[;|&}]", " ", text).split())
        for file, task in self._called(path, command):
            self.follow(file, task, path)
        return bool(self.found or update_flag(command))

    def follow(self, path: str, task: Task, origin: str) -> None:
        if id(task) in self._followed or uses_the_changes(task):
            return
        self._followed.add(id(task))
        for script in task.scripts:
            for command in commands(script.text):
                if flag := task.setting or update_flag(command):
                    line = self._line_of(path, flag, script.first_line(self._text(path)))
                    self.found.setdefault((path, line), UpdateFlag(path, line, flag, origin))
                for file, called in self._called(path, command):
                    self.follow(file, called, origin)

    def _called(self, path: str, command: str) -> Iterator[tuple[str, Task]]:
        """The tasks that a command names, in the folder where it probably runs."""
        folder = "" if kind_of(path) in ("ci", "shell") else posixpath.dirname(path)
        for programs, names in _CALLERS:
            if call := re.search(rf"(?<![\w-])(?:{programs})[ :](.*)", command):
                words = set(re.sub(r"""["']|\b(?:npm|pnpm|yarn):""", " ", call[1]).split())
                patterns = [word for word in words if ":*" in word]
                for file in (layout.join(folder, name) for name in names):
                    for task in self.tasks(file):
                        if task.name in words or any(fnmatchcase(task.name, p) for p in patterns):
                            yield file, task
        for word in (word.strip("\"'") for word in command.split()):
            if word.endswith(".sh"):
                file = posixpath.normpath(layout.join(folder, word))
                yield from ((file, task) for task in self.tasks(file))

    def _line_of(self, path: str, flag: str, start: int) -> int:
        """The line that spells the flag: from `start` on, or else where a variable holds it."""
        word = re.compile(rf"(?<![\w-]){re.escape(re.split('[ :?=]', flag)[0])}(?![\w-])")
        lines = enumerate(self._text(path).split("\n"), 1)
        spelled = [n for n, line in lines if word.search(line) and line.lstrip()[:1] != "#"]
        return next((number for number in spelled if number >= start), max(spelled, default=start))

    def _tasks_in(self, path: str) -> list[Task]:
        kind = kind_of(path)
        return read_tasks(kind, path, self._text(path)) if kind and self._text(path) else []

    def _read(self, path: str) -> str:
        entry = self._files.entry(path)
        data = self._files.content(entry) if entry and entry.is_file else b""
        return file_text(data, "replace").replace("\r\n", "\n")

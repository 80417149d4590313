"""The file edits and commands of `init` or `uninstall`. All are planned before any is applied."""

from __future__ import annotations

import contextlib
import os
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from typing import NamedTuple

from golden_hooks.common.environment import program
from golden_hooks.common.errors import ConfigError, GoldenHooksError
from golden_hooks.common.files import is_inside, read_if_present, write_atomically
from golden_hooks.common.text import file_text, shell_word
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import read_left_out
from golden_hooks.setup.edits.documents import parse_document
from golden_hooks.setup.edits.lines import CREATED
from golden_hooks.setup.source import Origin


class InitRequest(NamedTuple):
    """The options of `init`."""

    source: Origin | None = None
    pre_commit: bool = False
    """Use pre-commit, whatever runner the repository has."""
    source_given: bool = False
    """The user gave `--source`, so a repository without a hook runner is set up for pre-commit."""
    ci: str | None = None
    agents: tuple[str, ...] = ()
    owners: tuple[str, ...] = ()
    comment_approvals: bool = False
    suggested: bool = False
    ask: Callable[[str], str] | None = None


class PlannedEdit(NamedTuple):
    location: str
    data: bytes | None
    """None deletes the file."""
    summary: str
    executable: bool


class SetupPlan:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self._edits: dict[str, PlannedEdit] = {}
        self._created: set[str] = set()
        self.commands: list[list[str]] = []
        self.kept: list[str] = []
        """The files and hooks that need no change."""
        self.advice: list[str] = []
        """What is left for the user to do."""

    @property
    def edits(self) -> list[PlannedEdit]:
        return list(self._edits.values())

    @property
    def team_files(self) -> list[str]:
        """The edited files that get committed, so not the hooks in `.git/`."""
        edited = (location for location in self._edits if is_inside(location, self.repo.top))
        return [path for path in map(self.repo.relative, edited) if not path.startswith(".git/")]

    def read(self, path: str) -> str | None:
        """A file's text, including the edits planned so far; None if it does not exist.

        A BOM is dropped and CRLF becomes LF, and `write` restores both. Mixed line ends are kept.
        """
        if (data := self._raw(path)) is None:
            return None
        text = file_text(data, "surrogateescape")
        return text.replace("\r\n", "\n") if _is_crlf(data) else text

    def write(self, path: str, text: str, summary: str, *, executable: bool = False) -> None:
        old = self._raw(path) or b""
        text = text.replace("\n", "\r\n") if _is_crlf(old) else text
        data = BOM_UTF8 * old.startswith(BOM_UTF8) + text.encode("utf-8", "surrogateescape")
        self._record(path, data, summary, executable)

    def add(
        self,
        path: str,
        change: Callable[[str], str | None],
        summary: str,
        *,
        new: str = CREATED,
        executable: bool = False,
    ) -> bool:
        """Plan an addition that `take_out` can undo. False if `change` returns None.

        `change` gets the file's text, or `new` if there is no file, always in whole lines. It
        returns the new text, or None if it finds no safe place for the addition.
        """
        old = self.read(path)
        text = _keeping_the_end(change, new if old is None else old)
        if text is not None and text != old:
            self.write(path, text, summary, executable=executable)
        return text is not None

    def leave_to_user(self, document: str, instruction: str) -> None:
        """Ask the user to edit a YAML, TOML or JSON file, and report any syntax error in it."""
        try:
            parse_document(self.read(document) or "", document)
        except ConfigError as error:
            instruction = f"{error.cause}\n{instruction}"
        self.advice.append(instruction)

    def take_out(self, path: str, change: Callable[[str], str], summary: str) -> None:
        """Plan to undo `add`. A file that `add` created is deleted, unless the user added to it."""
        if not self.may_write(path) or b"golden-hooks" not in (self._bytes(path) or b""):
            return
        old = self.read(path) or ""
        text = _keeping_the_end(change, old) or ""
        rest = re.sub(rf"(?m)^{re.escape(CREATED[:-1])}\r?(\n|\Z)", "", text)
        if rest != text:
            self._created.add(self.repo.absolute(path))
        if self.repo.absolute(path) in self._created and rest.strip() in ("", "#!/bin/sh"):
            self.delete(path, summary)
        elif rest != old:
            self.write(path, rest, summary)

    def delete(self, path: str, summary: str) -> None:
        self._record(path, None, summary, False)

    def apply(self) -> None:
        for edit in self.edits:
            if edit.data is None:
                os.unlink(edit.location)
                # As git does, remove the folders that this leaves empty.
                with contextlib.suppress(OSError):
                    os.removedirs(os.path.dirname(edit.location))
                continue
            mode = os.stat(edit.location).st_mode if os.path.exists(edit.location) else 0o666
            write_atomically(edit.location, edit.data, mode & 0o777 | 0o111 * edit.executable)

    def may_write(self, path: str) -> bool:
        """Whether the path, after following links, is in the work tree or the git directory."""
        location = self.repo.absolute(path)
        return is_inside(location, self.repo.top) or is_inside(location, self.repo.common_dir)

    def _record(self, path: str, data: bytes | None, summary: str, executable: bool) -> None:
        if read_left_out(self.repo, path) is not None:
            folder = shell_word(os.path.dirname(path) or f"/{path}")
            raise GoldenHooksError(
                f"{path} needs an edit, but this sparse checkout leaves it out",
                f"run: git sparse-checkout add {folder}",
            )
        location = os.path.realpath(self.repo.absolute(path))
        if earlier := self._edits.get(location):
            summary = ", ".join(dict.fromkeys([*earlier.summary.split(", "), *summary.split(", ")]))
            executable = executable or earlier.executable
        self._edits[location] = PlannedEdit(location, data, summary, executable)

    def _bytes(self, path: str) -> bytes | None:
        if edit := self._edits.get(os.path.realpath(self.repo.absolute(path))):
            return edit.data
        data = read_if_present(self.repo.absolute(path))
        return read_left_out(self.repo, path) if data is None else data

    def _raw(self, path: str) -> bytes | None:
        if not self.may_write(path):
            raise GoldenHooksError(
                f"{path} leads outside the repository", "replace the symbolic link with a real file"
            )
        data = self._bytes(path)
        if data and (b"\0" in data or data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))):
            raise GoldenHooksError(f"{path} is not UTF-8 text", "save it as UTF-8")
        return data


def run_init() -> str:
    """The hint for a finding that `init` fixes."""
    return f"Run: {program()} init"


def _is_crlf(data: bytes) -> bool:
    return data.count(b"\r\n") == data.count(b"\n") > 0


def _keeping_the_end(change: Callable[[str], str | None], text: str) -> str | None:
    """Call `change` with a final newline, and remove it again if the text had none."""
    if text.endswith("\n") or not text:
        return change(text)
    changed = change(text + "\n")
    return changed and changed.removesuffix("\n")

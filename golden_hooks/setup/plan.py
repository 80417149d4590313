"""The edits and commands of `init`, all planned before any is applied."""

from __future__ import annotations

import os
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from typing import NamedTuple

from golden_hooks.errors import GoldenHooksError
from golden_hooks.files import is_inside, read_if_present, write_atomically
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import read_left_out
from golden_hooks.text import file_text, shell_word


class FileEdit(NamedTuple):
    location: str
    data: bytes
    summary: str
    executable: bool


class Plan:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.edits: list[FileEdit] = []
        self.commands: list[list[str]] = []
        self.kept: list[str] = []
        """What was already in place."""
        self.advice: list[str] = []
        """What is left for the user to do."""

    def read(self, path: str) -> str | None:
        """A file's text with LF line ends and no BOM; `write` puts both back as they were."""
        data = self._raw(path)
        return None if data is None else file_text(data, "surrogateescape").replace("\r\n", "\n")

    def write(self, path: str, text: str, summary: str, *, executable: bool = False) -> None:
        if read_left_out(self.repo, path) is not None:
            folder = shell_word(os.path.dirname(path) or f"/{path}")
            raise GoldenHooksError(
                f"{path} needs an edit, but this sparse checkout leaves it out",
                f"run: git sparse-checkout add {folder}",
            )
        old = self._raw(path) or b""
        text = text.replace("\n", "\r\n") if b"\r\n" in old else text
        data = BOM_UTF8 * old.startswith(BOM_UTF8) + text.encode("utf-8", "surrogateescape")
        self.edits.append(
            FileEdit(os.path.realpath(self.repo.absolute(path)), data, summary, executable)
        )

    def apply(self) -> None:
        for edit in self.edits:
            mode = os.stat(edit.location).st_mode if os.path.exists(edit.location) else 0o666
            write_atomically(edit.location, edit.data, mode & 0o777 | 0o111 * edit.executable)

    def may_write(self, path: str) -> bool:
        own = (self.repo.top, self.repo.text("rev-parse", "--git-common-dir"))
        return any(is_inside(self.repo.absolute(path), self.repo.absolute(root)) for root in own)

    def _raw(self, path: str) -> bytes | None:
        if not self.may_write(path):
            raise GoldenHooksError(
                f"{path} leads outside the repository", "replace the symbolic link with a real file"
            )
        data = read_if_present(self.repo.absolute(path))
        if data is None and (data := read_left_out(self.repo, path)) is None:
            return None
        if b"\0" in data or data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise GoldenHooksError(f"{path} is not UTF-8 text", "save it as UTF-8")
        return data

"""Where golden-hooks' files stand in a repository. Paths are relative to its top, with `/`."""

from __future__ import annotations

import re
from typing import NamedTuple

GOLDEN = ".golden"
CONFIG = ".golden/config.toml"
UPDATES = ".golden/.updates"
META = "meta.json"
OUTPUT = "output.txt"
LEDGER = ".rewind"
JOURNAL = "journal.jsonl"

NAME_PATTERN = r"(?![^/]*\.\.)[A-Za-z0-9][A-Za-z0-9._-]*"
_BASELINE_FILE = re.compile(rf"(?:(.*?)/)??\.golden/({NAME_PATTERN})/(.+)", re.DOTALL)


class BaselineFile(NamedTuple):
    home: str
    """The folder that holds `.golden/`; empty at the top."""
    name: str
    inner: str
    """The file's path inside the baseline's folder."""

    @property
    def folder(self) -> str:
        return join(self.home, GOLDEN, self.name)


def baseline_file(path: str) -> BaselineFile | None:
    """Split the path of a file that belongs to a baseline."""
    match = _BASELINE_FILE.fullmatch(path) if GOLDEN in path else None
    return BaselineFile(match[1] or "", match[2], match[3]) if match else None


def in_golden(path: str) -> bool:
    return f"/{GOLDEN}/" in f"/{path}"


def in_ledger(path: str) -> bool:
    return f"/{LEDGER}/" in f"/{path}"


def is_journal(path: str) -> bool:
    return f"/{path}".endswith(f"/{LEDGER}/{JOURNAL}")


def join(*parts: str) -> str:
    return "/".join(part for part in parts if part)

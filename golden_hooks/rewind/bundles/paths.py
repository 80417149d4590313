"""Take a machine's own paths out of what is shared."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from golden_hooks.rewind.commands import WORKSPACE

_SEPARATOR = r"(?:/|\\{1,2})"
_NAME = r"""[^\s/\\'"():,;<>]+"""
_HOMES = (
    rf"(?i:[a-z]:{_SEPARATOR}Users){_SEPARATOR}{_NAME}(?:(?: {_NAME}){{1,2}}(?=\\))?",
    rf"(?:/var|/mnt/[a-z])?/(?:home|Users)/{_NAME}",
    "/root",
)


class PathStripper:
    """Replaces the given folders, and anybody's home folder, by a placeholder."""

    def __init__(self, folders: Iterable[str]) -> None:
        own = {*folders, os.path.expanduser("~")}
        spellings = own | {quote(folder, safe="/:", errors="replace") for folder in own}
        absolute = (it for it in spellings if re.match(r"(?:[A-Za-z]:)?[/\\]+[^/\\]", it))
        known = map(_pattern, sorted(absolute, key=len, reverse=True))
        # Whole names only, though a compiler flag such as -I may stand right before one.
        start, end = r"(?:(?<![\w.-])|(?<=-[A-Z]))", r"(?![\w-]|\.\w)"
        self._pattern = re.compile(f"{start}(?:{'|'.join((*known, *_HOMES))}){end}")

    def strip(self, value: Any) -> Any:
        """A copy of a JSON value."""
        if isinstance(value, str):
            return self._pattern.sub(WORKSPACE, value)
        if isinstance(value, list):
            return list(map(self.strip, value))
        if isinstance(value, dict):
            return {key: self.strip(item) for key, item in value.items()}
        return value


def _pattern(folder: str) -> str:
    first, *names = re.split(r"[/\\]+", folder.rstrip("/\\"))
    # Rewind drops the first slash from the path of a `file://` frame.
    opening = re.escape(first) + _SEPARATOR
    if not first and len(names) > 1:
        opening = f"(?:{opening}|(?<!/))"
    return opening + _SEPARATOR.join(map(re.escape, names))

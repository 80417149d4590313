"""Add and remove lines that are marked by a comment, in any file with `#` comments."""

from __future__ import annotations

import re
from collections.abc import Iterable

ADDED = "# added by golden-hooks init"
"""Ends a line that `uninstall` removes."""
CREATED = "# Created by golden-hooks init.\n"
"""Marks a file that `init` created. `uninstall` deletes it if nothing else is left in it."""

_BEGIN = "# Added by golden-hooks init, up to the closing line.\n"
_END = "# End of golden-hooks.\n"
_BLOCK = re.compile(
    rf"(?ms)(?:^\r?\n)?^{re.escape(_BEGIN[:-1])}\r?\n(.*?)^{re.escape(_END[:-1])}\r?\n"
)


def split_lines(text: str) -> list[str]:
    """Split after each line feed. `str.splitlines` would also split at other characters."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def with_block(text: str, lines: Iterable[str]) -> str:
    """Append the lines between two marking comments, or replace the existing block's lines."""
    body = "".join(f"{line}\n" for line in lines)
    if old := _BLOCK.search(text):
        return text[: old.start(1)] + body + text[old.end(1) :]
    return text + "\n" * bool(text) + _BEGIN + body + _END


def block_lines(text: str) -> list[str]:
    return [line.rstrip("\r\n") for body in _BLOCK.findall(text) for line in split_lines(body)]


def without_blocks(text: str) -> str:
    return _BLOCK.sub("", text)


def without_added_lines(text: str) -> str:
    return "".join(line for line in split_lines(text) if not line.rstrip().endswith(ADDED))

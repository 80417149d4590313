"""Baseline names that can be checked out on Linux, macOS and Windows alike."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Container, Iterable, Sequence
from zlib import crc32

from golden_hooks.common import layout
from golden_hooks.common.globs import literal_prefix

LENGTH_LIMIT = 128
FAMILY_LENGTH_LIMIT = 64
_INPUT_PART_LIMIT = 48
_DEVICE = r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?"


def is_name(text: str) -> bool:
    return re.fullmatch(r"(?!.*\.\.)[A-Za-z0-9][A-Za-z0-9._-]*", text) is not None


def name_problem(name: str, neighbours: Iterable[str] = ()) -> str | None:
    """Return why `name` is not allowed beside the existing `neighbours`, or None if it is."""
    if not is_name(name):
        return (
            "must start with a letter or digit and hold only those, '.', '_' and '-', and no '..'"
        )
    if len(name) > LENGTH_LIMIT:
        return f"is longer than {LENGTH_LIMIT} characters"
    if name.endswith("."):
        return "ends with a dot, which Windows drops"
    if re.fullmatch(_DEVICE, name):
        return "is reserved for a device on Windows"
    if f"{layout.GOLDEN}/{name.lower()}" == layout.CONFIG:
        return "is reserved for the config file"
    for other in neighbours:
        if other != name and other.lower() == name.lower():
            return f"collides with '{other}' on macOS and Windows"
    return None


def family_name_problem(name: str) -> str | None:
    if layout.MEMBER in f"{name}-":
        return f"holds '{layout.MEMBER}' or ends with '-', like the start of a member's name"
    if len(name) > FAMILY_LENGTH_LIMIT:
        return f"is longer than {FAMILY_LENGTH_LIMIT} characters"
    return name_problem(name)


def member_name(family: str, each: Sequence[str], path: str, taken: Container[str] = ()) -> str:
    """Name the member for an input, such as `scenes--arm` for `data/arm.json`.

    A checksum is added if the name had to be cut, or is in `taken` (the names in use, in lower
    case). Dots are dropped, so that a .gitignore rule such as `*.log` cannot hide the folder.
    """
    prefixes = [literal_prefix(glob.removeprefix("./")) for glob in each if glob[:1] != "!"]
    folder = posixpath.commonprefix(prefixes).rpartition("/")[0]
    stem = posixpath.splitext(path.removeprefix(f"{folder}/"))[0]
    words = "-".join(re.findall(r"[A-Za-z0-9_]+", stem))[-_INPUT_PART_LIMIT:].lstrip("-")
    name = f"{family}{layout.MEMBER}{words}"
    is_whole = bool(words) and stem.isascii() and len(stem) <= _INPUT_PART_LIMIT
    attempt = 0
    while not is_whole or name.lower() in taken:
        code = crc32(os.fsencode(path), attempt)
        name = f"{family}{layout.MEMBER}{words}{words and '-'}{code:08x}"
        is_whole, attempt = True, attempt + 1
    return name

"""Baseline names that can be checked out on Linux, macOS and Windows alike."""

from __future__ import annotations

import re
from collections.abc import Iterable

from golden_hooks import layout

LENGTH_LIMIT = 128
_DEVICE = r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?"


def is_name(text: str) -> bool:
    return re.fullmatch(r"(?!.*\.\.)[A-Za-z0-9][A-Za-z0-9._-]*", text) is not None


def name_problem(name: str, neighbours: Iterable[str] = ()) -> str | None:
    """Why `name` is not allowed in a `.golden/` folder that holds `neighbours`, or None."""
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

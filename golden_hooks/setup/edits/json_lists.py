"""Items of JSON lists, with the objects and the list that they need.

JSON has no comments, so the layout tells what to take out again. A container that is added has a
line break after its opening bracket. One that was there, but empty, is filled with no space there.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from golden_hooks.setup.edits.json_members import JsonKey, members, value_start, without_member


def with_item(text: str, keys: Sequence[str], item: object) -> str | None:
    """Append to the list that `keys` lead to; None if another kind of value is in the way."""
    depth, value = len(keys), item
    while (start := value_start(text, keys[:depth])) is None:
        value = [value] if depth == len(keys) else {keys[depth]: value}
        depth -= 1
    is_list = depth == len(keys)
    if text[start : start + 1] != ("[" if is_list else "{"):
        return None
    indented = re.search(r"(?m)^[ \t]+(?=\S)", text)
    piece = json.dumps(value, indent=indented[0] if indented else "  ")
    piece = piece if is_list else f"{json.dumps(keys[depth])}: {piece}"
    last = max(members(text, keys[:depth]).values(), default=None)
    anchor = last.start if last else start
    before = text[text.rfind("\n", 0, anchor) + 1 : anchor]
    margin = before[: len(before) - len(before.lstrip())]
    gap = "" if last is None else ", " if before.strip() else ",\n"
    at = last.end if last else start + 1
    return text[:at] + (gap + piece).replace("\n", f"\n{margin}") + text[at:]


def without_item(text: str, keys: Sequence[str], index: int) -> str:
    """Take out an item, and the containers that were added for it."""
    path: list[JsonKey] = [*keys, index]
    while path[1:] and len(members(text, path[:-1])) == 1 and not was_empty(text, path[:-1]):
        path.pop()
    return without_member(text, path)


def was_empty(text: str, keys: Sequence[JsonKey]) -> bool:
    """Whether the container's first member follows its bracket directly."""
    start = value_start(text, keys)
    return start is not None and not text[start + 1 : start + 2].isspace()

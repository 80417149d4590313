"""Add and remove members of JSON objects and lists, keeping the file's layout.

JSON has no comments to mark an addition with, so the caller recognises its members by content.
White space records whether their container was added too. An added container has a line break after
its opening bracket. An existing empty one is filled with no white space there.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.setup.edits.documents import plain_json

JsonKey = str | int
"""A key of an object, or a position in a list."""

_SPACE = re.compile(r"[\s,:]*")


class JsonMember(NamedTuple):
    """The offsets in the text of a member's key, its value and its end."""

    start: int
    value: int
    end: int


def members(text: str, keys: Sequence[JsonKey]) -> dict[JsonKey, JsonMember]:
    """The members of the object or list at the path `keys`; empty if there is none."""
    plain, decoder = plain_json(text), json.JSONDecoder()
    start = _value_start(text, keys)
    found: dict[JsonKey, JsonMember] = {}
    if start is None or not text.startswith(("{", "["), start):
        return found
    offset = _skip(plain, start + 1)
    while plain[offset] not in "]}":
        is_list = text[start] == "["
        key, after = (len(found), offset) if is_list else decoder.raw_decode(plain, offset)
        value = _skip(plain, after)
        found[key] = JsonMember(offset, value, decoder.raw_decode(plain, value)[1])
        offset = _skip(plain, found[key].end)
    return found


def with_member(text: str, keys: Sequence[JsonKey], value: object) -> str | None:
    """Append a member at the path `keys`, creating missing parents and matching the indentation.

    None if the member exists, or if a parent is of the wrong type.
    """
    *parents, key = keys
    is_item = isinstance(key, int)
    if (start := _value_start(text, parents)) is None:
        return with_member(text, parents, [value] if is_item else {key: value})
    siblings = members(text, parents)
    if key in siblings or not text.startswith("[" if is_item else "{", start):
        return None
    step = re.search(r"(?m)^[ \t]+(?=\S)", text)
    piece = json.dumps(value, indent=step[0] if step else "  ")
    piece = piece if is_item else f"{json.dumps(key)}: {piece}"
    last = max(siblings.values(), default=None)
    anchor, at = (last.start, last.end) if last else (start, start + 1)
    before = text[text.rfind("\n", 0, anchor) + 1 : anchor]
    margin = before.removesuffix(before.lstrip())
    gap = "" if last is None else ", " if before.strip() else ",\n"
    return text[:at] + (gap + piece).replace("\n", f"\n{margin}") + text[at:]


def without_member(text: str, keys: Sequence[JsonKey]) -> str:
    """Remove a member, and any parents that were created for it."""
    siblings = members(text, keys[:-1])
    if (member := siblings.get(keys[-1])) is None:
        return text
    if len(keys) > 1 and len(siblings) == 1 and not was_empty(text, keys[:-1]):
        return without_member(text, keys[:-1])
    if earlier := [other.end for other in siblings.values() if other < member]:
        comma = plain_json(text).index(",", max(earlier))
        return text[:comma] + text[comma + 1 : member.start].rstrip() + text[member.end :]
    later = [other.start for other in siblings.values() if other > member]
    return text[: member.start] + text[min(later, default=member.end) :]


def was_empty(text: str, keys: Sequence[JsonKey]) -> bool:
    """Whether the container existed, and was empty, before `with_member` filled it."""
    start = _value_start(text, keys)
    return start is not None and not text[start + 1 : start + 2].isspace()


def _value_start(text: str, keys: Sequence[JsonKey]) -> int | None:
    if not keys:
        return _skip(plain_json(text), 0)
    member = members(text, keys[:-1]).get(keys[-1])
    return member.value if member else None


def _skip(plain: str, offset: int) -> int:
    match = _SPACE.match(plain, offset)
    return match.end() if match else offset

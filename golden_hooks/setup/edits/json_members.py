"""Members of JSON objects. JSON has no comments, so the caller knows its own by their content."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.runners.documents import plain_json

JsonKey = str | int
"""A key of an object, or a position in a list."""

_SPACE = re.compile(r"[\s,:]*")


class JsonMember(NamedTuple):
    """Offsets in the text."""

    start: int
    value: int
    end: int


def members(text: str, keys: Sequence[JsonKey]) -> dict[JsonKey, JsonMember]:
    """The members of the object or list that `keys` lead to, in valid JSON; else none."""
    plain, decoder = plain_json(text), json.JSONDecoder()
    start = value_start(text, keys)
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


def with_member(text: str, keys: Sequence[str], value: object) -> str | None:
    """Add a member, and its missing parents, laid out like its neighbours; None if it exists."""
    *parents, key = keys
    if (start := _object_start(text, parents)) is None:
        return with_member(text, parents, {key: value}) if parents else None
    siblings = members(text, parents)
    if key in siblings:
        return None
    if not siblings:
        return f"{text[: start + 1]}{json.dumps({key: value})[1:-1]}{text[start + 1 :]}"
    last = max(siblings.values())
    margin = text[text.rfind("\n", 0, last.start) + 1 : last.start]
    if margin.strip():
        member = f" {json.dumps({key: value})[1:-1]}"
    else:
        step = margin[: len(margin) // len(keys)]
        member = f"\n{json.dumps(key)}: {json.dumps(value, indent=step)}".replace(
            "\n", f"\n{margin}"
        )
    return f"{text[: last.end]},{member}{text[last.end :]}"


def without_member(text: str, keys: Sequence[JsonKey]) -> str:
    siblings = members(text, keys[:-1])
    if (member := siblings.get(keys[-1])) is None:
        return text
    if earlier := [other.end for other in siblings.values() if other < member]:
        comma = plain_json(text).index(",", max(earlier))
        return text[:comma] + text[comma + 1 : member.start].rstrip() + text[member.end :]
    later = [other.start for other in siblings.values() if other > member]
    return text[: member.start] + text[min(later, default=member.end) :]


def value_start(text: str, keys: Sequence[JsonKey]) -> int | None:
    if not keys:
        return _skip(plain_json(text), 0)
    member = members(text, keys[:-1]).get(keys[-1])
    return member.value if member else None


def _object_start(text: str, keys: Sequence[str]) -> int | None:
    start = value_start(text, keys)
    return start if start is not None and text.startswith("{", start) else None


def _skip(plain: str, offset: int) -> int:
    match = _SPACE.match(plain, offset)
    return match.end() if match else offset

"""Read JSON, refusing repeated keys and excessive nesting.

Python's reader keeps the last of two equal keys, while a reviewer is likely to read the first.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any


class RepeatedKeyError(ValueError):
    def __init__(self, key: str) -> None:
        super().__init__(f'duplicate key "{key[:60]}"')
        self.key = key


class NestingError(ValueError):
    def __init__(self, limit: int | None) -> None:
        super().__init__(f"it nests deeper than {limit} levels" if limit else "it nests too deeply")


def loads(text: str, *, max_depth: int | None = None, **parsers: Callable[[str], Any]) -> Any:
    """Parse `text`. Raises ValueError if it is not JSON, repeats a key or nests too deeply.

    Without `max_depth`, the limit is the interpreter's. `parsers` are `parse_int`, `parse_float`
    and `parse_constant`, as in `json.loads`.
    """
    try:
        value = json.JSONDecoder(object_pairs_hook=_unique_keys, **parsers).decode(text)  # type: ignore[arg-type]
    except RecursionError:
        raise NestingError(max_depth) from None
    # Most documents have too few brackets to nest that deep, and counting them is cheap.
    if max_depth and text.count("[") + text.count("{") > max_depth and _depth(value) > max_depth:
        raise NestingError(max_depth)
    return value


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise RepeatedKeyError(key)
            seen.add(key)
    return found


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while nested := [item for item in level if isinstance(item, (list, dict))]:
        depth += 1
        level = [x for item in nested for x in (item.values() if isinstance(item, dict) else item)]
    return depth

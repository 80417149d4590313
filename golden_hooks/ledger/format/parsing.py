"""Read the ledger's JSON strictly, within stated limits."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import orjson

from golden_hooks.ledger.format.canonical import quick_canonical
from golden_hooks.ledger.format.values import SAFE_INTEGER, trim

SIZE_LIMIT = 64 * 1024 * 1024
"""For a journal line, the checkpoint and an evidence file. Captured output is at most 20 MiB."""
NESTING_LIMIT = 256


class UnreadableError(ValueError):
    """The message completes a sentence that starts with the line or the file."""

    def __init__(
        self, reason: str, kind: str = "MALFORMED_RECORD", incident: str | None = None
    ) -> None:
        super().__init__(reason)
        self.kind = kind
        self.incident = incident


def lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Each line with its end. One over the limit comes in pieces, the first of them too long."""
    return iter(partial(stream.readline, SIZE_LIMIT + 1), b"")


def is_blank(line: bytes) -> bool:
    return not trim(line.decode("utf-8", "replace"))


def parse(data: bytes, *, nesting: int = NESTING_LIMIT) -> Any:
    """The value that JavaScript would read, unless the text is ambiguous or nested too deep."""
    too_deep = UnreadableError(f"is nested deeper than the limit of {nesting} levels")
    try:
        value = _DECODER.decode(trim(data.decode("utf-8", "replace")))
    except json.JSONDecodeError as error:
        raise UnreadableError("is not valid JSON") from error
    except RecursionError as error:
        raise too_deep from error
    if data.count(b"[") + data.count(b"{") > nesting and _depth(value) > nesting:
        raise too_deep
    return value


def parse_if_canonical(line: bytes) -> Any:
    """The fast path: the value of a line that is certainly canonical JSON; otherwise None."""
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        return None
    return value if quick_canonical(value) == line else None


def key_name(key: str) -> str:
    """A key for a message. An odd one is not quoted, as it could be a credential."""
    return f'the key "{key}"' if len(key) < 20 and key.isidentifier() else "a key"


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, (list, dict))]:
        depth += 1
        level = [inner for item in level for inner in _children(item)]
    return depth


def _children(container: Any) -> Any:
    return container.values() if isinstance(container, dict) else container


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        twice = next(key for key, _ in pairs if found.pop(key, pairs) is pairs)
        raise UnreadableError(f"has {key_name(twice)} twice", "SCHEMA_VIOLATION")
    return found


def _number(spelling: str) -> float:
    number = float(spelling)
    if math.isinf(number):
        raise UnreadableError("holds a number too large for JSON", "CANONICALIZATION_FAILURE")
    return int(number) if number.is_integer() and abs(number) <= SAFE_INTEGER else number


def _constant(_name: str) -> None:
    raise UnreadableError("is not valid JSON")


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=_number, parse_float=_number, parse_constant=_constant
)

"""A baseline's `meta.json`, as its settings: a formatter changes none of them."""

from __future__ import annotations

import json

from golden_hooks.common import strictjson
from golden_hooks.common.text import file_text
from golden_hooks.expectations.model import Expectation, UnreadableFile

_MAX_DEPTH = 32  # Indenting makes the value grow with the square of its depth.


def read(path: str, data: bytes) -> list[Expectation]:
    try:
        text = file_text(data).removeprefix("\ufeff")
        settings = strictjson.loads(text, max_depth=_MAX_DEPTH, parse_float=_number)
    except ValueError as error:
        raise UnreadableFile(f"it is not valid JSON: {error}") from error
    value = json.dumps(settings, indent=2, sort_keys=True, ensure_ascii=False) + "\n"
    return [Expectation("", value.encode("utf-8", "backslashreplace"), 1, (0, len(data)))]


def _number(text: str) -> float:
    """Some formatters write 30.0 as 30."""
    number = float(text)
    return int(number) if number.is_integer() else number

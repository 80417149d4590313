"""A baseline's `meta.json`, as its settings: a formatter changes none of them."""

from __future__ import annotations

import json

from golden_hooks.common import strictjson
from golden_hooks.common.text import file_text
from golden_hooks.expectations.model import Expectation, UnreadableFile

_MAX_DEPTH = 32  # Indenting makes the value grow with the square of its depth.


def read(path: str, data: bytes) -> list[Expectation]:
    """Leaves out what follows from the output. The check of baselines verifies the checksums."""
    settings = _settings(data)
    if isinstance(settings, dict):
        settings = {
            key: _without_checksums(key, value)
            for key, value in settings.items()
            if key not in ("sha256", "createdAt")
        }
    return [Expectation("", _rendered(settings), 1, (0, len(data)))]


def _without_checksums(key: str, value: object) -> object:
    if key == "written" and isinstance(value, dict):
        return sorted(value)
    return value is not None if key == "stderrSha256" else value


def with_checksums(data: bytes) -> bytes:
    """The value by which markers knew this file while the checksums were part of it."""
    return _rendered(_settings(data))


def _settings(data: bytes) -> object:
    try:
        text = file_text(data).removeprefix("\ufeff")
        return strictjson.loads(text, max_depth=_MAX_DEPTH, parse_float=_number)
    except ValueError as error:
        raise UnreadableFile(f"it is not valid JSON: {error}") from error


def _rendered(settings: object) -> bytes:
    text = json.dumps(settings, indent=2, sort_keys=True, ensure_ascii=False) + "\n"
    return text.encode("utf-8", "backslashreplace")


def _number(text: str) -> float:
    """Some formatters write 30.0 as 30."""
    number = float(text)
    return int(number) if number.is_integer() else number

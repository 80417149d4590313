"""A change to `.golden/config.toml`, in words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from golden_hooks.common.errors import ConfigError
from golden_hooks.config import parse_config

# How to word an item that leaves a list, and one that joins it.
_LISTS = {
    "guard.paths": ("the guard no longer covers {}", "the guard now covers {}"),
    "guard.presets": ("the guard drops the preset {}", "the guard gains the preset {}"),
    "guard.exclude": ("the guard no longer excludes {}", "the guard now excludes {}"),
}


def describe_config_change(old: bytes | None, new: bytes | None) -> list[str]:
    """Empty when a side cannot be read: the diff then speaks for itself."""
    try:
        before, after = (dict(_flattened("", parse_config(side or b""))) for side in (old, new))
    except ConfigError:
        return []
    return [
        sentence
        for name in before | after
        if before.get(name) != after.get(name)
        for sentence in _worded(name, before.get(name), after.get(name))
    ]


def _flattened(name: str, value: object) -> Iterator[tuple[str, object]]:
    fields = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(fields, tuple | list) and not all(isinstance(item, str) for item in fields):
        fields = dict(enumerate(fields, 1))
    if isinstance(fields, Mapping):
        for key, item in fields.items():
            yield from _flattened(f"{name}.{key}" if name else key, item)
    else:
        yield name, value


def _worded(name: str, old: object, new: object) -> list[str]:
    if name == "guard.trailers":
        return [f"commit trailers {'now' if new else 'no longer'} approve updates"]
    if isinstance(old, tuple) and isinstance(new, tuple):
        left, joined = _LISTS.get(name, (None, None))
        if left and joined:
            sentences = [left.format(item) for item in _missing(old, new)]
            sentences += [joined.format(item) for item in _missing(new, old)]
            return sentences or [f"{name} changed its order"]
    return [f"{name} changed from {_value(old)} to {_value(new)}"]


def _missing(items: tuple[str, ...], others: tuple[str, ...]) -> list[str]:
    present = set(others)
    return [item for item in items if item not in present]


def _value(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(value)}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "unset" if value is None else str(value)

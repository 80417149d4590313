"""Credentials in JSON values, where a name and its value may stand in two strings."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from golden_hooks.secrets.patterns import find_secrets, redact


def leaked_kind(value: object) -> str | None:
    """What the first credential in a JSON value is, if it holds one."""
    found = find_secrets(all_text(value))
    return found[0].kind if found else None


def all_text(value: object) -> str:
    """The strings of a JSON value, apart enough that no pattern runs from one into the next."""
    return "\n\0\n".join(dict.fromkeys(_strings(value, "")))


def leaks_by_line(data: bytes) -> Iterator[tuple[int, str]]:
    """Each line of a file on which a credential starts, and what it is."""
    content = data.decode("utf-8", "replace")
    line, counted, reported = 1, 0, 0
    for secret in find_secrets(content):
        line += content.count("\n", counted, secret.start)
        counted = secret.start
        if line != reported:
            reported = line
            yield line, secret.kind


def redact_value(value: Any, lead: str = "") -> Any:
    """A copy of a JSON value with every string redacted, `["--token", "..."]` included."""
    if isinstance(value, str):
        led = redact(lead + value)
        return led[len(lead) :] if led.startswith(lead) else redact(value)
    if isinstance(value, list):
        return [redact_value(item, lead) for lead, item in _led_items(value)]
    if isinstance(value, dict):
        return {redact(key): redact_value(item, _key_lead(key)) for key, item in value.items()}
    return value


def _strings(value: object, lead: str) -> Iterator[str]:
    if isinstance(value, str):
        yield lead + value
    elif isinstance(value, list):
        for lead, item in _led_items(value):
            yield from _strings(item, lead)
    elif isinstance(value, dict):
        for key, item in value.items():
            if not isinstance(item, str):
                yield key
            yield from _strings(item, _key_lead(key))


def _key_lead(key: str) -> str:
    return f'{key}: "'


def _led_items(items: list[Any]) -> Iterator[tuple[str, Any]]:
    for before, item in zip([None, *items], items, strict=False):
        is_flag = isinstance(before, str) and before.startswith("--") and "=" not in before
        yield f"{before} " if is_flag else "", item

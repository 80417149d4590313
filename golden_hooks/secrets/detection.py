"""Search text, JSON values and files with every detector."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from golden_hooks.common.text import file_text
from golden_hooks.secrets import assignments, commands, places, tokens
from golden_hooks.secrets.detector import Secret

# If two matches start at the same place, the earlier detector names the credential.
_DETECTORS = (*tokens.DETECTORS, *places.DETECTORS, *assignments.DETECTORS, *commands.DETECTORS)
_WORDS = tuple({word for detector in _DETECTORS for word in detector.words})
_SHORT = 200


def find_secrets(text: str) -> list[Secret]:
    """The credentials that are certain enough to refuse a commit for, in order."""
    return [secret for secret in suspects_in(text) if secret.certain]


def credentials_in(text: str) -> list[str]:
    return [text[secret.start : secret.end] for secret in find_secrets(text)]


def suspects_in(text: str) -> list[Secret]:
    """Every certain or likely credential, in order. They may overlap."""
    return list(_search_short(text)) if len(text) <= _SHORT else _search(text)


def _search(text: str) -> list[Secret]:
    lowered = text.lower()
    # Most texts are short and hold none of the words, so that case must be quick.
    present = {word for word in _WORDS if word in lowered}
    usable = [it for it in _DETECTORS if not present.isdisjoint(it.words)] if present else []
    return sorted(
        (found for detector in usable for found in detector.find(text)),
        key=lambda secret: secret.start,
    )


# The keys and labels of a report or a ledger recur in each of its records.
_search_short = lru_cache(maxsize=4096)(_search)


def leaked_kind(value: object) -> str | None:
    """The kind of the first credential in a JSON value, or None."""
    found = find_secrets(all_text(value))
    return found[0].kind if found else None


def all_text(value: object) -> str:
    """The strings of a JSON value, separated so that no pattern can span two of them."""
    return "\n\0\n".join(dict.fromkeys(_strings(value, "")))


def leaks_by_line(data: bytes) -> Iterator[tuple[int, str]]:
    """Yield the line number and the kind for each line of a file on which a credential starts."""
    content = file_text(data, "replace")
    line, counted, reported = 1, 0, 0
    for secret in find_secrets(content):
        line += content.count("\n", counted, secret.start)
        counted = secret.start
        if line != reported:
            reported = line
            yield line, secret.kind


def with_prefixes(container: list[Any] | dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Pair each item with the text that names it: its key, or the flag before it.

    In `{"password": "x"}` and `["--token", "x"]` the name and the value are separate strings, but a
    detector must see them together.
    """
    if isinstance(container, dict):
        for key, item in container.items():
            name = container.get("name", key) if key == "value" else key
            yield f'{name if isinstance(name, str) else key}: "', item
        return
    for before, item in zip([None, *container], container, strict=False):
        is_flag = isinstance(before, str) and before.startswith("--") and "=" not in before
        yield f"{before} " if is_flag else "", item


def _strings(value: object, lead: str) -> Iterator[str]:
    if isinstance(value, str):
        yield lead + value
    elif isinstance(value, list | dict):
        if isinstance(value, dict):
            yield from (
                key for key, item in value.items() if key == "value" or not isinstance(item, str)
            )
        for lead, item in with_prefixes(value):
            yield from _strings(item, lead)

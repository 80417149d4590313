"""Parse the YAML, TOML and JSON files in which other tools keep their settings."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import Any

from golden_hooks.common.errors import ConfigError


def parse_document(text: str, file: str, *, strict: bool = False) -> dict[Any, Any]:
    """Parse a file, by its suffix, into a mapping. YAML nodes keep their line and column.

    With `strict`, a repeated YAML key is an error.
    """
    try:
        if file.endswith(".toml"):
            import tomli  # Unlike tomllib, it reads TOML 1.1, as prek does.

            top = tomli.loads(text)
        elif file.endswith((".json", ".jsonc")):
            top = json.loads(plain_json(text).strip() or "{}")
        else:
            top = _load_yaml(text, strict)
    except (ValueError, TypeError, RecursionError) as error:
        cause = f"{file} cannot be parsed: {' '.join(str(error).split())}"
        raise ConfigError(cause, "correct it") from error
    if not isinstance(top, dict | None):
        raise ConfigError(f"{file} does not hold a mapping", "correct it")
    return mapping(top)


@lru_cache(maxsize=32)  # YAML is slow to parse, and many checks read the same file.
def readable_document(text: str, file: str) -> dict[Any, Any]:
    """Like `parse_document`, but empty for a broken file, which its own tool cannot use either.

    Callers share the result, and must not change it.
    """
    try:
        return parse_document(text, file)
    except ConfigError:
        return {}


def is_readable(text: str, file: str) -> bool:
    try:
        parse_document(text, file)
    except ConfigError:
        return False
    return True


def plain_json(text: str) -> str:
    """Replace comments and trailing commas with spaces, so that offsets stay the same."""
    for extra in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[\]}])"):
        text = re.sub(
            rf'("(?:[^"\\]|\\.)*")|{extra}',
            lambda match: match[1] or " " * len(match[0]),
            text,
            flags=re.DOTALL,
        )
    return text


def mapping(value: object) -> dict[Any, Any]:
    """The value if it is a mapping, else an empty one."""
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    """Normalise a setting that takes one value or a list to a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _load_yaml(text: str, strict: bool) -> Any:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    yaml = YAML()
    yaml.allow_duplicate_keys = not strict
    try:
        # A GitLab config may begin with a document that declares its inputs.
        documents = list(yaml.load_all(text))
    except YAMLError as error:
        raise ValueError(error) from error
    return documents[-1] if documents else {}

"""Credentials that have no telling form, but that a command was handed.

They are known from its words and its environment, and so can be found wherever it repeats them.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from golden_hooks.secrets.passwords import GAP, PLACES, VALUE
from golden_hooks.secrets.patterns import credentials_in, find_secrets, redact

_SHORTEST_ECHO = 8
_NAME = r"(?i:(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret)[_-]?key))"
_VAGUE_NAME = r"(?:\b|_)(?:KEY|PAT|AUTH|CREDENTIALS?)"

# These three also occur in prose and in harmless headers, so they refuse no commit.
_PLACES = PLACES | {
    ("set",): rf"\bset{GAP}[\w./:-]{{0,200}}{_NAME}{GAP}{VALUE}",
    ("--",): rf"\0--[a-z-]{{0,60}}{_NAME}[=\0](?!-)([^\0]+)",
    ("ookie",): rf"""(?:\b[Cc]ookie: ?|--cookie{GAP}["']?)(?=[\w.-]+=)([^\0"'\n]+)""",
}


def handed_to(words: Sequence[str]) -> list[str]:
    """The credentials in a command and in the environment, longest first."""
    line = "\0".join(words)
    placed = (
        value.lstrip("\"'")
        for signs, pattern in _PLACES.items()
        if any(sign in line for sign in signs)
        for value in re.findall(pattern, line)
    )
    settings = (f"{name}={value}" for name, value in os.environ.items())
    named = _named("\n".join((" ".join(words), *settings)))
    found = {*filter(_is_literal, placed), *filter(_is_distinctive, named)}
    # One of a known form keeps the label that names its kind.
    return sorted((value for value in found if not _has_known_form(value)), key=len, reverse=True)


def _named(text: str) -> Iterator[str]:
    yield from credentials_in(text)
    # Such a name is as often that of a cache key or a file, so the value must look drawn by lot.
    for value in re.findall(rf"""{_VAGUE_NAME}=["']?(\w[\w+/=-]{{11,}})(?![^\s"';])""", text):
        if all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d")) or (
            re.fullmatch("[0-9a-f]{32}", value)
        ):
            yield value


def _is_literal(value: str) -> bool:
    """Not a placeholder, a variable or a path."""
    return bool(find_secrets(f'password="{value}"'))


def _is_distinctive(value: str) -> bool:
    """A plain word or number would also be found where it is no credential."""
    return len(value) >= _SHORTEST_ECHO and not re.fullmatch(r"[a-z_.-]+|[\d.]+", value)


def _has_known_form(value: str) -> bool:
    return bool(re.fullmatch(r"\[REDACTED\w*\]", redact(value)))

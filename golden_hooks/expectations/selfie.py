"""Selfie's `.ss` files: a line `╔═ name ═╗` before each value."""

from __future__ import annotations

import re

from golden_hooks.expectations.entries import Match, read_entries, utf8
from golden_hooks.expectations.model import Expectation

OPENING = "╔═ ".encode()
_END = "[end of file]"
# What follows the name on its line says whether the value is Base64, and how long.
_ENTRY = re.compile(r"╔═ (.+?) ═╗(.*+(?:\n(?!╔|\Z).*+|(?!))*+)(?:\n|\Z)".encode())


def read(path: str, data: bytes) -> list[Expectation]:
    found = read_entries(data, 0, _ENTRY, _expectation)
    return [entry for entry in found if entry.name != _END]


def _expectation(match: Match, line: int) -> Expectation:
    text = match[2].replace(b"\r\n", b"\n").removesuffix(b"\r")
    name, is_text = utf8(match[1], line), text.startswith(b"\n")
    return Expectation(name, text[is_text:], line + is_text, match.span(2), match.span())

"""Which files can hold inline snapshots. It imports a parser only for one that may."""

from __future__ import annotations

from golden_hooks.expectations.model import Expectation


def has_language(path: str) -> bool:
    """Whether a file of this name can hold inline snapshots."""
    return False


def has_trigger(path: str, data: bytes) -> bool:
    """A necessary condition for holding any, which needs no parser."""
    return False


def inline_expectations(path: str, data: bytes) -> list[Expectation]:
    """The inline snapshots of a file, in file order. Raises UnreadableFile if any is in doubt."""
    return []

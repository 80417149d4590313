"""What the user asks of `init`."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from golden_hooks.setup.source import Origin


class InitRequest(NamedTuple):
    source: Origin | None = None
    pre_commit: bool = False
    """Use pre-commit, whatever runner the repository has."""
    source_given: bool = False
    """The user named the source, which pre-commit can install where there is no other runner."""
    ci: str | None = None
    agents: tuple[str, ...] = ()
    owners: tuple[str, ...] = ()
    suggested: bool = False
    ask: Callable[[str], str] | None = None

"""The gate's five checks and their statuses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from golden_hooks.common.text import clipped

Status = Literal["green", "red", "amber", "waived"]
STATUSES: tuple[Status, ...] = ("green", "red", "amber", "waived")
BROWSER_CHECKS = ("screenshot", "trace")
CHECKS = (*BROWSER_CHECKS, "commands", "ledger", "diff")


class Check(NamedTuple):
    id: str
    status: Status
    reason: str

    @property
    def holds(self) -> bool:
        return self.status == "green" or (self.status == "waived" and self.id in BROWSER_CHECKS)


def all_hold(checks: Sequence[Check]) -> bool:
    return tuple(check.id for check in checks) == CHECKS and all(check.holds for check in checks)


def gist(text: str, limit: int = 200) -> str:
    """Collapse another program's output to one line of at most `limit` characters."""
    return clipped(" ".join(text.split()), limit)

"""The error for output that cannot be produced or masked. It affects only one baseline."""

from __future__ import annotations

from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError


class BaselineFault(GoldenHooksError):
    """`check` reports it as an error, and `verify` as a finding."""

    def __init__(self, rule: str, cause: str, fix: str = "", file: str = layout.META) -> None:
        super().__init__(cause, fix)
        self.rule = rule
        self.file = file
        """The file to point at, inside the baseline's folder."""

"""The parts of an installation, which `init` adds, `doctor` examines and `uninstall` removes."""

from __future__ import annotations

from typing import Protocol

from golden_hooks.config import Config
from golden_hooks.findings import Report
from golden_hooks.git.repository import Repository
from golden_hooks.setup import agents, ci, formatters, hooks, owners
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.request import InitRequest


class SetupPart(Protocol):
    """A module with these functions. None of them changes a file: the plan does that later."""

    def install(self, plan: SetupPlan, request: InitRequest, config: Config) -> None:
        """Plan what is missing. `config` is as it will be once the plan is applied."""

    def examine(self, repo: Repository, config: Config) -> Report:
        """Findings for what is wrong, and notes for what is right."""

    def remove(self, plan: SetupPlan) -> None:
        """Plan to take out what `install` added, in whichever clone it ran."""


PARTS: tuple[SetupPart, ...] = (hooks, formatters, agents, owners, ci)
"""In the order of `doctor`'s notes, which end with where the gate runs."""

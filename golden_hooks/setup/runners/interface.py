"""What `init`, `doctor` and `uninstall` ask of a hook runner."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from golden_hooks.git.repository import Repository
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin


class HookRunner(Protocol):
    """A module with these members."""

    NAME: str

    def find(self, repo: Repository) -> str | None:
        """The file or folder in which the team keeps its hooks; None if it uses another runner."""

    def is_active(self, repo: Repository, stage: str) -> bool:
        """Whether git starts the runner in this clone."""

    def lists_us(self, repo: Repository, place: str, stage: str) -> bool:
        """Whether the team's hooks call golden-hooks. `place` is what `find` returned."""

    def add(
        self, plan: SetupPlan, place: str, stages: Sequence[str], source: Origin | None
    ) -> None:
        """Plan the calls, or advise the lines if there is no safe place for them."""

    def activation(self, repo: Repository, stage: str) -> list[str] | None:
        """The command that makes git start the runner, if it can be run here and now."""

    def remove(self, plan: SetupPlan) -> None:
        """Plan to take out what `add` added."""

"""Run a backtest, and hold what it found."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from golden_hooks.backtest import timelines
from golden_hooks.backtest.outcomes import Outcome, outcomes
from golden_hooks.backtest.replay import Guarded, Replay
from golden_hooks.backtest.timelines import Group
from golden_hooks.common.environment import program
from golden_hooks.common.text import shell_word
from golden_hooks.config import ALLOWANCES
from golden_hooks.git.history import Commit


class Backtest(NamedTuple):
    asked: int
    """How many commits the user asked for."""
    is_shallow: bool
    """Whether a shallow clone cut them short."""
    guarded: Guarded
    outcomes: Sequence[Outcome]
    """Oldest first."""
    churning: Sequence[Group]
    flipping: Sequence[Group]
    changed_back: Sequence[Group]

    @property
    def updates(self) -> list[Outcome]:
        """The commits that need a marker, largest first."""
        needing = (outcome for outcome in reversed(self.outcomes) if outcome.rewrites)
        return sorted(needing, key=lambda outcome: -len(outcome.rewrites))

    @property
    def not_judged(self) -> list[Outcome]:
        return [outcome for outcome in reversed(self.outcomes) if outcome.error]

    @property
    def spared(self) -> dict[tuple[str, ...], int]:
        """How many commits each further kind in `guard.allow` would spare, and all together."""
        kinds = tuple(kind for kind in ALLOWANCES if kind not in self.guarded.settings.allow)
        needs = [outcome.spared_by for outcome in self.outcomes if outcome.spared_by]
        choices = [*((kind,) for kind in kinds), kinds] if kinds else []
        return {choice: sum(need.issubset(choice) for need in needs) for choice in choices}

    def page_command(self, commit: Commit) -> str:
        """The command that writes a commit's page. It works without a config, as this run did."""
        short = commit.oid[:12]
        guards = (f"--guard={shell_word(glob)}" for glob in self.guarded.extra)
        words = (program(), "backtest", "--show", short, *guards)
        return f"{' '.join(words)} --format html --output {short}.html"


def backtest(replay: Replay, count: int) -> Backtest:
    commits = replay.last_commits(count)[::-1]
    is_shallow = replay.is_cut_off(commits[0])
    judged = list(outcomes(replay, commits[is_shallow:]))
    found = timelines.timelines(judged)
    return Backtest(
        count,
        is_shallow,
        replay.guarded(),
        judged,
        timelines.churning(found, judged),
        timelines.flipping(found, judged),
        timelines.changed_back(found, judged),
    )

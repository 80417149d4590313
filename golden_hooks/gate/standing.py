"""A story's status: whether it passed, on which tree, and whether its evidence is intact."""

from __future__ import annotations

from typing import Any, NamedTuple

from golden_hooks import layout
from golden_hooks.config import snapshot_config
from golden_hooks.gate.decision import Decision
from golden_hooks.gate.pack import Condition, pack_condition
from golden_hooks.gate.stories import read_history
from golden_hooks.gate.subject import tree_id
from golden_hooks.git.change import work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.git.scratch import find_commit_holding


class StoryStatus(NamedTuple):
    story: str
    state: str
    title: str | None
    runs: int
    last_pass: Decision | None
    last_run: Decision | None
    current: bool
    """Whether the work tree is still the tree of the last pass."""

    def to_json(self) -> dict[str, Any]:
        decisions = {"last_pass": self.last_pass, "last_run": self.last_run}
        return self._asdict() | {key: found and found.to_json() for key, found in decisions.items()}


class Proof(NamedTuple):
    """The evidence that remains for a passed story."""

    commit: str | None
    pack: Condition


class Board:
    def __init__(self, repo: Repository) -> None:
        uncommitted = work_tree_change(repo)
        settings = snapshot_config(uncommitted.after).gate
        self._repo = repo
        self._configured = settings.stories if settings else {}
        self._history = read_history(uncommitted)
        self._tree = tree_id(uncommitted)
        self.fault = self._history.fault

    def stories(self) -> list[str]:
        return sorted({*self._configured, *(found.story for found in self._history.decisions)})

    def standing(self, story: str) -> StoryStatus:
        runs, passed = self._history.of(story), self._history.last_pass(story)
        return StoryStatus(
            story=story,
            state=self._history.state(story),
            title=self._configured[story].title if story in self._configured else None,
            runs=len(runs),
            last_pass=passed,
            last_run=runs[-1] if runs else None,
            current=passed is not None and passed.tree == self._tree,
        )

    def proof(self, decision: Decision) -> Proof:
        commit = find_commit_holding(self._repo, decision.tree, layout.LEDGER)
        return Proof(commit, pack_condition(self._repo.top, decision))

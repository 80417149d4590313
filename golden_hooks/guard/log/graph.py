"""The commits of HEAD's history, and the branch by which each reached the main line."""

from __future__ import annotations

from functools import cached_property

from golden_hooks.config import Config
from golden_hooks.git.branches.base import find_base
from golden_hooks.git.history import Survey
from golden_hooks.git.repository import Repository


class Graph:
    def __init__(self, repo: Repository, survey: Survey, config: Config) -> None:
        self._repo, self._survey, self._config = repo, survey, config
        self._head = survey.tip

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """Children come before their parents."""
        return self._survey.parents

    @cached_property
    def position(self) -> dict[str, int]:
        return {commit: at for at, commit in enumerate(self.parents)}

    def target_of(self, commit: str) -> str | None:
        """Where the main line stood that the commit's branch was for; None on the main line."""
        return self._targets.get(commit)

    def descends(self, commit: str, ancestor: str) -> bool:
        """Whether the two are the same, or the second is in the history of the first."""
        limit, waiting, seen = self.position[ancestor], [commit], {commit}
        while waiting:
            if self.position[at := waiting.pop()] > limit:
                continue
            if at == ancestor or (at in self._main_line and ancestor in self._main_line):
                return True
            waiting += (it for it in self.parents[at] if it not in seen)
            seen.update(self.parents[at])
        return False

    @cached_property
    def _main_line(self) -> dict[str, None]:
        """The commits at which it has stood, newest first."""
        base = find_base(self._repo, self._config)
        chain = [base.fork if base and not base.on_main_line else self._head]
        while parents := self.parents[chain[-1]]:
            chain.append(parents[0])
        return dict.fromkeys(chain)

    @cached_property
    def _targets(self) -> dict[str, str]:
        line, targets = self._main_line, {}
        merges = (it for it in map(self.parents.__getitem__, reversed(line)) if len(it) > 1)
        for target, *waiting in (*merges, (next(iter(line)), self._head)):
            while waiting:
                if (commit := waiting.pop()) not in line and commit not in targets:
                    targets[commit] = target
                    waiting += self.parents[commit]
        return targets

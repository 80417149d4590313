"""The commits of HEAD's history, and the branch by which each reached the main line."""

from __future__ import annotations

from functools import cache, cached_property

from golden_hooks.branches.base import find_base
from golden_hooks.config import Config
from golden_hooks.git.repository import Repository


class Graph:
    def __init__(self, repo: Repository, head: str, config: Config) -> None:
        self._repo, self._head, self._config = repo, head, config
        query = ("rev-list", "--topo-order", "--parents", head, "--")
        self.begin = cache(lambda: repo.speculate(*query))
        """Lets git list the commits while the caller does something else."""

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """Children come before their parents."""
        rows = map(str.split, self.begin()().decode().splitlines())
        return {row[0]: row[1:] for row in rows}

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
        merges = (self.parents[it] for it in reversed(line) if self.parents[it][1:])
        for target, *waiting in (*merges, (next(iter(line)), self._head)):
            while waiting:
                if (commit := waiting.pop()) not in line and commit not in targets:
                    targets[commit] = target
                    waiting += self.parents[commit]
        return targets

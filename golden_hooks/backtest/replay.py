"""Present past commits to the judge as if they had all had today's config."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.errors import ConfigError, MissingHistoryError
from golden_hooks.common.globs import PathList
from golden_hooks.config import GuardSettings, disk_config, snapshot_config
from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.git.history import Commit
from golden_hooks.git.rawdiff import PathChanges
from golden_hooks.git.repository import UNSHALLOW, Repository
from golden_hooks.git.scratch import empty_index
from golden_hooks.git.snapshot import Entry, Snapshot
from golden_hooks.git.trees import SuccessiveTrees
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.model import PLAIN_MODE
from golden_hooks.guard.scope import Guard, guarded_files, is_foreign
from golden_hooks.guard.sources import Checkout
from golden_hooks.guard.values import ValueStore
from golden_hooks.options import Options
from golden_hooks.setup.discovery.gaps import guarded_among
from golden_hooks.setup.plan import SetupPlan

_PAGE = 200
"""How many commits' changes are in memory at once."""
_PRELOADED_PATHS = 100


class Guarded(NamedTuple):
    """What the commits are held to."""

    settings: GuardSettings
    is_suggested: bool
    """Whether the repository has no `[guard]`, so that these are the settings of `init`."""
    extra: tuple[str, ...]
    """The globs of `--guard`."""
    files: int
    """How many of HEAD's files are guarded as a whole."""


class Replay:
    def __init__(self, repo: Repository, options: Options) -> None:
        self.head = repo.head or repo.commit("HEAD")
        self._is_suggested = not disk_config(repo).guard.by_default
        text = _config_text(repo, suggested=self._is_suggested)
        # The judge reads a config from git, so this one is stored in a scratch folder of objects.
        self.repo = empty_index(repo)
        stored = self.repo.run("hash-object", "-w", "--stdin", stdin=text.encode())
        self._config = {layout.CONFIG: Entry(PLAIN_MODE, stored.decode().strip())}
        self._now = self._with_config(Snapshot.prefetched(self.repo, self.head))
        self._store = ValueStore(self._now)
        self._guarded_files = guarded_files(snapshot_config(self._now).guard)
        self.options = options
        # The user's globs must match at HEAD. Earlier commits may well lack their files.
        own = self._now.altered(self.head, {layout.CONFIG: None} if self._is_suggested else {})
        Guard(Change("range", self.head, own, {}), options.guard).require_matches()

    def guarded(self) -> Guarded:
        guard = Guard(Change("range", self.head, self._now, {}), self.options.guard)
        settings, paths = guard.config.guard, PathList(filter(is_foreign, self._now.paths()))
        files = guarded_among(paths, settings)
        files |= guarded_among(paths, GuardSettings(paths=guard.extra))
        return Guarded(settings, self._is_suggested, guard.extra, len(files))

    def last_commits(self, count: int) -> list[Commit]:
        """HEAD's first-parent history, newest first. A merge stands for its whole branch."""
        return history.log(self.repo, "--first-parent", f"--max-count={count}", self.head, "--")

    def is_cut_off(self, commit: Commit) -> bool:
        """Whether this shallow clone lacks the commit's parent."""
        return not commit.parents and bool(history.recorded_parents(self.repo, commit.oid))

    def judge_of(self, ref: str) -> Judge:
        commits = history.log(self.repo, "--no-walk", self.repo.commit(ref), "--")
        if self.is_cut_off(commits[0]):
            raise MissingHistoryError(f"this shallow clone lacks the parent of {ref}", UNSHALLOW)
        return next(self.judges(commits))

    def judges(self, commits: Sequence[Commit]) -> Iterator[Judge]:
        """A judge for each commit. Each commit must be the first parent of the next."""
        if not commits:
            return
        trees = SuccessiveTrees(self.repo, commits[0].oid)
        for start in range(0, len(commits), _PAGE):
            page = history.with_changes(self.repo, commits[start : start + _PAGE])
            wanted = {commit.oid: self._files_to_preload(paths) for commit, paths in page}
            for oid, (commit, paths) in zip(self._store.preloading(wanted), page, strict=True):
                yield self._judge(commit, trees.advance(oid, paths), paths)

    def _files_to_preload(self, paths: PathChanges) -> list[Entry | None]:
        """The files that a commit's judge will read. That of a large commit streams its own."""
        if len(paths) > _PRELOADED_PATHS:
            return []
        table = self._guarded_files
        reached = (path for path in paths if table.covers_inline(path) or table.covers(path))
        return [entry for path in reached for entry in paths[path]]

    def _judge(self, commit: Commit, after: Snapshot, paths: PathChanges) -> Judge:
        """The judge of the pull request that would have landed as this commit."""
        paths = {path: sides for path, sides in paths.items() if path != layout.CONFIG}
        change = Change("range", commit.parent, self._with_config(after), paths)
        checkout = Checkout(
            base=lambda: None,
            main_lines=lambda: commit.parents[:1],
            lower_branch=lambda: None,
            is_resolving=lambda: False,
        )
        guard = Guard(change, self.options.guard)
        return Judge(
            change, guard, self.options, store=self._store, checkout=checkout, commit=commit
        )

    def _with_config(self, snapshot: Snapshot) -> Snapshot:
        return snapshot.altered(snapshot.commit, self._config)


def _config_text(repo: Repository, *, suggested: bool) -> str:
    """The work tree's config, as it is or as `init --suggested` would leave it."""
    plan = SetupPlan(repo)  # It is never applied.
    if suggested:
        # Imported late, because it loads tomlkit.
        from golden_hooks.setup.guard_config import plan_config

        if not plan_config(plan, suggested=True, advises=False).guard.by_default:
            raise ConfigError(f"{layout.CONFIG} has no [guard]", "add that line at its end")
    return plan.read(layout.CONFIG) or ""

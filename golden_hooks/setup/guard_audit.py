"""What `doctor` says about the reach of the guard."""

from __future__ import annotations

from collections.abc import Iterator

from golden_hooks import layout
from golden_hooks.config import Config
from golden_hooks.config.guard import GuardSettings
from golden_hooks.environment import program
from golden_hooks.findings import Finding
from golden_hooks.git import workspace
from golden_hooks.git.change import work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.git.worktree import ignoring_rules
from golden_hooks.markers.guard import GuardedFiles, is_foreign, unmatched
from golden_hooks.markers.verify import stray_config
from golden_hooks.setup.guarding import missing_presets, project_files
from golden_hooks.text import counted

_FUTURE_FILES = (
    f"{layout.UPDATES}/2030-01-01-reason-00000000.json",
    f"{layout.GOLDEN}/new/{layout.OUTPUT}",
    f"{layout.GOLDEN}/new/{layout.META}",
)


class GuardAudit:
    def __init__(self, repo: Repository, config: Config) -> None:
        self._repo = repo
        self._settings = config.guard
        self._reach = GuardedFiles(config.guard)
        self._files = work_tree_change(repo).after
        self._init = f"Run: {program()} init"
        self.guarded = [path for path, _ in self._files.starting_with() if self._is_guarded(path)]

    def counts(self) -> tuple[str, ...]:
        """The closing notes: what is guarded, and what is not."""
        return (f"{counted(len(self.guarded), 'file')} guarded",)

    def globs(self) -> Iterator[Finding]:
        for label in unmatched(self._settings, [self._files]):
            message = f"{label} matches no file"
            yield Finding.of(
                "guard-unmatched", layout.CONFIG, message, hint="Correct it.", special=True
            )
        for name in missing_presets(self._settings, project_files(self._repo)):
            message = f"snapshots in the layout of '{name}' are not guarded"
            yield Finding.of("guard-incomplete", layout.CONFIG, message, hint=self._init)
        yield from self._unguarded_targets()
        yield from (stray_config(path) for path, _ in self._files.containing(f"/{layout.CONFIG}"))
        staged = Snapshot.of_index(self._repo).entry(layout.CONFIG)
        if self._settings != GuardSettings() and staged != self._files.entry(layout.CONFIG):
            message = "these settings are off until the file is staged: hooks read it from git"
            hint = f"Run: git add {layout.CONFIG}"
            yield Finding.of("guard-incomplete", layout.CONFIG, message, hint=hint)
        if not self.guarded:
            hint = f"Freeze a baseline, or name your snapshots in {layout.CONFIG}."
            yield Finding.of("guard-incomplete", "", "nothing is guarded yet", hint=hint)

    def ignore_rules(self) -> Iterator[Finding]:
        on_disk = [path for path in workspace.ignored_paths(self._repo) if self._is_hidden(path)]
        rules = ignoring_rules(self._repo, [*on_disk, *self.guarded, *_FUTURE_FILES])
        for rule, path in {rule: path for path, rule in reversed(rules.items())}.items():
            message = f"the ignore rule '{rule.pattern}' keeps files such as {path} out of commits"
            hint = "Narrow it, or add an exception with `!`."
            yield Finding.of("baseline-ignored", rule.source, message, line=rule.line, hint=hint)

    def _unguarded_targets(self) -> Iterator[Finding]:
        """Warn about links to unguarded files: guarding a link does not guard its target."""
        for path in self.guarded:
            if (target := self._files.link_target(path)) is None:
                continue
            inside = [name for name, _ in self._files.starting_with(f"{target}/")]
            if not all(map(self._is_guarded, inside or [target])):
                message = f"it is a link to {target}, which is not guarded"
                hint = f"Add the target to `paths` in {layout.CONFIG}."
                yield Finding.of("guard-incomplete", path, message, hint=hint)

    def _is_guarded(self, path: str) -> bool:
        if is_foreign(path):
            return self._reach.covers(path)
        return bool(layout.baseline_file(path)) or layout.is_journal(path)

    def _is_hidden(self, path: str) -> bool:
        """Whether an ignored file or folder is, or holds, something that should be committed."""
        if layout.in_ledger(path) or path.endswith((".tmp", ".DS_Store")):
            return False
        inner = (f"{path}x/x", f"{path}x") if path.endswith("/") else (path,)
        return any(map(self._is_guarded, inner))

"""Check that the guard is on: hooks, globs, fixers, ignore rules and CI."""

from __future__ import annotations

import os
from collections.abc import Iterator

from golden_hooks import layout
from golden_hooks.config import Config, disk_config
from golden_hooks.config.guard import GuardSettings
from golden_hooks.environment import program
from golden_hooks.errors import ConfigError
from golden_hooks.findings import Finding, Report, combined
from golden_hooks.git import workspace
from golden_hooks.git.change import work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.git.worktree import ignoring_rules
from golden_hooks.markers.guard import GuardedFiles, is_foreign, unmatched
from golden_hooks.markers.verify import stray_config
from golden_hooks.runners.installed import runs_us
from golden_hooks.runners.precommit import PRE_COMMIT_CONFIG
from golden_hooks.runners.stages import STAGES
from golden_hooks.setup.forges import github
from golden_hooks.setup.hooks import wanted_hooks
from golden_hooks.setup.init import missing_presets, project_files
from golden_hooks.setup.runners.precommit import EditableConfig
from golden_hooks.setup.source import PLACEHOLDER
from golden_hooks.text import counted

_FUTURE_FILES = (
    f"{layout.UPDATES}/2030-01-01-reason-00000000.json",
    f"{layout.GOLDEN}/new/{layout.OUTPUT}",
    f"{layout.GOLDEN}/new/{layout.META}",
)


def diagnose(repo: Repository) -> Report:
    try:
        config = disk_config(repo)
    except ConfigError as error:
        return Report(
            (Finding.of("config-fault", layout.CONFIG, error.cause, hint=error.fix, special=True),)
        )
    doctor = _Doctor(repo, config)
    checks = {
        "the hooks are installed": doctor.hooks,
        "every preset and glob matches": doctor.globs,
        "no white-space fixer reaches a guarded file": doctor.fixers,
        "no ignore rule hides a baseline or a marker": doctor.ignore_rules,
        "CI runs golden-hooks": doctor.ci,
    }
    reports = [Report(notes=(f"{counted(len(doctor.guarded), 'file')} guarded",))]
    for success, check in checks.items():
        findings = tuple(check())
        reports.append(Report(findings, notes=() if findings else (success,)))
    return combined(reports)._replace(checked={"checks": len(checks)})


class _Doctor:
    def __init__(self, repo: Repository, config: Config) -> None:
        self._repo = repo
        self._settings = config.guard
        self._reach = GuardedFiles(config.guard)
        self._files = work_tree_change(repo).after
        self._runner = EditableConfig(repo.read_text(PRE_COMMIT_CONFIG))
        self._init = f"Run: {program()} init"
        self.guarded = [path for path, _ in self._files.starting_with() if self._is_guarded(path)]

    def hooks(self) -> Iterator[Finding]:
        for stage in map(STAGES.__getitem__, wanted_hooks(self._runner, self._settings.trailers)):
            if not runs_us(self._repo, stage):
                message = f"no {stage} hook of this clone runs golden-hooks and stops if it refuses"
                yield Finding.of("hook-missing", "", message, hint=self._init)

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

    def fixers(self) -> Iterator[Finding]:
        # meta.json is already as a fixer would leave it.
        exposed = [path for path in self.guarded if os.path.basename(path) != layout.META]
        for hook_id, path in self._runner.fixed_paths(exposed):
            hint = f"Add the guarded files to the `exclude` of {hook_id}."
            message = f"the fixer {hook_id} would rewrite guarded files, such as {path}"
            yield Finding.of("fixer-reaches-baseline", PRE_COMMIT_CONFIG, message, hint=hint)

    def ignore_rules(self) -> Iterator[Finding]:
        on_disk = [path for path in workspace.ignored_paths(self._repo) if self._is_hidden(path)]
        rules = ignoring_rules(self._repo, [*on_disk, *self.guarded, *_FUTURE_FILES])
        for rule, path in {rule: path for path, rule in reversed(rules.items())}.items():
            message = f"the ignore rule '{rule.pattern}' keeps files such as {path} out of commits"
            hint = "Narrow it, or add an exception with `!`."
            yield Finding.of("baseline-ignored", rule.source, message, line=rule.line, hint=hint)

    def ci(self) -> Iterator[Finding]:
        job = github.find_ci_job(self._repo)
        if job is None:
            message = "no CI job runs golden-hooks, and git skips hooks on rebase and --no-verify"
            yield Finding.of("ci-missing", "", message, hint=self._init)
        elif PLACEHOLDER in job[1]:
            message = f"the workflow still names the placeholder {PLACEHOLDER}"
            yield Finding.of("ci-missing", job[0], message, hint="Name the Action's owner.")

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

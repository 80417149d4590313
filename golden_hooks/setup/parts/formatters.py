"""Keep formatters from rewriting guarded files and ledgers."""

from __future__ import annotations

from golden_hooks.common import layout
from golden_hooks.common.globs import PathList, regex_of
from golden_hooks.config import Config
from golden_hooks.findings import Finding, Report
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import addable_paths
from golden_hooks.guard.scope import is_foreign
from golden_hooks.setup.discovery.gaps import guarded_among
from golden_hooks.setup.guard_config import guarded_globs
from golden_hooks.setup.parts import check_report
from golden_hooks.setup.plan import InitRequest, SetupPlan
from golden_hooks.setup.tools import lefthook, lint_staged, precommit, prettier
from golden_hooks.setup.tools.formatters import FormatterConflict, FormatterTargets

_SETTINGS = (
    "package.json",
    ".prettierignore",
    ".prettierrc*",
    "prettier.config.*",
    ".oxfmtrc*",
    ".lintstagedrc*",
    "lint-staged.config.*",
)
_FUTURE_FILES = (
    f"{layout.GOLDEN}/new/{layout.OUTPUT}",
    f"{layout.LEDGER}/checkpoint.json",
)


def install(plan: SetupPlan, request: InitRequest, config: Config) -> None:
    targets = _targets(plan.repo, config)
    # Also exclude the files of future baselines and ledgers, so that `init` need not run again.
    ahead = targets._replace(files=PathList([*targets.files.paths, *_FUTURE_FILES]))
    prettier.add_exclusions(plan, ahead)
    precommit.add_exclusions(plan, ahead)
    lefthook.add_exclusions(plan, targets)
    for found in _conflicts(plan, targets):
        plan.advice.append(f"{found.file}: {found.message}. {found.hint}")


def examine(repo: Repository, config: Config) -> Report:
    findings = (
        Finding.of("fixer-reaches-baseline", found.file, found.message, hint=found.hint)
        for found in _conflicts(SetupPlan(repo), _targets(repo, config))
    )
    return check_report(findings, "no known formatter reaches a guarded file")


def remove(plan: SetupPlan) -> None:
    prettier.remove_exclusions(plan)
    precommit.remove_exclusions(plan)
    # Lefthook's exclusions are marked like our job, so removing the hooks removes them too.


def _conflicts(plan: SetupPlan, targets: FormatterTargets) -> list[FormatterConflict]:
    """The formatters that would still rewrite guarded files after the plan is applied."""
    places = (prettier, precommit, lefthook, lint_staged)
    return [found for place in places for found in place.conflicts(plan, targets)]


def _targets(repo: Repository, config: Config) -> FormatterTargets:
    files = PathList(addable_paths(repo))
    guarded = guarded_among(PathList(filter(is_foreign, files.paths)), config.guard)
    # Markers and meta.json are compared as parsed JSON, so formatting them is harmless.
    own = files.matching(
        f"{layout.LEDGER}/",
        *(f"**/{layout.GOLDEN}/**/{name}" for name in (layout.OUTPUT, layout.WRITTEN)),
    )
    settings_files = sorted(files.matching(*_SETTINGS, "!node_modules/") - guarded)
    globs = guarded_globs(config.guard, PathList(guarded))
    # A `!` line could re-include files that the user's own lines exclude.
    lines = [glob for glob in globs if not glob.startswith("!")]
    return FormatterTargets(PathList(guarded | own), lines, regex_of(globs), settings_files)

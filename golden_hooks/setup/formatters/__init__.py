"""Keep formatters off guarded files and ledgers: one module for each place that runs them."""

from __future__ import annotations

from golden_hooks.common import layout
from golden_hooks.common.globs import PathList
from golden_hooks.config import Config
from golden_hooks.findings import Finding, Report
from golden_hooks.git.repository import Repository
from golden_hooks.setup.formatters import lefthook, lint_staged, precommit, prettier
from golden_hooks.setup.formatters.known import FormatterConflict
from golden_hooks.setup.formatters.targets import FormatterTargets
from golden_hooks.setup.outcome import outcome
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.request import InitRequest

_FUTURE_FILES = (
    f"{layout.GOLDEN}/new/{layout.OUTPUT}",
    f"{layout.LEDGER}/checkpoint.json",
)


def install(plan: SetupPlan, request: InitRequest, config: Config) -> None:
    targets = FormatterTargets.of(plan.repo, config)
    # What the first baseline or ledger will bring is excluded now, while it costs one line.
    ahead = targets._replace(files=PathList([*targets.files.paths, *_FUTURE_FILES]))
    prettier.add_exclusions(plan, ahead)
    precommit.add_exclusions(plan, ahead)
    lefthook.add_exclusions(plan, targets)
    for found in _conflicts(plan, targets):
        plan.advice.append(f"{found.file}: {found.message}. {found.hint}")


def examine(repo: Repository, config: Config) -> Report:
    findings = (
        Finding.of("fixer-reaches-baseline", found.file, found.message, hint=found.hint)
        for found in _conflicts(SetupPlan(repo), FormatterTargets.of(repo, config))
    )
    return outcome(findings, "no known formatter reaches a guarded file")


def remove(plan: SetupPlan) -> None:
    prettier.remove_exclusions(plan)
    precommit.remove_exclusions(plan)
    # What lefthook's config gained is marked like our job, and goes with it.


def _conflicts(plan: SetupPlan, targets: FormatterTargets) -> list[FormatterConflict]:
    """Who would rewrite guarded files once the plan is applied."""
    places = (prettier, precommit, lefthook, lint_staged)
    return [found for place in places for found in place.conflicts(plan, targets)]

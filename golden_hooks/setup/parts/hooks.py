"""The git hooks: add golden-hooks to the team's hook runner, and activate it in this clone."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import Protocol

from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.config import Config
from golden_hooks.findings import Finding, Report
from golden_hooks.git.hooks import default_hook_script, hook_script
from golden_hooks.git.repository import Repository
from golden_hooks.setup.parts import check_report
from golden_hooks.setup.plan import InitRequest, SetupPlan, run_init
from golden_hooks.setup.source import Origin
from golden_hooks.setup.tools import (
    hooks_path,
    husky,
    husky_4,
    jujutsu,
    lefthook,
    linked,
    lookup,
    precommit,
    scripts,
    simple_git_hooks,
)
from golden_hooks.setup.tools.installed import runs_us
from golden_hooks.setup.tools.precommit import PRE_COMMIT_CONFIG, PreCommitConfig
from golden_hooks.setup.tools.scripts import STAGES, calls_us, husky_script


class HookRunner(Protocol):
    """The members of a hook runner's module in `tools`."""

    NAME: str

    def find(self, repo: Repository) -> str | None:
        """The runner's config file or folder of scripts; None if the repository has none."""

    def is_active(self, repo: Repository, stage: str) -> bool:
        """Whether git starts the runner in this clone."""

    def lists_us(self, repo: Repository, place: str, stage: str) -> bool:
        """Whether the runner's config calls golden-hooks. `place` is what `find` returned."""

    def add(
        self, plan: SetupPlan, place: str, stages: Sequence[str], source: Origin | None
    ) -> None:
        """Plan to add the calls. If that is not safe, advise the user what to add."""

    def activation(self, repo: Repository, stage: str) -> list[str] | None:
        """The command that installs the runner's git hook; None if it cannot be run now."""

    def remove(self, plan: SetupPlan) -> None:
        """Plan to remove what `add` added."""


RUNNERS: tuple[HookRunner, ...] = (
    husky,
    husky_4,
    lefthook,
    simple_git_hooks,
    precommit,
    hooks_path,
)
"""In order of preference. The first four overwrite other git hooks on `npm install`."""
_OVERWRITING = RUNNERS[:4]


def team_runner(repo: Repository) -> tuple[HookRunner, str] | None:
    """The repository's hook runner and its config's path. One that is active here is preferred."""
    found = [(runner, place) for runner in RUNNERS if (place := runner.find(repo))]
    if husky.prepared_folder(repo):
        return found[0]  # The next `npm install` hands the hooks to Husky.
    active = (pair for pair in found if pair[0].is_active(repo, "pre-commit"))
    return next(active, found[0] if found else None)


def runner_files(place: str) -> list[str]:
    """The files that may hold our calls, if `place` is a runner's config or folder of scripts."""
    return [place, *(f"{place}/{stage}" for stage in STAGES.values())]


def install(plan: SetupPlan, request: InitRequest, config: Config) -> None:
    repo = plan.repo
    plan.advice += (f"{found.message}. {found.hint}" for found in jujutsu.warnings(repo, config))
    team = team_runner(repo)
    has_no_hook = team is None and not runs_us(repo, "pre-commit")
    if request.pre_commit or (request.source_given and has_no_hook):
        team = precommit, precommit.find(repo) or PRE_COMMIT_CONFIG
    stages = _wanted_stages(repo, config)
    if team is None:
        for stage in stages:
            _plan_clone_hook(plan, stage, request.source)
        return
    runner, place = team
    if missing := [stage for stage in stages if not runner.lists_us(repo, place, stage)]:
        runner.add(plan, place, missing, request.source)
    else:
        plan.kept.append(place)
    _plan_lookup(plan, place)
    for stage in stages:
        _plan_activation(plan, runner, stage, request.source)


def examine(repo: Repository, config: Config) -> Report:
    team = team_runner(repo)
    through = f", and are listed in {team[1]}" if team else ""
    faults = [*_faults(repo, config, team)] or _short_path_faults(repo, team)
    return check_report(
        [*faults, *jujutsu.warnings(repo, config)], f"the hooks are installed{through}"
    )


def remove(plan: SetupPlan) -> None:
    repo = plan.repo
    for runner in RUNNERS:
        runner.remove(plan)
    lookup.remove_launcher(plan)
    files = [
        find(repo, stage)
        for stage in STAGES.values()
        for find in (hook_script, default_hook_script)
    ]
    # pre-commit and lefthook rename an existing hook when they install theirs.
    for script in (script + suffix for script in files for suffix in ("", ".legacy", ".old")):
        scripts.remove_from_script(plan, script)
    team = team_runner(repo)
    places = runner_files(team[1]) if team else []
    for path in dict.fromkeys(map(repo.absolute, [*files, *places])):
        if plan.may_write(path) and _still_calls_us(plan, path):
            plan.advice.append(
                f"{repo.relative(path)} has a call that init did not add. Edit it yourself."
            )


def _still_calls_us(plan: SetupPlan, path: str) -> bool:
    text = _text_of(plan, path)
    return "id: golden-" in text or any(calls_us(text, stage) for stage in STAGES.values())


def _text_of(plan: SetupPlan, path: str) -> str:
    with contextlib.suppress(GoldenHooksError, NotADirectoryError):  # A folder or a compiled hook.
        return plan.read(path) or ""
    return ""


def _plan_lookup(plan: SetupPlan, place: str) -> None:
    """Make the team's calls find this installation, whatever the PATH of the git client."""
    if linked.is_generated(plan.repo, place):
        lookup.add_launcher(plan)
    for file in runner_files(place):
        text = _text_of(plan, file)
        if lookup.asks_only_path(text):
            plan.write(file, lookup.widened(text), "looks for golden-hooks beyond PATH")
        if lookup.is_used_by(text):
            lookup.add_launcher(plan)


def _short_path_faults(repo: Repository, team: tuple[HookRunner, str] | None) -> list[Finding]:
    """Warn if the team's call finds golden-hooks only because this terminal has it on PATH."""
    if team is None or not team[0].is_active(repo, "pre-commit"):
        return []
    text = "".join(_text_of(SetupPlan(repo), file) for file in runner_files(team[1]))
    is_found = lookup.is_found_without_path(repo) and not lookup.asks_only_path(text)
    if is_found or not lookup.is_used_by(text):
        return []
    message = "a git client that lacks golden-hooks on its PATH would skip the hook"
    return [Finding.of("hook-bypassed", team[1], message, hint=run_init())]


def _wanted_stages(repo: Repository, config: Config) -> list[str]:
    """Always pre-commit; commit-msg with trailers on; pre-push if pre-commit's config has it."""
    place = precommit.find(repo) or PRE_COMMIT_CONFIG
    listed = PreCommitConfig(linked.current_text(repo, place), place, strict=False)
    optional = {
        "commit-msg": config.guard.trailers,
        "pre-push": "pre-push" in listed.our_stages,
    }
    return [stage for stage in STAGES.values() if optional.get(stage, True)]


def _plan_activation(
    plan: SetupPlan, runner: HookRunner, stage: str, source: Origin | None
) -> None:
    repo = plan.repo
    # pre-commit and lefthook refuse to install beside core.hooksPath.
    command = None if repo.settings("core.hooksPath") else runner.activation(repo, stage)
    if runner.is_active(repo, stage):
        return
    if runner is husky_4 and not os.path.exists(hook_script(repo, stage)):
        # It would not replace a script of ours, and the team's own commands would never run.
        plan.advice.append("Husky's hooks are not installed in this clone. Run: npm install")
    elif command is None:
        # Until the runner is installed, a hook script in this clone runs golden-hooks.
        _plan_clone_hook(plan, stage, source)
    elif command not in plan.commands:
        plan.commands.append(command)


def _plan_clone_hook(plan: SetupPlan, stage: str, source: Origin | None) -> None:
    """Call golden-hooks directly from this clone's hook script."""
    script = hook_script(plan.repo, stage)
    if runs_us(plan.repo, stage):
        plan.kept.append(f"the {stage} hook")
    elif husky_script(script):
        plan.advice.append(f"Git looks for the {stage} hook among Husky's. Run: npm install")
    else:
        scripts.add_to_script(plan, script, stage, source)


def _faults(
    repo: Repository, config: Config, team: tuple[HookRunner, str] | None
) -> Iterator[Finding]:
    for stage in _wanted_stages(repo, config):
        listed = team is not None and team[0].lists_us(repo, team[1], stage)
        if not runs_us(repo, stage):
            message = f"no {stage} hook of this clone runs golden-hooks and stops if it refuses"
            hint = run_init()
            if team and listed and team[0].is_active(repo, stage):
                hint = (
                    f"{team[0].NAME} lists it, but skips it here. See that it is installed, and "
                    f"that no variable or local setting turns the hook off. {hint}"
                )
            elif team and team[0] is husky_4 and listed:
                hint = "Run: npm install"
            yield Finding.of("hook-missing", "", message, hint=hint)
        elif team and not listed and team[0] in _OVERWRITING:
            message = (
                f"it does not list golden-hooks for {stage}, and {team[0].NAME} will replace the "
                "hook that runs it now"
            )
            yield Finding.of("hook-missing", team[1], message, hint=run_init())

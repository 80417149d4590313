"""What `init`, `doctor` and `uninstall` do. Each goes through the same list of parts."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Protocol

from golden_hooks.common import layout
from golden_hooks.common.errors import ConfigError
from golden_hooks.config import Config, disk_config
from golden_hooks.findings import Finding, Report, combined
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import converted_paths, left_behind, untracked_paths
from golden_hooks.setup.discovery.gaps import project_files
from golden_hooks.setup.guard_audit import GuardAudit
from golden_hooks.setup.guard_config import plan_config
from golden_hooks.setup.parts import agents, check_report, ci, comments, formatters, hooks, owners
from golden_hooks.setup.parts.ci import gate_file
from golden_hooks.setup.parts.hooks import runner_files, team_runner
from golden_hooks.setup.plan import InitRequest, SetupPlan, run_init
from golden_hooks.setup.source import (
    PLACEHOLDER,
    SOURCE_OPTIONS,
    Origin,
    action_reference,
    action_url,
    in_folder,
    requirement,
)

_KEEP_BYTES = "* -text\n"


class SetupPart(Protocol):
    """The functions of a module in `parts`. None changes a file: edits are only planned."""

    def install(self, plan: SetupPlan, request: InitRequest, config: Config) -> None:
        """Plan to add what is missing. `config` already includes the planned changes."""

    def examine(self, repo: Repository, config: Config) -> Report:
        """Report findings for what is wrong, and notes for what is right."""

    def remove(self, plan: SetupPlan) -> None:
        """Plan to remove what `install` added, even if it ran in another clone."""


PARTS: tuple[SetupPart, ...] = (hooks, formatters, agents, owners, comments, ci)
"""In the order of `doctor`'s notes, which end with where the gate runs."""


def plan_init(repo: Repository, request: InitRequest) -> SetupPlan:
    plan = SetupPlan(repo)
    config = plan_config(plan, suggested=request.suggested, ask=request.ask)
    _plan_attributes(plan, [*project_files(repo), *untracked_paths(repo)])
    for part in PARTS:
        part.install(plan, request, config)
    _fill_placeholders(plan, request, config)
    _advise_on_pins(plan, request, config)
    _advise_on_ignored(plan)
    return plan


def diagnose(repo: Repository) -> Report:
    try:
        config = disk_config(repo)
    except ConfigError as error:
        cause = error.cause.removeprefix(f"{layout.CONFIG}: ")
        return Report(
            (Finding.of("config-fault", layout.CONFIG, cause, hint=error.fix, special=True),)
        )
    audit = GuardAudit(repo, config)
    checks = [
        check_report(audit.globs(), "every preset and glob matches"),
        check_report(audit.ignore_rules(), "no ignore rule hides a guarded file or a marker"),
        check_report(audit.update_flags(), "no known test script or CI job has an update flag"),
        check_report(audit.dropped_assertions(), "no test was seen to ignore its stored snapshot"),
        *(part.examine(repo, config) for part in PARTS),
    ]
    report = combined([*checks[:-1], Report(notes=audit.counts()), checks[-1]])
    return report._replace(checked={"checks": len(checks)})


def plan_uninstall(repo: Repository) -> SetupPlan:
    plan = SetupPlan(repo)
    for part in reversed(PARTS):
        part.remove(plan)
    # The config is guarded: deleting it would make this very change need a marker.
    contents = {
        layout.GOLDEN: "the config, markers and any stored output",
        layout.LEDGER: "the ledger",
        repo.relative(repo.git_path(layout.BACKUPS)): "copies of the files that restore overwrote",
    }
    for folder, content in contents.items():
        if os.path.isdir(repo.absolute(folder)):
            plan.kept.append(f"{folder}/: {content}")
    return plan


def _fill_placeholders(plan: SetupPlan, request: InitRequest, config: Config) -> None:
    """Replace the placeholder YOUR-ORG, which `init` writes when it knows no source URL.

    With `--source`, it is replaced wherever an earlier run wrote it. The user is told of any that
    remains there, or in the files that this run writes.
    """
    files = plan.team_files
    if request.source_given:
        for file in _naming_the_source(plan, config):
            files.append(plan.repo.relative(file))
            old = plan.read(file) or ""
            if (text := _filled(old, request.source)) != old:
                plan.write(file, text, "names where golden-hooks is kept")
    left = ", ".join(
        file for file in dict.fromkeys(files) if _has_placeholder(plan.read(file) or "")
    )
    if left and request.source is None:
        fix = f"{run_init()} {SOURCE_OPTIONS}"
        plan.advice.append(f"{PLACEHOLDER} in {left} stands for where you keep golden-hooks. {fix}")
    elif left:
        plan.advice.append(f"Replace {PLACEHOLDER} in {left} with the Action's owner on GitHub.")


def _advise_on_pins(plan: SetupPlan, request: InitRequest, config: Config) -> None:
    """Name the files that stay pinned to another revision than the one given with `--rev`."""
    if request.source_given and request.source:
        wanted = request.source.rev
        for file, revision in ci.other_pins(plan.repo, config, wanted):
            plan.advice.append(
                f"{file} stays pinned to {revision}, as init moves no pin. Write {wanted} there."
            )


def _advise_on_ignored(plan: SetupPlan) -> None:
    ignored = left_behind(plan.repo, plan.team_files)
    for rule in dict.fromkeys(ignored.values()):
        files = ", ".join(path for path in ignored if ignored[path] == rule)
        plan.advice.append(
            f"The rule '{rule.pattern}' at {rule.source}:{rule.line} keeps {files} out of commits, "
            "and so from teammates and CI. Narrow it, or add an exception with `!`."
        )


def _plan_attributes(plan: SetupPlan, paths: Sequence[str]) -> None:
    """Turn off git's conversion of line ends in each `.golden/`, as baselines are exact bytes."""
    homes = {"", *(file.home for file in map(layout.baseline_file, paths) if file)}
    for folder in sorted(layout.join(home, layout.GOLDEN) for home in homes):
        path = f"{folder}/.gitattributes"
        old = plan.read(path) or ""
        if any(line.split()[:1] == ["*"] and "text" in line for line in old.split("\n")):
            plan.kept.append(path)
        elif converted_paths(plan.repo, folder):
            # Turning conversion off now would make each of them look rewritten.
            plan.advice.append(
                f"Git has converted the line ends in {folder}/. To keep its bytes from now on, put "
                f"`{_KEEP_BYTES.strip()}` in {path}, delete its other files and `git restore` them."
            )
        else:
            plan.write(path, _KEEP_BYTES + old, "keeps git from converting line ends")


def _naming_the_source(plan: SetupPlan, config: Config) -> list[str]:
    """The hook and CI files that contain the placeholder."""
    repo = plan.repo
    places = [gate_file(repo, config), comments.workflow_file(repo)]
    if team := team_runner(repo):
        places += runner_files(team[1])
    files = (repo.absolute(place) for place in places if place and plan.may_write(place))
    marked = PLACEHOLDER.encode()
    return [file for file in files if os.path.isfile(file) and marked in repo.read_bytes(file)]


def _has_placeholder(text: str) -> bool:
    return any(spelling in text for spelling in _spellings(None))


def _spellings(source: Origin | None) -> list[str]:
    """Each way in which the files that `init` writes name the source."""
    actions = [action_reference(source), action_url(source)]
    inner = [in_folder(action, comments.ACTION_FOLDER) for action in actions]
    return [requirement(source), *actions, *inner]


def _filled(text: str, source: Origin | None) -> str:
    spellings = dict(zip(_spellings(None), _spellings(source), strict=True))
    pattern = "|".join(map(re.escape, spellings))
    return re.sub(rf"(?:{pattern})(?![\w@./-])", lambda found: spellings[found[0]], text)

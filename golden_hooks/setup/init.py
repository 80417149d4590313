"""Plan the edits with which `init` protects a repository."""

from __future__ import annotations

import os
from collections.abc import Sequence

import tomlkit

from golden_hooks import layout
from golden_hooks.config import Config, disk_config, parse_config
from golden_hooks.config.guard import GuardSettings
from golden_hooks.config.presets import PRESETS
from golden_hooks.environment import program
from golden_hooks.git import history
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.git.workspace import untracked_paths
from golden_hooks.git.worktree import converted_paths
from golden_hooks.globs import Globs
from golden_hooks.markers.guard import GuardedFiles, is_foreign
from golden_hooks.runners.precommit import PRE_COMMIT_CONFIG, PreCommitConfig
from golden_hooks.runners.stages import STAGES
from golden_hooks.setup import hooks
from golden_hooks.setup.forges import github
from golden_hooks.setup.plan import Plan
from golden_hooks.setup.source import PLACEHOLDER, Origin, action_reference

_NEW_CONFIG = """\
# Rewriting or deleting a guarded file needs an update marker: golden-hooks approve --help
# Baselines in .golden/ and ledgers in .rewind/ are always guarded.
[guard]
presets = []  # other tools' snapshot layouts
paths = []  # further globs, as in .gitignore
"""
_KEEP_BYTES = "* -text\n"


def plan_init(repo: Repository, source: Origin | None, *, pre_commit: bool) -> Plan:
    plan = Plan(repo)
    tracked = project_files(repo)
    config = _plan_config(plan, tracked)
    untracked = untracked_paths(repo)
    if waiting := missing_presets(config.guard, untracked):
        plan.advice.append(
            f"Snapshots in the layout of {', '.join(waiting)} are untracked, and so not guarded. "
            "Stage them and run init again."
        )
    _plan_attributes(plan, [*tracked, *untracked])
    runner = PreCommitConfig(repo.read_text(PRE_COMMIT_CONFIG))
    hook_ids = hooks.wanted_hooks(runner, config.guard.trailers)
    if pre_commit or os.path.exists(repo.absolute(PRE_COMMIT_CONFIG)):
        guarded = list(filter(GuardedFiles(config.guard).covers, tracked))
        hooks.plan_runner_entry(plan, hook_ids, source, config.guard.presets, guarded)
    else:
        for hook_id in hook_ids:
            hooks.plan_plain_hook(plan, STAGES[hook_id])
    _plan_workflow(plan, config, source)
    return plan


def project_files(repo: Repository) -> list[str]:
    """List the tracked files. A preset that matched only untracked ones would fail every commit."""
    tracked = [path for path, _ in Snapshot.of_index(repo).starting_with()]
    return tracked if repo.head else [*tracked, *untracked_paths(repo)]


def missing_presets(settings: GuardSettings, paths: Sequence[str]) -> list[str]:
    """The layouts found among the files that the user has neither guarded nor excluded."""
    reach = GuardedFiles(settings)
    undecided = [p for p in paths if is_foreign(p) and not (reach.covers(p) or reach.excludes(p))]
    return [
        name
        for name, preset in PRESETS.items()
        if name not in settings.presets
        and any(map(Globs(preset.signature or preset.snapshots).matches, undecided))
    ]


def _plan_config(plan: Plan, tracked: Sequence[str]) -> Config:
    config = disk_config(plan.repo)
    found = missing_presets(config.guard, tracked)
    old = plan.read(layout.CONFIG)
    if old is not None and not found:
        plan.kept.append(layout.CONFIG)
        return config
    document = tomlkit.parse(_NEW_CONFIG if old is None else old)
    if found:
        document.setdefault("guard", tomlkit.table()).setdefault("presets", []).extend(found)
    text = tomlkit.dumps(document)
    layouts = f"the snapshots of {', '.join(found)}" if found else ".golden/ and .rewind/"
    plan.write(layout.CONFIG, text, f"guards {layouts}")
    if plan.repo.head and Snapshot.of_commit(plan.repo, plan.repo.head).entry(layout.CONFIG):
        command = f"{program()} approve {layout.CONFIG} --reason 'Guard {', '.join(found)}'"
        plan.advice.append(f"The config is itself guarded. Declare the change:\n{command}")
    return parse_config(text.encode())


def _plan_attributes(plan: Plan, paths: Sequence[str]) -> None:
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
                f"`{_KEEP_BYTES.strip()}` in {path}, delete the baselines and `git restore` them."
            )
        else:
            plan.write(path, _KEEP_BYTES + old, "keeps git from converting line ends")


def _plan_workflow(plan: Plan, config: Config, source: Origin | None) -> None:
    job = github.find_ci_job(plan.repo)
    if job or plan.read(github.WORKFLOW) is not None:
        plan.kept.append(job[0] if job else github.WORKFLOW)
        return
    branch = history.default_branch(plan.repo, config.default_branch)
    branch = history.branch_name(branch or config.default_branch or "main")
    action = action_reference(source)
    plan.write(github.WORKFLOW, github.workflow_text(branch, action), "checks pull requests")
    if PLACEHOLDER in action:
        plan.advice.append(f"Replace {PLACEHOLDER} in {github.WORKFLOW} with the Action's owner.")

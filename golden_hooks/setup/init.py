"""Plan the edits with which `init` protects a repository."""

from __future__ import annotations

from collections.abc import Sequence

from golden_hooks.common import layout
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import converted_paths, left_behind, untracked_paths
from golden_hooks.setup.guarding import plan_config, project_files
from golden_hooks.setup.parts import PARTS
from golden_hooks.setup.placeholders import fill_placeholders
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.request import InitRequest

_KEEP_BYTES = "* -text\n"


def plan_init(repo: Repository, request: InitRequest) -> SetupPlan:
    plan = SetupPlan(repo)
    config = plan_config(plan, suggested=request.suggested, ask=request.ask)
    _plan_attributes(plan, [*project_files(repo), *untracked_paths(repo)])
    for part in PARTS:
        part.install(plan, request, config)
    fill_placeholders(plan, request, config)
    _advise_on_ignored(plan)
    return plan


def _advise_on_ignored(plan: SetupPlan) -> None:
    ignored = left_behind(plan.repo, plan.team_files)
    for rule in dict.fromkeys(ignored.values()):
        files = ", ".join(path for path in ignored if ignored[path] == rule)
        plan.advice.append(
            f"The rule '{rule.pattern}' at {rule.source}:{rule.line} keeps {files} out of commits, "
            "and so from teammates and CI. Narrow it, or add an exception with `!`."
        )


def _plan_attributes(plan: SetupPlan, paths: Sequence[str]) -> None:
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

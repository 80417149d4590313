"""Gitea, which runs GitHub's kind of workflow, and our Action in it. Forgejo builds on this."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import left_out
from golden_hooks.setup.edits.lines import CREATED
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import PLACEHOLDER, Origin, action_url
from golden_hooks.setup.tools import github, workflows
from golden_hooks.setup.tools.ci_jobs import CiJob, ci_text

NAME = "Gitea"
REQUESTS = "pull requests"
FOLDERS = (".forgejo/workflows", ".gitea/workflows", github.FOLDER)
"""Forgejo reads only the first that exists. So does Gitea, but it does not know the first."""
_NOT_FORGEJO = f"# This is for Gitea, which does not read {FOLDERS[0]}/."
# The comment is the report here: Gitea shows no annotations and no job summary.
_TEMPLATE = """\
name: golden-hooks

on:
  pull_request:
  push:
    branches: [{branches}]

permissions:
  contents: read
  pull-requests: write

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      {comment}
      - uses: {action}
        with:
          comment: true
"""


def has_files(repo: Repository) -> bool:
    """Whether it has Gitea's folder, or names an Action by URL, which GitHub refuses."""
    if has_folder(repo, ".gitea"):
        return True
    ours = filter(workflows.is_ours, workflows.files_in(repo, github.FOLDER))
    return any("- uses: http" in ci_text(repo, path) for path in ours)


def is_named(repo: Repository) -> bool:
    """Whether `init` was told that this is Gitea, although there are workflows for Forgejo."""
    ours = filter(workflows.is_ours, workflows.files_in(repo, workflow_folder(repo)))
    return any(_NOT_FORGEJO in ci_text(repo, path) for path in ours)


def has_folder(repo: Repository, name: str) -> bool:
    return os.path.isdir(repo.absolute(name)) or bool(left_out(repo, name))


def workflow_folder(repo: Repository, known: Sequence[str] = FOLDERS[1:]) -> str:
    """The one of its `known` folders that the forge reads; the first if there are no workflows.

    Adding an earlier one would turn off the team's workflows.
    """
    return next((name for name in known if workflows.files_in(repo, name)), known[0])


def jobs(repo: Repository, lines: Sequence[str]) -> Iterator[CiJob]:
    return workflows.jobs_in(repo, workflow_folder(repo), lines)


def add(plan: SetupPlan, lines: Sequence[str], source: Origin | None) -> None:
    add_in(plan, workflow_folder(plan.repo), lines, source)


def add_in(plan: SetupPlan, folder: str, lines: Sequence[str], source: Origin | None) -> None:
    is_beside_forgejo = folder != FOLDERS[0] and workflows.files_in(plan.repo, FOLDERS[0])
    template = f"{_NOT_FORGEJO}\n{_TEMPLATE}" if is_beside_forgejo else _TEMPLATE
    workflows.add_check(plan, folder, template, lines, action_url(source))


def convert(plan: SetupPlan, job: CiJob, lines: Sequence[str], source: Origin | None) -> None:
    """Replace the workflow that was written for GitHub. On Gitea, that one shows no report."""
    is_named = PLACEHOLDER not in job.installs
    action = f"https://github.com/{job.installs}" if is_named else action_url(source)
    text = CREATED + workflows.check_text(_TEMPLATE, lines, action)
    plan.write(job.path, text, "checks pull requests, and reports in a comment")


def remove(plan: SetupPlan) -> None:
    for folder in FOLDERS:
        workflows.remove_check(plan, folder)

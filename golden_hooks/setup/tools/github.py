"""GitHub Actions: the workflow that runs our Action."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from golden_hooks.git.repository import Repository
from golden_hooks.setup.edits.lines import CREATED
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin, action_reference
from golden_hooks.setup.tools import workflows
from golden_hooks.setup.tools.ci_jobs import CiJob

NAME = "GitHub"
REQUESTS = "pull requests"
FOLDER = ".github/workflows"
_TEMPLATE = """\
name: golden-hooks

on:
  pull_request:
  merge_group:
  push:
    branches: [{branches}]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      {comment}
      - uses: {action}
        with:
          html: true
"""


def has_files(repo: Repository) -> bool:
    return any(not workflows.is_ours(path) for path in workflows.files_in(repo, FOLDER))


def jobs(repo: Repository, lines: Sequence[str]) -> Iterator[CiJob]:
    return workflows.jobs_in(repo, FOLDER, lines)


def add(plan: SetupPlan, lines: Sequence[str], source: Origin | None) -> None:
    workflows.add_check(plan, FOLDER, _TEMPLATE, lines, action_reference(source))


def is_as_written(plan: SetupPlan, job: CiJob, lines: Sequence[str]) -> bool:
    """Whether the job's file is just what `add` wrote."""
    return plan.read(job.path) == CREATED + workflows.check_text(_TEMPLATE, lines, job.installs)


def remove(plan: SetupPlan) -> None:
    workflows.remove_check(plan, FOLDER)

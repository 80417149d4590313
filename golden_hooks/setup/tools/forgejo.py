"""Forgejo, a fork of Gitea. It is set up as Gitea is, but has a folder of its own for workflows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from golden_hooks.git.repository import Repository
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin
from golden_hooks.setup.tools import gitea, workflows
from golden_hooks.setup.tools.ci_jobs import CiJob

NAME = "Forgejo"
REQUESTS = gitea.REQUESTS
HOSTS = ("forgejo", "codeberg")
remove = gitea.remove


def has_files(repo: Repository) -> bool:
    return gitea.has_folder(repo, ".forgejo") and not gitea.is_named(repo)


def workflow_folder(repo: Repository) -> str:
    return gitea.workflow_folder(repo, gitea.FOLDERS)


def jobs(repo: Repository, lines: Sequence[str]) -> Iterator[CiJob]:
    return workflows.jobs_in(repo, workflow_folder(repo), lines)


def add(plan: SetupPlan, lines: Sequence[str], source: Origin | None) -> None:
    gitea.add_in(plan, workflow_folder(plan.repo), lines, source)

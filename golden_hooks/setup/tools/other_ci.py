"""Any other CI system. Its files are searched as text, and `init` only prints the command."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator, Sequence

from golden_hooks.common.text import shell_word
from golden_hooks.git.repository import Repository
from golden_hooks.setup.plan import SetupPlan
from golden_hooks.setup.source import Origin, requirement
from golden_hooks.setup.tools.ci_jobs import (
    NOT_CHECKED,
    CiJob,
    ci_text,
    fails_on_refusal,
    judges_range,
)

NAME = "your CI"
REQUESTS = "pull requests"
HOSTS = ("bitbucket", "azure", "visualstudio", "sr.ht", "gerrit")
_FILES = (
    ".buildkite/*.y*ml",
    ".circleci/config.yml",
    ".drone.yml",
    ".travis.yml",
    ".woodpecker.y*ml",
    ".woodpecker/*.y*ml",
    "Jenkinsfile",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
)


def has_files(repo: Repository) -> bool:
    return bool(_files(repo))


def jobs(repo: Repository, lines: Sequence[str]) -> Iterator[CiJob]:
    for path in _files(repo):
        if judges_range(text := ci_text(repo, path)):
            yield CiJob(path, text, fails_on_refusal(text), *NOT_CHECKED)


def add(plan: SetupPlan, lines: Sequence[str], source: Origin | None) -> None:
    plan.advice.append(
        f"No CI job was written. In a full clone, after `pip install {requirement(source)}`, "
        "make your CI run this, with the branch that the change is for:\n"
        f"golden-hooks verify --all --base {shell_word(f'origin/{lines[0]}')}"
    )


def remove(plan: SetupPlan) -> None:
    """`add` writes nothing."""


def _files(repo: Repository) -> list[str]:
    found = (path for pattern in _FILES for path in glob.glob(pattern, root_dir=repo.top))
    return sorted(path.replace(os.sep, "/") for path in found)

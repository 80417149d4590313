"""The GitHub workflow that runs the Action."""

from __future__ import annotations

import glob
import json
import re

from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import left_out, read_left_out
from golden_hooks.text import file_text

WORKFLOW = ".github/workflows/golden-hooks.yml"
_TEMPLATE = """\
name: golden-hooks

on:
  pull_request:
  merge_group:
  push:
    branches: [{branch}]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      # Install here whatever your baselines' commands need.
      - uses: {action}
"""
_OTHER_CI = (".gitlab-ci.yml", ".circleci/config.yml", "azure-pipelines.yml", "Jenkinsfile")
_CALL = r"(?m)^[^#\n]*(?:uses:\s*\S*golden-hooks|golden-hooks verify)"


def workflow_text(branch: str, action: str) -> str:
    return _TEMPLATE.format(branch=json.dumps(branch), action=action)


def find_ci_job(repo: Repository) -> tuple[str, str] | None:
    """The path and text of a CI file that runs golden-hooks."""
    workflows = glob.glob(".github/workflows/*.y*ml", root_dir=repo.top)
    for path in (*sorted(workflows), *_OTHER_CI, *left_out(repo, ".github/workflows")):
        text = repo.read_text(path) or file_text(read_left_out(repo, path) or b"", "replace")
        if re.search(_CALL, text):
            return path.replace("\\", "/"), text
    return None

"""What the forges' modules share: how to recognise and describe a CI job of golden-hooks."""

from __future__ import annotations

import re
from typing import NamedTuple

from golden_hooks.common.text import file_text
from golden_hooks.git.repository import Repository
from golden_hooks.git.worktree import read_left_out
from golden_hooks.setup.tools import scripts

NOT_CHECKED = (True, None)
"""The `requests` and `pushes` of a job whose triggers cannot be read."""


class CiJob(NamedTuple):
    """A job that runs golden-hooks."""

    path: str
    installs: str
    """The job's text that says where golden-hooks is installed from."""
    blocks: bool
    """Whether a refusal fails the pipeline."""
    requests: bool
    """Whether it runs on pull or merge requests to every main line."""
    pushes: tuple[str, ...] | None
    """The main lines whose pushes it runs on; None if its triggers were not checked."""


def ci_text(repo: Repository, path: str) -> str:
    """A CI file's text, even if a sparse checkout leaves it out."""
    return repo.read_text(path) or file_text(read_left_out(repo, path) or b"", "replace")


def sample_branch(line: str) -> str:
    """A branch name that matches a main line's glob: `release/1` for `release/*`."""
    return re.sub(r"\*+|\?", "1", re.sub(r"\[(.)[^\]]*\]", r"\1", line))


def judges_range(script: str) -> bool:
    """Whether a script runs `verify` on a range. Without one, it finds no change to check in CI."""
    command = r"golden.hooks\S* verify(?!.*--only[ =](?!\S*markers)).*--(base|from)"
    return scripts.starts(script.replace("\\\n", " "), command)


def fails_on_refusal(script: str) -> bool:
    """Whether a CI script, which stops at its first failing line, fails if golden-hooks does."""
    return scripts.stops_on_refusal("set -e\n" + script.replace("\\\n", " "), "pre-commit")

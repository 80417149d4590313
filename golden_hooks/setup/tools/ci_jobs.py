"""What `init`, `doctor` and `uninstall` ask of a forge."""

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
    """The text that says where it gets golden-hooks from."""
    blocks: bool
    """A refusal fails the pipeline."""
    requests: bool
    """It runs on changes that are proposed for any main line."""
    pushes: tuple[str, ...] | None
    """The main lines on which it runs; None if that is not known."""


def ci_text(repo: Repository, path: str) -> str:
    """A CI file's text, even if a sparse checkout leaves it out."""
    return repo.read_text(path) or file_text(read_left_out(repo, path) or b"", "replace")


def sample_branch(line: str) -> str:
    """A branch that a main line's glob stands for."""
    return re.sub(r"\*+|\?", "1", re.sub(r"\[(.)[^\]]*\]", r"\1", line))


def judges_range(script: str) -> bool:
    """Whether a script judges commits. Without a base, a fresh checkout holds no change."""
    return scripts.starts(
        script.replace("\\\n", " "), r"golden.hooks\S* verify(?!.*--only[ =](?!\S*markers)).*--base"
    )


def fails_on_refusal(script: str) -> bool:
    """As CI runs a script: any failing line ends it."""
    return scripts.stops_on_refusal("set -e\n" + script.replace("\\\n", " "), "pre-commit")

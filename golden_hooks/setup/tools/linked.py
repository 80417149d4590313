"""A runner's config that is a link to a generated file, as Nix makes one. It is never edited."""

from __future__ import annotations

import os

from golden_hooks.common.files import is_inside
from golden_hooks.git.repository import Repository
from golden_hooks.setup.plan import SetupPlan


def is_generated(repo: Repository, file: str) -> bool:
    """Whether it is an untracked link to the outside. A tracked one could be a stranger's work."""
    path = repo.absolute(file)
    if not os.path.islink(path) or is_inside(path, repo.top):
        return False
    return not repo.paths("--literal-pathspecs", "ls-files", "-z", "--", file)


def current_text(repo: Repository, file: str) -> str:
    return repo.read_text(repo.absolute(file) if is_generated(repo, file) else file)


def planned_text(plan: SetupPlan, file: str) -> str:
    repo = plan.repo
    return current_text(repo, file) if is_generated(repo, file) else plan.read(file) or ""


def source_of(file: str) -> str:
    """Where the user has to make an edit."""
    return f"the file from which {file} is generated"

"""Where a work tree stands."""

from __future__ import annotations

import os

from golden_hooks.git.repository import Repository


def current_ref(repo: Repository) -> str | None:
    """Such as `refs/heads/main`; None while HEAD is detached."""
    return os.fsdecode(repo.attempt("symbolic-ref", "--quiet", "HEAD").stdout).strip() or None


def uncommitted_paths(repo: Repository) -> list[str]:
    """What is staged, modified or untracked. A new folder is listed once."""
    return [line[3:] for line in repo.paths("status", "--porcelain", "-z", "--no-renames")]

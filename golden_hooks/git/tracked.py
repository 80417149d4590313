"""List the index by name alone, which is several times faster than parsing its entries."""

from __future__ import annotations

from golden_hooks.git.repository import Repository


def tracked_paths(repo: Repository) -> list[str]:
    return list(dict.fromkeys(repo.paths("ls-files", "-z")))

"""Decide whose events go first when two branches have appended to a journal."""

from __future__ import annotations

from collections.abc import Iterator

from golden_hooks.config import config_or_default
from golden_hooks.git.branches.main_lines import default_branch
from golden_hooks.git.refs import HEADS
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.ledger.history.committed import journal_blobs
from golden_hooks.ledger.history.journals import Blobs


def leading_journals(repo: Repository) -> Iterator[Blobs]:
    """The journals of the default branch, remote then local, then of this branch's upstream."""
    default = default_branch(repo, config_or_default(repo, repo.head))
    refs = (*((default.ref, HEADS + default.name) if default else ()), "@{upstream}")
    for commit in dict.fromkeys(filter(None, map(repo.find_commit, refs))):
        yield journal_blobs(Snapshot.of_commit(repo, commit))

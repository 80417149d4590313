"""The rewrites that have no marker. Finding them runs no baseline's command."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from golden_hooks.approve.pending import rewrites
from golden_hooks.branches.base import find_base
from golden_hooks.config import snapshot_config
from golden_hooks.errors import GoldenHooksError, UsageError
from golden_hooks.findings import Finding
from golden_hooks.git.change import Change, range_change, work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.report.digest.folding import folded
from golden_hooks.rules import APPROVABLE


def unmarked_rewrites(
    repo: Repository, names: Sequence[str] = (), base: str | None = None
) -> list[Finding]:
    """Those of the commits since `base`; without one, of the work tree and the branch's commits."""
    if base:
        return _refused(range_change(repo, base), names)
    change = work_tree_change(repo)
    found = {(it.path, it.entry): it for it in _refused(change, names)}
    # An agent may have committed where no hook ran.
    with contextlib.suppress(GoldenHooksError):
        start = find_base(repo, snapshot_config(change.before))
        if start and start.fork != repo.head:
            since_fork = _refused(change.against(start.fork), names)
            found = {(it.path, it.entry): it for it in since_fork} | found
    return list(found.values())


def _refused(change: Change, names: Sequence[str]) -> list[Finding]:
    try:
        findings = rewrites(change, names, ()).findings
    except UsageError:
        if not names:
            raise
        findings = rewrites(change, (), ()).findings  # A name may be the shell's to expand.
    return folded([it for it in findings if it.rule in APPROVABLE and it.severity == "error"])

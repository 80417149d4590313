"""The rewrites that have no marker. Finding them runs no baseline's command."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.config import snapshot_config
from golden_hooks.findings import Finding
from golden_hooks.git.branches.base import find_base
from golden_hooks.git.change import Change, range_change, work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve.pending import rewrites
from golden_hooks.report.digest.folding import folded
from golden_hooks.rules import APPROVABLE

_ByName = dict[tuple[str, str | None], Finding]


def unmarked_rewrites(
    repo: Repository, names: Sequence[str] = (), base: str | None = None
) -> list[Finding]:
    """Those of the commits since `base`; without one, of the work tree and the branch's commits."""
    if base:
        return list(_refused(range_change(repo, base), names).values())
    change = work_tree_change(repo)
    found = _refused(change, names)
    with contextlib.suppress(GoldenHooksError):
        found = _committed(change, names) | found
    return list(found.values())


def _committed(change: Change, names: Sequence[str]) -> _ByName:
    """What was committed where no hook ran, unless the work tree restores or approves it."""
    repo = change.repo
    start = find_base(repo, snapshot_config(change.before))
    if start is None or not (refused := _refused(range_change(repo, start.fork), names)):
        return {}
    remaining = _refused(change.against(start.fork), names)
    return {name: finding for name, finding in remaining.items() if name in refused}


def _refused(change: Change, names: Sequence[str]) -> _ByName:
    try:
        findings = rewrites(change, names, ()).findings
    except UsageError:
        if not names:
            raise
        findings = rewrites(change, (), ()).findings  # A name may be the shell's to expand.
    errors = [it for it in findings if it.rule in APPROVABLE and it.severity == "error"]
    return {(finding.path, finding.entry): finding for finding in folded(errors)}

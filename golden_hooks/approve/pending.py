"""Rewrites that have not been committed yet: list them, and take them back."""

from __future__ import annotations

import os
from collections.abc import Sequence

from golden_hooks import engine
from golden_hooks.baselines import targets
from golden_hooks.errors import UsageError
from golden_hooks.files import require_inside
from golden_hooks.findings import Finding, Report
from golden_hooks.git import staging
from golden_hooks.git.change import Change, staged_change
from golden_hooks.git.merges import conflict_stages
from golden_hooks.git.repository import Repository
from golden_hooks.options import Options


def rewrites(change: Change, names: Sequence[str], guard: Sequence[str]) -> Report:
    """The rewrites of a change, marked or not; with names, only theirs."""
    report = engine.verify(change, Options(only=("markers",), guard=tuple(guard)))
    findings = [finding for finding in report.findings if finding.delta is not None]
    if names:
        known = {*change.paths, *(path for path, _ in change.after.starting_with())}
        chosen: set[str] = set()
        for name in names:
            if not (found := targets.select(change.repo, name, known)):
                raise UsageError(f"no baseline or file is called '{name}'", "see golden-hooks list")
            chosen |= found
        findings = [finding for finding in findings if finding.path in chosen]
    return Report(tuple(findings), {"guarded_changes": len(findings)})


def unmarked_by_unit(report: Report) -> dict[str, list[Finding]]:
    """What awaits a decision: a baseline's files are decided together."""
    units: dict[str, list[Finding]] = {}
    for finding in report.findings:
        if finding.reason is None:
            units.setdefault(targets.unit_of(finding.path), []).append(finding)
    return units


def restore(repo: Repository, change: Change, unit: str, guard: Sequence[str]) -> None:
    """Put a baseline or guarded file back as it was last approved: in the index, else in HEAD."""
    source = repo.head
    if _is_approved_in_index(repo, unit, guard):
        source = repo.text("write-tree")
        change = change.against(source)
    paths = {path: entry for path, entry in change.paths.items() if targets.unit_of(path) == unit}
    held = [path for path, entry in paths.items() if entry.old]
    if source is None or not held:
        raise UsageError(f"HEAD has no other version of {unit}", "accept or skip it")
    added = [path for path in paths if path not in held]
    for path in added:
        require_inside(os.path.dirname(repo.absolute(path)), repo.top)
    staging.restore(repo, source, held)
    for path in added:
        os.unlink(repo.absolute(path))
    staging.stage(repo, added)


def _is_approved_in_index(repo: Repository, unit: str, guard: Sequence[str]) -> bool:
    """New Jest entries need no marker, so they count too."""
    if conflict_stages(repo):
        return False
    staged = staged_change(repo)
    own = [entry for path, entry in staged.paths.items() if targets.unit_of(path) == unit]
    is_there = bool(own) and all(entry.new for entry in own)
    return is_there and unit not in unmarked_by_unit(rewrites(staged, (), guard))

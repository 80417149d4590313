"""List a change's rewrites for `diff`, and the decisions that are open for `review`."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from golden_hooks import engine
from golden_hooks.baselines import targets
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.findings import Finding, Report
from golden_hooks.git.change import Change, work_tree_change
from golden_hooks.guard.hook import result_of
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.model import Result, Rewrite
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.wording import result_findings
from golden_hooks.options import Options


class Decision(NamedTuple):
    """The rewrites that are accepted or restored together: of one expectation, or one baseline."""

    rewrites: list[Rewrite]
    findings: list[Finding]


def rewrites(
    change: Change, names: Sequence[str], guard: Sequence[str], *, shows_additions: bool = False
) -> Report:
    """Report a change's rewrites, approved or not: all of them, or those of the named files."""
    options = Options(only=("markers",), guard=tuple(guard), shows_additions=shows_additions)
    report = engine.verify(change, options)
    additions = report.additions
    findings = [finding for finding in report.findings if finding.delta is not None]
    if names:
        chosen = named_paths(change, names)
        additions = tuple(addition for addition in additions if addition.path in chosen)
        findings = _with_narrowed_command(
            [finding for finding in findings if finding.path in chosen]
        )
    files = {finding.path for finding in findings}
    checked = {"guarded_changes": len(files), "new_expectations": len(additions)}
    findings += (finding for finding in report.findings if finding.rule == "nothing-guarded")
    return report._replace(findings=tuple(findings), checked=checked, additions=additions)


def _with_narrowed_command(findings: list[Finding]) -> list[Finding]:
    """Limit the suggested `approve` command to these findings, as the user sees no others."""
    remedies = [finding.remedy for finding in findings if finding.remedy]
    words = dict.fromkeys(remedy.argument or "" for remedy in remedies)
    command = remedies[0].naming(words) if remedies else ""

    def narrowed(finding: Finding) -> Finding:
        remedy = finding.remedy and finding.remedy._replace(command=command)
        return finding._replace(remedy=remedy, hint=remedy.hint) if remedy else finding

    return list(map(narrowed, findings))


def uncommitted_result(change: Change, extra_globs: Sequence[str]) -> Result:
    """Judge the index or the work tree as the hook would."""
    guard = Guard(change, extra_globs)
    guard.require_matches()
    return result_of(Judge(change, guard, Options(guard=guard.extra)))


def decisions_of(change: Change, refused: Sequence[Rewrite]) -> list[Decision]:
    by_unit: dict[Hashable, list[Rewrite]] = {}
    for rewrite in refused:
        path = rewrite.address.path
        # A baseline's files, and the entries of a deleted file, are decided together.
        is_whole = layout.baseline_file(path) or not change.after.entry(path)
        key = targets.unit_of(path) if is_whole else rewrite.address
        by_unit.setdefault(key, []).append(rewrite)
    return [Decision(own, list(result_findings(change, Result(own)))) for own in by_unit.values()]


def require_as_shown(change: Change, shown: Sequence[Rewrite], guard: Sequence[str]) -> None:
    """Refuse if the work tree no longer makes these very rewrites."""
    present = set(map(_sides, uncommitted_result(work_tree_change(change.repo), guard).rewrites))
    for rewrite in shown:
        if _sides(rewrite) not in present:
            label = rewrite.live_address.label
            raise UsageError(f"{label} has changed since it was shown", "review it again")


def _sides(rewrite: Rewrite) -> Hashable:
    return tuple(side and (side.address, side.key) for side in (rewrite.old, rewrite.new))


def named_paths(change: Change, names: Sequence[str]) -> set[str]:
    known = {*change.paths, *(path for path, _ in change.after.starting_with())}
    chosen: set[str] = set()
    for name in names:
        if not (found := targets.select(change.repo, name, known)):
            raise UsageError(f"no baseline or file is called '{name}'", "see golden-hooks list")
        chosen |= found
    return chosen

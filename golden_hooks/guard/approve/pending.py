"""List a change's rewrites for `diff`, and group the unapproved ones for `review`."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from golden_hooks import engine
from golden_hooks.baselines import targets
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.diff.edits import edits, is_too_long
from golden_hooks.findings import Finding, Report
from golden_hooks.git.change import Change
from golden_hooks.guard.hook import result_of
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.model import Result, Rewrite
from golden_hooks.guard.scope import Guard
from golden_hooks.guard.wording import delta_of
from golden_hooks.options import Options

Decision = list[Rewrite]
"""The rewrites that are accepted or restored together: of one expectation, or one baseline."""


def rewrites(
    change: Change, names: Sequence[str], guard: Sequence[str], *, shows_additions: bool = False
) -> Report:
    """Report a change's rewrites, approved or not: all of them, or those of the named files."""
    options = Options(only=("markers",), guard=tuple(guard), shows_additions=shows_additions)
    report = engine.verify(change, options)
    additions = report.additions
    findings = [finding for finding in report.findings if finding.delta is not None]
    if names:
        chosen = _named_paths(change, names)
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


def open_decisions(
    change: Change, names: Sequence[str], guard: Sequence[str]
) -> list[list[Decision]]:
    """Group the unapproved rewrites that replace the same words. The smallest group is first."""
    chosen = _named_paths(change, names) if names else None
    decisions: dict[Hashable, Decision] = {}
    for rewrite in uncommitted_result(change, guard).refused:
        path = rewrite.address.path
        if chosen is None or chosen.intersection(rewrite.paths):
            # A baseline's files, and the entries of a deleted file, are decided together.
            is_whole = layout.baseline_file(path) or not change.after.entry(path)
            key = targets.unit_of(path) if is_whole else rewrite.address
            decisions.setdefault(key, []).append(rewrite)
    groups: dict[Hashable, list[Decision]] = {}
    for unit, decision in decisions.items():
        groups.setdefault(_replaced_words(decision) or unit, []).append(decision)
    return sorted(groups.values(), key=len)


def _named_paths(change: Change, names: Sequence[str]) -> set[str]:
    known = {*change.paths, *(path for path, _ in change.after.starting_with())}
    chosen: set[str] = set()
    for name in names:
        if not (found := targets.select(change.repo, name, known)):
            raise UsageError(f"no baseline or file is called '{name}'", "see golden-hooks list")
        chosen |= found
    return chosen


def _replaced_words(decision: Decision) -> Hashable:
    """The words that a decision replaces. Empty if it does more, so that it is shown alone."""
    rewrite, *others = decision
    if others or not (rewrite.keeps_name and rewrite.old and rewrite.new):
        return None
    delta = delta_of(rewrite)
    if delta.is_binary or is_too_long(delta) or rewrite.old.mode != rewrite.new.mode:
        return None
    return frozenset(edits(delta))

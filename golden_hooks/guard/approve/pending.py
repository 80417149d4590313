"""List a change's rewrites, all of them or those of named files."""

from __future__ import annotations

from collections.abc import Sequence

from golden_hooks import engine
from golden_hooks.baselines import targets
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import counted
from golden_hooks.findings import Report
from golden_hooks.git.change import Change
from golden_hooks.guard.hook import result_of
from golden_hooks.guard.judge import Judge
from golden_hooks.guard.model import Result
from golden_hooks.guard.scope import Guard, has_baselines
from golden_hooks.guard.suggestion import with_approve_command
from golden_hooks.options import Options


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
        hidden = {finding.path for finding in findings} - chosen
        shown = [finding for finding in findings if finding.path in chosen]
        findings = list(with_approve_command(shown, change, guard, hidden))
        if hidden:
            left_out = counted(len(hidden), "other rewritten file")
            note = f"This is only a part of the change. It leaves out {left_out}."
            report = report._replace(notes=(*report.notes, note))
    files = {finding.path for finding in findings}
    checked = {"guarded_changes": len(files), "new_expectations": len(additions)}
    findings += (finding for finding in report.findings if finding.rule == "nothing-guarded")
    return report._replace(findings=tuple(findings), checked=checked, additions=additions)


def uncommitted_result(change: Change, extra_globs: Sequence[str]) -> Result:
    """Judge the index or the work tree as the hook would."""
    guard = Guard(change, extra_globs)
    guard.require_matches()
    return result_of(Judge(change, guard, Options(guard=guard.extra)))


def named_paths(change: Change, names: Sequence[str]) -> set[str]:
    known = {*change.paths, *(path for path, _ in change.after.starting_with())}
    chosen: set[str] = set()
    for name in names:
        if not (found := targets.select(change.repo, name, known)):
            or_listed = ", or a name from golden-hooks list" * has_baselines(change.after)
            raise UsageError(f"nothing is called '{name}'", f"give a file or a folder{or_listed}")
        chosen |= found
    return chosen

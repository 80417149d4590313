"""The `approve` commands that lift the refusals of a report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from golden_hooks.common import layout
from golden_hooks.common.environment import PLACEHOLDER_REASON, ask_first, program
from golden_hooks.common.text import shell_word
from golden_hooks.findings import Finding, Remedy
from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.rules import APPROVABLE, TOLERATED

_NAME_LIMIT = 12


def with_approve_command(
    findings: Sequence[Finding], change: Change, guard: Sequence[str]
) -> tuple[Finding, ...]:
    """Give each refusal the command that approves them all, and `--again` where that applies."""
    paths = [finding.path for finding in findings if _calls_for_marker(finding)]
    if not paths:
        return tuple(findings)
    where = ", run this on the branch and commit the marker" if change.kind == "range" else ""
    condition = f"{ask_first()}If this is intended{where}:"
    approve, options = f"{program()} approve", _options(change, guard)
    around = approve, " ".join([*options, "--reason", shell_word(PLACEHOLDER_REASON)])
    command = f" {_names(paths, change)} ".join(around)
    again = (
        f"{ask_first()}To approve again what this branch approved before, with the same reason:\n"
        + " ".join([approve, "--again", *options])
    )

    def with_remedy(finding: Finding) -> Finding:
        argument = shell_word(change.after.argument_for(finding.path))
        own_again = again if finding.about.approved_before else None
        remedy = Remedy(finding.hint, condition, command, argument, around, own_again)
        return finding._replace(remedy=remedy, hint=remedy.hint)

    return tuple(with_remedy(found) if _calls_for_marker(found) else found for found in findings)


def _calls_for_marker(finding: Finding) -> bool:
    return finding.rule in APPROVABLE or (finding.rule in TOLERATED and finding.hint is not None)


def _names(paths: Iterable[str], change: Change) -> str:
    units = {file.folder if (file := layout.baseline_file(path)) else path: path for path in paths}
    if len(units) > _NAME_LIMIT:
        return "--all"
    return " ".join(shell_word(change.after.argument_for(path)) for path in units.values())


def _options(change: Change, guard: Sequence[str]) -> list[str]:
    words = []
    if change.base_ref and change.before.commit and change.after.commit:
        common = history.find_merge_base(change.repo, change.before.commit, change.after.commit)
        forced = common != change.before.commit
        words += ["--from", change.before.commit] if forced else ["--base", change.base_ref]
    for glob in guard:
        words += [f"--guard={glob}"] if glob.startswith("-") else ["--guard", glob]
    return list(map(shell_word, words))

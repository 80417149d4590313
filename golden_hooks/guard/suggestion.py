"""The one `approve` command that would lift every refusal of a report."""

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
    paths = [finding.path for finding in findings if _calls_for_marker(finding)]
    if not paths:
        return tuple(findings)
    where = ""
    if change.kind == "range":
        where = ", run this on the branch and commit the marker"
    condition = f"{ask_first()}If this is intended{where}:"
    around = f"{program()} approve", _options(change, guard)
    command = f" {_names(paths, change)} ".join(around)

    def with_remedy(finding: Finding) -> Finding:
        argument = shell_word(change.after.argument_for(finding.path))
        remedy = Remedy(finding.hint, condition, command, argument, around)
        return finding._replace(remedy=remedy, hint=remedy.hint)

    return tuple(with_remedy(found) if _calls_for_marker(found) else found for found in findings)


def _calls_for_marker(finding: Finding) -> bool:
    return finding.rule in APPROVABLE or (finding.rule in TOLERATED and finding.hint is not None)


def _names(paths: Iterable[str], change: Change) -> str:
    units = {file.folder if (file := layout.baseline_file(path)) else path: path for path in paths}
    if len(units) > _NAME_LIMIT:
        return "--all"
    return " ".join(shell_word(change.after.argument_for(path)) for path in units.values())


def _options(change: Change, guard: Sequence[str]) -> str:
    words = []
    if change.base_ref and change.before.commit and change.after.commit:
        common = history.find_merge_base(change.repo, change.before.commit, change.after.commit)
        forced = common != change.before.commit
        words += ["--from", change.before.commit] if forced else ["--base", change.base_ref]
    for glob in guard:
        words += [f"--guard={glob}"] if glob.startswith("-") else ["--guard", glob]
    return " ".join(map(shell_word, [*words, "--reason", PLACEHOLDER_REASON]))

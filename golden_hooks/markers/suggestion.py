"""The one `approve` command that would lift every refusal of a report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from golden_hooks import layout
from golden_hooks.environment import program
from golden_hooks.findings import Finding
from golden_hooks.git.change import Change
from golden_hooks.text import shell_word

LEDGER_RULES = ("ledger-rewritten", "ledger-secret")
APPROVABLE = ("unmarked-update", "deferred-update", "dropped-update", *LEDGER_RULES)
REVERTED = "reverted-update"
"""It needs no marker, but can take one, so as to outlast a squash."""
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
    advice = f"If this is intended{where}:\n{_command(paths, change.base_ref, guard)}"
    return tuple(
        finding._replace(hint="\n".join(filter(None, (finding.hint, advice))))
        if _calls_for_marker(finding)
        else finding
        for finding in findings
    )


def target_for(path: str) -> str:
    """What a user calls the thing that this file belongs to."""
    if file := layout.baseline_file(path):
        return file.folder if file.home else file.name
    return f"./{path}" if path.startswith("-") else path


def _calls_for_marker(finding: Finding) -> bool:
    return finding.rule in APPROVABLE or (finding.rule == REVERTED and finding.hint is not None)


def _command(paths: Iterable[str], base: str | None, guard: Sequence[str]) -> str:
    targets = list(dict.fromkeys(map(target_for, paths)))
    words = ["approve", *(targets if len(targets) <= _NAME_LIMIT else ["--all"])]
    if base:
        words += ["--base", base]
    for glob in guard:
        words += [f"--guard={glob}"] if glob.startswith("-") else ["--guard", glob]
    return " ".join([program(), *map(shell_word, [*words, "--reason", "WHY IT CHANGED"])])

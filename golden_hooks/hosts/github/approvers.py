"""Who must approve a pull request's markers, by the CODEOWNERS file of its base."""

from __future__ import annotations

from collections.abc import Iterator

from golden_hooks.common import layout
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.findings import Report
from golden_hooks.git.change import Change
from golden_hooks.setup.codeowners import ANY_MARKER, owners_in


def approver_notes(change: Change, report: Report) -> Iterator[str]:
    """Nothing if the change neither holds an approval nor needs one."""
    approvals = [
        path
        for path, (_, new) in change.paths.items()
        if new and path.startswith((f"{layout.UPDATES}/", f"{layout.ACCEPTED}/"))
    ]
    if any(finding.remedy and finding.severity == "error" for finding in report.findings):
        approvals.append(ANY_MARKER)
    if not approvals:
        return
    try:
        place, owners = owners_in("github", change.before.read)
    except GoldenHooksError:
        yield "CODEOWNERS could not be read, so who must approve is not known"
        return
    for who in dict.fromkeys(map(owners.approvers, approvals)):
        yield f"{who} must approve, by {place}" if who else "no code owner answers for markers"

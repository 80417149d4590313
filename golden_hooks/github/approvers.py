"""Who must approve a pull request's markers, by the CODEOWNERS file of its base."""

from __future__ import annotations

from collections.abc import Iterator

from golden_hooks import layout
from golden_hooks.codeowners import ANY_MARKER, CodeOwners, find_codeowners
from golden_hooks.errors import GoldenHooksError
from golden_hooks.findings import Report
from golden_hooks.git.change import Change
from golden_hooks.text import file_text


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

    def read(place: str) -> str | None:
        data = change.before.read(place)
        return None if data is None else file_text(data, "replace")

    try:
        place, text = find_codeowners("github", read) or ("", "")
    except GoldenHooksError:
        yield "CODEOWNERS could not be read, so who must approve is not known"
        return
    for who in dict.fromkeys(map(CodeOwners("github", text).approvers, approvals)):
        yield f"{who} must approve, by {place}" if who else "no code owner answers for markers"

"""`--format github`: annotations for the distinct edits, then the text report for the log."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from golden_hooks.diff.excerpt import LINE_LIMIT
from golden_hooks.findings import SEVERITIES, Finding
from golden_hooks.report import workflow
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.digest.grouping import grouped
from golden_hooks.report.formats.text import report_lines
from golden_hooks.report.styled import plain
from golden_hooks.report.verdict import Verdict
from golden_hooks.text import clipped, counted, visible, visible_lines

QUOTA = 10
"""How many annotations of each severity GitHub shows for a step, or a whole composite action."""
_TITLE_LIMIT = 255
_LISTED_FILES = 3
_LISTED_LINES = 8
_HINT_ELSEWHERE = "The fix is in the log of this step."
_OTHER_HINTS = "That is for this file. The others have their own fixes, in the job summary."


def render(verdict: Verdict, relocate: Callable[[Finding], Finding] = lambda same: same) -> str:
    """`relocate` moves a finding to the lines on which GitHub will draw it."""
    entries = grouped(folded(verdict.findings))
    commands, log = [], []
    for severity in SEVERITIES:
        level = [entry for entry in entries if entry.example.severity == severity]
        left_out = _left_out(level[QUOTA:])
        for number, entry in enumerate(level[:QUOTA], 1):
            message = _message(entry, left_out if number == QUOTA else "")
            commands.append(_annotation(relocate(entry.example), message))
        log += [f"{left_out}\n"] if left_out else []
    log.append(plain(report_lines(verdict, entries)))
    # Annotations go first: a problem matcher that fires on the log uses the same quota.
    return "".join(commands) + workflow.without_commands("".join(log))


def _left_out(entries: list[DigestEntry]) -> str:
    if not entries:
        return ""
    more = counted(sum(len(e.findings) for e in entries), f"more {entries[0].example.severity}")
    return f"{more} not annotated: GitHub shows only {QUOTA}. See the job summary or the log."


def _annotation(finding: Finding, message: str) -> str:
    return workflow.command(
        finding.severity,
        message,
        title=clipped(visible(f"golden-hooks: {finding.rule}"), _TITLE_LIMIT),
        file=visible(finding.path),
        line=finding.line,
        endLine=finding.line and max(finding.end_line or 0, finding.line),
    )


def _message(entry: DigestEntry, footer: str) -> str:
    """Within the runner's limit. The diff gives way first, and a command is whole or absent."""
    opening = clipped("\n".join(map(visible, _opening(entry))), workflow.MESSAGE_LIMIT // 3)
    hint = visible_lines(entry.example.hint or "")
    if any(finding.hint != entry.example.hint for finding in entry.findings):
        hint = f"{hint}\n{_OTHER_HINTS}".strip()
    if workflow.message_size(hint) > workflow.MESSAGE_LIMIT // 2:
        hint = _HINT_ELSEWHERE
    for limit in (LINE_LIMIT, 20, 10, 5, 2, 1, 0):
        diff = "\n".join(map(str, entry.rows(limit)))
        message = "\n\n".join(filter(None, (opening, diff, hint, footer)))
        if workflow.message_size(message) <= workflow.MESSAGE_LIMIT:
            return message
    return "\n\n".join(filter(None, (opening, _HINT_ELSEWHERE, footer)))


def _opening(entry: DigestEntry) -> Iterator[str]:
    yield entry.message
    yield from (f"! {warning}" for warning in entry.warnings)
    yield from (f"{label}: {remark}" for label, remark in entry.remarks)
    if entry.findings[1:]:
        yield f"{entry.likeness()}:"
        others, unlisted = entry.others(_LISTED_FILES, _LISTED_LINES)
        for place, remark, line in others:
            text = "".join(piece.text for piece in line)
            yield f"  {place}{remark and ': '}{remark}{text and '  +'}{text}"
        if unlisted:
            yield f"  and {unlisted:,} more in the job summary"

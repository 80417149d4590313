"""`--format github`: annotations for the distinct edits, then the text report for the log."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import accumulate

from golden_hooks.common.text import clipped, counted, visible, visible_lines
from golden_hooks.diff.excerpt import CONTEXT, LINE_LIMIT
from golden_hooks.findings import SEVERITIES, Finding
from golden_hooks.report import workflow
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.overview import digest
from golden_hooks.report.digest.shortlist import shortlist
from golden_hooks.report.formats.text import report_lines
from golden_hooks.report.formats.text_entries import outlier_lines
from golden_hooks.report.styled import plain
from golden_hooks.report.verdict import Verdict

QUOTA = 10
"""How many annotations of each severity GitHub shows for a step, or a whole composite action."""
_TITLE_LIMIT = 255
_FOOTER_ROOM = 2000
_LISTED_FILES = 3
_LISTED_LINES = 8
_HINT_ELSEWHERE = "The fix is in the log of this step."
_OTHER_HINTS = "That is for this file. The others have their own fixes, in the job summary."


def render(verdict: Verdict, relocate: Callable[[Finding], Finding] = lambda same: same) -> str:
    """`relocate` moves a finding to the lines on which GitHub will draw it."""
    found = digest(verdict)
    commands, log = [], []
    for severity in SEVERITIES:
        level = [entry for entry in found.entries if entry.example.severity == severity]
        left_out = _left_out(level[QUOTA:])
        footer = "\n".join([left_out, *_least_explained(level[QUOTA:])])
        for number, entry in enumerate(level[:QUOTA], 1):
            if entry is found.entries[0]:
                entry = entry._replace(callouts=[*found.callouts, *entry.callouts])
            message = _message(entry, footer if number == QUOTA else "")
            commands.append(_annotation(relocate(entry.example), message))
        log += [f"{left_out}\n"] if left_out else []
    log.append(
        plain(report_lines(verdict, found if verdict.report.findings == verdict.findings else None))
    )
    # Annotations go first: a problem matcher that fires on the log uses the same quota.
    return "".join(commands) + workflow.without_commands("".join(log))


def _left_out(entries: list[DigestEntry]) -> str:
    if not entries:
        return ""
    more = counted(sum(len(e.findings) for e in entries), f"more {entries[0].example.severity}")
    return f"{more} not annotated: GitHub shows only {QUOTA}. See the job summary or the log."


def _least_explained(entries: list[DigestEntry]) -> list[str]:
    """List the outliers of the entries that get no annotation, to append to the last one."""
    outliers = shortlist(outlier for entry in entries for outlier in entry.outliers)
    said = [plain(outlier_lines(outlier)).rstrip("\n") for outlier in outliers]
    sizes = accumulate(map(workflow.message_size, said))
    kept = [text for text, size in zip(said, sizes, strict=True) if size < _FOOTER_ROOM]
    return ["The least explained of their lines:", *kept] if kept else []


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
    """An annotation's text, within the runner's limit.

    The diff is shortened first. A hint is never cut, because it may hold a command.
    """
    opening = clipped("\n".join(map(visible, _opening(entry))), workflow.MESSAGE_LIMIT // 3)
    hint = visible_lines(entry.example.hint or "")
    if any(finding.hint != entry.example.hint for finding in entry.findings):
        hint = f"{hint}\n{_OTHER_HINTS}".strip()
    if workflow.message_size(hint) > workflow.MESSAGE_LIMIT // 2:
        hint = _HINT_ELSEWHERE
    for limit in (LINE_LIMIT, 30, 20, 10, 5, 2, 1, 0):
        diff = "\n".join(map(str, entry.rows(limit, CONTEXT * (limit == LINE_LIMIT))))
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

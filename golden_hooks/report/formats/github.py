"""`--format github`: annotations for the distinct edits, then the text report for the log."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from golden_hooks.common.text import clipped, visible, visible_lines
from golden_hooks.diff.excerpt import CONTEXT, LINE_LIMIT
from golden_hooks.findings import SEVERITIES, Finding
from golden_hooks.report import workflow
from golden_hooks.report.digest import first_screen
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.first_screen import Glance
from golden_hooks.report.digest.overview import digest, fitting
from golden_hooks.report.digest.parts import location
from golden_hooks.report.digest.paths import shortened
from golden_hooks.report.formats.text import report_lines
from golden_hooks.report.formats.text_entries import glance_lines
from golden_hooks.report.styled import plain
from golden_hooks.report.verdict import Verdict

QUOTA = 10
"""How many annotations of each severity GitHub shows for a step, or a whole composite action."""
_TITLE_LIMIT = 255
_DIFF_LINES = (100, 70, 50, 40, 30, 20, 10, 5, 2, 1, 0)
_LISTED_FILES = 3
_LISTED_LINES = 8
_HINT_ELSEWHERE = "The fix is in the log of this step."
_OTHER_HINTS = "That is for this file. The others have their own fixes, in the job summary."


def render(verdict: Verdict, relocate: Callable[[Finding], Finding] = lambda same: same) -> str:
    """`relocate` moves a finding to the lines on which GitHub will draw it."""
    found = digest(verdict)
    commands, log = [], []
    for severity in SEVERITIES:
        level = [entry for entry in found.entries if entry.severity == severity]
        annotated = level if len(level) <= QUOTA else level[: QUOTA - 1]
        for entry in annotated:
            if entry is found.entries[0]:
                entry = entry._replace(callouts=[*found.callouts, *entry.callouts])
            commands.append(_annotation(relocate(entry.example), _message(entry)))
        if rest := level[len(annotated) :]:
            left_out = (
                f"{len(rest):,} more entries have no annotation of their own: "
                f"GitHub shows only {QUOTA}. See the job summary or the log."
            )
            commands.append(_annotation(relocate(rest[0].example), _in_brief(rest, left_out)))
            log.append(f"{left_out}\n")
    log.append(
        plain(report_lines(verdict, found if verdict.report.findings == verdict.findings else None))
    )
    # Annotations go first: a problem matcher that fires on the log uses the same quota.
    return "".join(commands) + workflow.without_commands("".join(log))


def _in_brief(entries: list[DigestEntry], opening: str) -> str:
    """The last annotation, which has a line or two for each edit of the remaining entries."""
    paths = shortened(part.finding.path for entry in entries for part in entry.parts)

    def texts(glances: Iterable[Glance], room: int) -> list[str]:
        said = (plain(glance_lines(glance, paths.__getitem__)) for glance in glances)
        return fitting(said, room, workflow.message_size)

    head = f"{opening}\n\n"
    patterns = "".join(texts(first_screen.patterns(entries), workflow.MESSAGE_LIMIT // 3))
    room = workflow.MESSAGE_LIMIT - workflow.message_size(f"{head}\n{patterns}")
    return "".join([head, *texts(first_screen.remainder(entries), room), "\n", patterns]).rstrip()


def _annotation(finding: Finding, message: str) -> str:
    return workflow.command(
        finding.severity,
        message,
        title=clipped(visible(f"golden-hooks: {finding.rule}"), _TITLE_LIMIT),
        file=visible(finding.path),
        line=finding.line,
        endLine=finding.line and max(finding.end_line or 0, finding.line),
    )


def _message(entry: DigestEntry) -> str:
    """An annotation's text, within the runner's limit.

    The diff is shortened first. A hint is never cut, because it may hold a command.
    """
    opening = clipped("\n".join(map(visible, _opening(entry))), workflow.MESSAGE_LIMIT // 3)
    hint = visible_lines(entry.example.hint or "")
    if len({finding.hint for finding in entry.findings}) > 1:
        hint = f"{hint}\n{_OTHER_HINTS}".strip()
    if workflow.message_size(hint) > workflow.MESSAGE_LIMIT // 2:
        hint = _HINT_ELSEWHERE
    with_context = [] if entry.is_cut(LINE_LIMIT) else [(LINE_LIMIT, CONTEXT)]
    for limit, context in [*with_context, *((limit, 0) for limit in _DIFF_LINES)]:
        diff = "\n".join(map(str, entry.rows(limit, context)))
        message = "\n\n".join(filter(None, (opening, diff, hint)))
        if workflow.message_size(message) <= workflow.MESSAGE_LIMIT:
            return message
    return "\n\n".join(filter(None, (opening, _HINT_ELSEWHERE)))


def _opening(entry: DigestEntry) -> Iterator[str]:
    yield entry.message
    yield from (f"! {warning}" for warning in entry.warnings)
    yield from (f"{label}: {remark}" for label, remark in entry.remarks)
    others, unlisted = entry.others(_LISTED_FILES, _LISTED_LINES)
    if others:
        yield f"{entry.likeness()}:"
        for finding, remark, line in others:
            text = "".join(piece.text for piece in line)
            yield f"  {location(finding)}{remark and ': '}{remark}{text and '  +'}{text}"
        if unlisted:
            yield f"  and {unlisted:,} more in the job summary"

"""`--format github`: annotations for the distinct edits, then the text report for the log."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from golden_hooks.common.environment import ask_first
from golden_hooks.common.text import clipped, counted, visible, visible_lines
from golden_hooks.diff.excerpt import CONTEXT, LINE_LIMIT, Row
from golden_hooks.findings import SEVERITIES, Finding
from golden_hooks.report import workflow
from golden_hooks.report.digest import first_screen
from golden_hooks.report.digest.commands import entry_command
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.first_screen import Glance
from golden_hooks.report.digest.other_places import Other
from golden_hooks.report.digest.overview import digest, fitting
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
_LISTED_LINES = 30
_ROOM_FOR_OTHERS = 800
_GLANCE_LIMIT = 700
_CONTINUED = "More edits, in brief. See the job summary for their diffs."
_HINT_ELSEWHERE = "The fix is in the log of this step."
_WITH_OTHERS = "Its snapshots have other edits too. The job summary shows how to approve them."
_WITHOUT_TOOL = 'To approve with nothing installed, see "What to do" in the job summary.'
_OTHER_HINTS = "That is for this file. The others have their own fixes, in the job summary."


class _Annotation(NamedTuple):
    finding: Finding
    message: str
    undrawn: DigestEntry | None = None
    """What its entry holds, and it has no room for."""


def render(verdict: Verdict, relocate: Callable[[Finding], Finding] = lambda same: same) -> str:
    """`relocate` moves a finding to the lines on which GitHub will draw it."""
    found = digest(verdict)
    entries = found.entries.copy()
    if entries:
        entries[0] = entries[0]._replace(callouts=[*found.callouts, *entries[0].callouts])
    commands, log = [], []
    for severity in SEVERITIES:
        level = [entry for entry in entries if entry.severity == severity]
        own, briefs = _annotations(level, _introduction(verdict) if severity == "error" else "")
        commands += [_command(relocate(one.finding), one.message) for one in [*own, *briefs]]
        log += [f"{_left_out(len(level) - len(own))}\n"] * (len(own) < len(level))
    log.append(plain(report_lines(verdict._replace(digest=found))))
    # Annotations go first: a problem matcher that fires on the log uses the same quota.
    return "".join(commands) + workflow.without_commands("".join(log))


def _introduction(verdict: Verdict) -> str:
    """What this check is, and where its link stands. A link is too long for an annotation."""
    if not (verdict.offer and verdict.offer.editor):
        return ""
    from golden_hooks.report.offer import PURPOSE

    return "\n".join([*PURPOSE, f"{ask_first()}{_WITHOUT_TOOL}"])


def _annotations(
    entries: Sequence[DigestEntry], introduction: str
) -> tuple[list[_Annotation], list[_Annotation]]:
    """An annotation for each of the first entries, and others that give the rest in brief.

    The brief ones take as much of the quota as they need, and at most half.
    """
    own = [_of_entry(entry, introduction) for entry in entries[:QUOTA]]
    while True:
        rest = [*(one.undrawn for one in own if one.undrawn), *entries[len(own) :]]
        spare = QUOTA - len(own)
        briefs = list(islice(_in_brief(rest, _left_out(len(entries) - len(own))), spare + 1))
        if len(briefs) <= spare or len(own) <= QUOTA // 2:
            return own, briefs[:spare]
        own.pop()


def _left_out(entries: int) -> str:
    if not entries:
        return "More edits, for which the annotations above had no room. See the job summary."
    more = counted(entries, "more entry", "more entries")
    return (
        f"{more} got no full annotation: GitHub shows only {QUOTA}. See the job summary or the log."
    )


def _in_brief(entries: Sequence[DigestEntry], opening: str) -> Iterator[_Annotation]:
    """Annotations with a line or two for each edit. Each stands at the first edit that it gives."""
    if not entries:
        return
    paths = shortened(part.finding.path for entry in entries for part in entry.parts)

    def text(glance: Glance) -> str:
        return clipped(plain(glance_lines(glance, paths.__getitem__)), _GLANCE_LIMIT)

    patterns = map(text, first_screen.patterns(entries))
    closing = "".join(fitting(patterns, workflow.MESSAGE_LIMIT // 3, workflow.message_size))
    finding, said = None, f"{opening}\n\n"
    for glance in chain(first_screen.remainder(entries), first_screen.moves(entries)):
        more = text(glance)
        if finding and workflow.message_size(f"{said}{more}\n{closing}") > workflow.MESSAGE_LIMIT:
            yield _Annotation(finding, f"{said}\n{closing}".rstrip())
            finding, said, closing = None, f"{_CONTINUED}\n\n", ""
        finding, said = finding or glance.finding, said + more
    yield _Annotation(finding or entries[0].example, f"{said}\n{closing}".rstrip())


def _command(finding: Finding, message: str) -> str:
    return workflow.command(
        finding.severity,
        message,
        title=clipped(visible(f"golden-hooks: {finding.rule}"), _TITLE_LIMIT),
        file=visible(finding.path),
        line=finding.line,
        endLine=finding.line and max(finding.end_line or 0, finding.line),
    )


def _of_entry(entry: DigestEntry, introduction: str) -> _Annotation:
    """An entry's own annotation, within the runner's limit.

    The diff is shortened first. A hint is never cut, because it may hold a command.
    """
    opening = clipped("\n".join(map(visible, _opening(entry))), workflow.MESSAGE_LIMIT // 5)
    hint = visible_lines(_hint(entry))
    if len({finding.hint for finding in entry.findings}) > 1:
        hint = f"{hint}\n{_OTHER_HINTS}".strip()
    if workflow.message_size(hint) > workflow.MESSAGE_LIMIT // 2:
        hint = _HINT_ELSEWHERE
    if introduction and entry.change_ids:
        hint = f"{introduction}\n\n{hint}"
    with_context = [] if entry.is_cut(LINE_LIMIT) else [(LINE_LIMIT, CONTEXT)]
    for limit, context in [*with_context, *((limit, 0) for limit in _DIFF_LINES)]:
        rows = entry.rows(limit, context)
        diff = "\n".join(map(str, rows))
        room = workflow.MESSAGE_LIMIT - workflow.message_size(f"{opening}\n\n{diff}\n\n\n\n{hint}")
        if room >= _ROOM_FOR_OTHERS * bool(entry.parts[1:] or entry.is_pattern):
            message = "\n\n".join(filter(None, (opening, diff, _others(entry, room), hint)))
            return _Annotation(entry.example, message, _undrawn(entry, rows))
    return _Annotation(entry.example, f"{opening}\n\n{_HINT_ELSEWHERE}", _undrawn(entry, []))


def _hint(entry: DigestEntry) -> str:
    """The example's hint. An annotation is read alone, so its command approves only its entry."""
    finding = entry.example
    if not (finding.remedy and entry.change_ids):
        return finding.hint or ""
    if command := entry_command(entry):
        return finding.remedy._replace(command=command).hint
    return "\n".join(filter(None, (finding.remedy.advice, _WITH_OTHERS)))


def _undrawn(entry: DigestEntry, rows: Sequence[Row]) -> DigestEntry | None:
    """The entry with only those edits of the remainder that the rows leave out, if any."""
    drawn = {(row.old, row.new) for row in rows}
    part = entry.parts[0]
    edits = [edit for edit in part.edits if not (edit.is_repeat or edit.numbers in drawn)]
    return DigestEntry([part._replace(edits=edits)], aspect=entry.aspect) if edits else None


def _opening(entry: DigestEntry) -> Iterator[str]:
    yield entry.message + entry.tag
    yield from (f"! {warning}" for warning in entry.warnings)
    yield from (f"{label}: {remark}" for label, remark in entry.remarks)


def _others(entry: DigestEntry, room: int) -> str:
    """The entry's other places, as far as they fit into `room` and show something new."""
    others, unlisted = entry.others(_LISTED_FILES, _LISTED_LINES)
    if not others:
        return ""
    title, rest = f"{entry.likeness()}:", "  and {:,} more in the job summary"
    room -= len(title + rest.format(len(others) + unlisted)) + 1
    rows = fitting(map(_other, others), room, lambda row: workflow.message_size(row) + 1)
    unlisted += len(others) - len(rows)
    return "\n".join([title, *rows, *[rest.format(unlisted)] * bool(unlisted)])


def _other(other: Other) -> str:
    remark, text = other.remark, "".join(piece.text for piece in other.line)
    return visible(f"  {other.place}{remark and ': '}{remark}{text and '  +'}{text}")

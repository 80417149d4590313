"""`--format markdown`: the whole report, for a job summary or a comment."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import quote

from golden_hooks.common.text import clipped, counted
from golden_hooks.diff.delta import differing_lines
from golden_hooks.diff.excerpt import ALL_EDITS, CONTEXT, Row
from golden_hooks.findings import Report
from golden_hooks.report import additions
from golden_hooks.report.additions import Extent, NewValue
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.digest.hints import Hints
from golden_hooks.report.digest.other_places import Other
from golden_hooks.report.digest.overview import contents, digest, fitting, omission
from golden_hooks.report.digest.parts import TEXT_LIMIT, location
from golden_hooks.report.digest.paths import shortened
from golden_hooks.report.formats import markdown_offer
from golden_hooks.report.formats import markdown_update as update
from golden_hooks.report.formats.markdown_text import code, diff_line, fenced, prose
from golden_hooks.report.verdict import Verdict, totals
from golden_hooks.rules import TOLERATED

SUMMARY_LIMIT = 1_000_000
"""In bytes. GitHub drops a job summary of more than 1 MiB whole."""
_FIRST_SCREEN = 4000
_COMMITTED = ("unmarked-update", "marked-update", *TOLERATED)
_OPEN_ROWS = 40
_OPEN_LIST = 5
_OPEN_NEWS = 10
_CLOSING_ROOM = 400
_HINT_ROOM = 200
_SHORTEST_ROW = 7


class _Detail(NamedTuple):
    diff_lines: int
    context: int
    listed: int


_DETAILS = (
    _Detail(ALL_EDITS, CONTEXT, ALL_EDITS),
    _Detail(ALL_EDITS, 0, 2000),
    _Detail(200, 0, 2000),
    _Detail(40, 0, 100),
    _Detail(5, 0, 5),
)


class _Writer(NamedTuple):
    """Writes the entries of a report that is longer than a screen."""

    hints: Hints
    paths: update.Paths
    trees: tuple[str, str] | None

    def first_screen(self, entries: Sequence[DigestEntry], room: int) -> tuple[str, bool]:
        """The opening, and whether the whole remainder fits below it and so needs no fold."""
        if not (said := update.what_happened(entries, self.paths, room)):
            return "", False
        left = [entry for entry in entries if not entry.is_pattern]
        if _may_fit(left, room):
            moves = update.moves(entries, self.paths, room - len(said))
            blocks = self.blocks(left, _DETAILS[0], is_open=True)
            if update.assembled(blocks, room - len(said + moves))[1] == len(left):
                return said + moves, True
        said += update.remainder(entries, self.paths, room - len(said))
        return said + update.moves(entries, self.paths, room - len(said)), False

    def blocks(
        self, entries: Iterable[DigestEntry], detail: _Detail, is_open: bool
    ) -> Iterator[update.Block]:
        for entry in entries:
            own = self.hints.beside(entry)
            if entry.parts[0].finding.rule in _COMMITTED and not own and update.folds(entry):
                shows = is_open and not entry.is_pattern
                yield update.folded_block(
                    entry, self.paths, detail.diff_lines, detail.listed, shows
                )
            else:
                yield update.Block(_section(entry, own, detail, self.trees))


def render(
    verdict: Verdict, limit: int = SUMMARY_LIMIT, trees: tuple[str, str] | None = None
) -> str:
    """Render at most `limit` bytes. Diffs and lists are shortened before any entry is left out.

    `trees` are the addresses under which the forge serves files before and after the change.
    """
    found = digest(verdict)
    entries, hints = found.entries, Hints(found.entries)
    counts = prose(totals(folded(verdict.report.findings), verdict.report))
    head = f"## golden-hooks: {prose(clipped(verdict.outcome, TEXT_LIMIT))}\n\n{counts}\n\n"
    head += markdown_offer.introduction(verdict)
    if lines := _fitting((f"- {prose(line)}\n" for line in contents(found.findings)), limit // 8):
        head += f"{''.join(lines)}\n"
    head += "".join(f"**Attention:** {prose(callout)}\n\n" for callout in found.callouts)
    values = additions.new_values(verdict.report)
    if entries and (warning := additions.warning(values)):
        head += f"**Attention:** {warning} See the new expectations below.\n\n"
    added = _additions(verdict.report, values, limit // (4 if entries else 2))
    screen = min(_FIRST_SCREEN, limit // 8) - len(head)
    detail, paths = _DETAILS[0], shortened(finding.path for finding in found.findings)
    writer = _Writer(hints, paths, trees)
    whole = (_section(entry, hints.beside(entry), detail, trees) for entry in entries)
    sections = fitting(whole, screen, len) if _may_fit(entries, screen) else []
    is_long, shown = len(sections) < len(entries), len(sections)
    first, is_open = writer.first_screen(entries, screen) if is_long else ("", False)
    for_all = markdown_offer.for_all(verdict.offer, limit // 4) if verdict.offer else ""
    closing = markdown_offer.by_comment(verdict.offer) + markdown_offer.installation(verdict.offer)
    closing += _tail(hints.closing, verdict.report.notes, limit // 8)
    tail = "### What to do\n\n" * bool(hints.closing) + for_all
    rest = f"To see every rewrite in full:\n\n{fenced(found.diff_command or '')}\n\n"
    room = limit - _size(head + first + rest + added + tail + closing) - _CLOSING_ROOM
    for detail in _DETAILS if is_long else ():
        sections, shown = update.assembled(writer.blocks(entries, detail, is_open), room)
        if shown == len(entries):
            break
    if hidden := len({id(finding) for entry in entries[shown:] for finding in entry.findings}):
        more = counted(hidden, "more finding")
        sections.append(f"**{more} did not fit here.** The JSON report holds them all.\n\n")
    if found.diff_command and (hidden or any(e.is_cut(detail.diff_lines) for e in entries)):
        sections.append(rest)
    body = "".join(sections)
    if left_out := omission(found.findings):
        added += f"{left_out}\n\n"
    if verdict.offer:  # These links take only the room that the diffs have left.
        spare = min(room - _size(body), limit // 4) - _CLOSING_ROOM
        tail += markdown_offer.for_entries(verdict.offer, entries[:shown], spare)
    return f"{head}{first}{body}{added}{tail}{closing}".rstrip() + "\n"


def _may_fit(entries: Sequence[DigestEntry], room: int) -> bool:
    """A quick test that saves drawing a long remainder only to find that it does not fit."""
    drawn = (e.parts[0] for e in entries if not (e.is_pattern or e.parts[0].is_sampled))
    so_far = accumulate(differing_lines(part.hunks) for part in drawn)
    return all(lines * _SHORTEST_ROW <= room for lines in so_far)


def _additions(report: Report, values: Sequence[NewValue], room: int) -> str:
    """The section of new expectations. Past the first screen of them, the rest is collapsed."""
    if not values:
        return ""
    title = f"### {counted(len(values), 'new expectation')}\n\n{additions.introduction(values)}\n\n"
    rest = f"To see every new value in full:\n\n{fenced(additions.diff_command(report))}\n\n"
    room -= _size(title + rest) + _CLOSING_ROOM
    for extent in additions.EXTENTS:
        blocks = _fitting((_addition(value, extent) for value in values), room)
        if len(blocks) == len(values):
            break
    wrong = sum(value.sign is not None for value in values)
    opened = max(len(_fitting(iter(blocks), _FIRST_SCREEN)), min(wrong, _OPEN_NEWS), 1)
    parts = [title, *blocks[:opened]]
    if collapsed := blocks[opened:]:
        summary = counted(len(collapsed), "more new expectation")
        parts += [f"<details><summary>{summary}</summary>\n\n", *collapsed, "</details>\n\n"]
    if hidden := len(values) - len(blocks):
        parts.append(f"**{counted(hidden, 'more new expectation')} did not fit here.**\n\n")
    is_cut = hidden or any(value.is_cut(extent) for value in values)
    return "".join([*parts, rest if is_cut else ""])


def _addition(value: NewValue, extent: Extent) -> str:
    names = (clipped(value.place, TEXT_LIMIT), value.name)
    heading = " ".join(code(name) for name in names if name)
    if value.callout:
        heading = f"**Attention:** {heading}: {prose(value.callout)}"
    rows = value.rows(extent)
    if not value.callout:  # Line numbers only help to find the line that a callout names.
        rows = [row._replace(numbers="") for row in rows]
    return "".join(f"{block}\n\n" for block in (heading, *_diff(rows)))


def _section(
    entry: DigestEntry, hints: Sequence[str], detail: _Detail, trees: tuple[str, str] | None
) -> str:
    finding = entry.example
    where = code(location(finding)) if finding.path else code(finding.rule)
    others = len(entry.parts) - 1
    title = prose(clipped(finding.remarks.title or "", TEXT_LIMIT))
    title = title or f"{finding.severity.title()} in {where}"
    blocks = [
        f"### {title}{f' and {others:,} more' if others else ''}",
        f"{code(finding.rule)}: {prose(entry.message + entry.tag)}",
    ]
    bullets = [f"- **Attention:** {prose(warning)}" for warning in entry.warnings]
    bullets += [f"- **{label.title()}:** {prose(remark)}" for label, remark in entry.remarks]
    blocks.append("\n".join(bullets))
    blocks += [_pictures(entry, trees), *_diff(entry.rows(detail.diff_lines, detail.context))]
    if listed := _others(entry, detail.listed):
        blocks += [f"And {entry.likeness()}:", listed]
    fences = _fitting(map(fenced, hints), detail.listed * _HINT_ROOM)
    blocks += _folded_away(fences, "hint", "\n\n", 1)
    if left_out := len(hints) - len(fences):
        blocks.append(f"{counted(left_out, 'more hint')} in the JSON report.")
    return "".join(f"{block}\n\n" for block in blocks if block)


def _diff(rows: Sequence[Row]) -> list[str]:
    """The diff as fenced blocks. Of a long one, all but the start is collapsed."""
    lines = list(map(diff_line, rows))
    if len(lines) <= 2 * _OPEN_ROWS:
        return [fenced("\n".join(lines), "diff")] if lines else []
    start, rest = (
        fenced("\n".join(part), "diff") for part in (lines[:_OPEN_ROWS], lines[_OPEN_ROWS:])
    )
    summary = f"<details><summary>{counted(len(lines) - _OPEN_ROWS, 'more row')}</summary>"
    return [start, summary, rest, "</details>"]


def _pictures(entry: DigestEntry, trees: tuple[str, str] | None) -> str:
    """Link both sides of an image from the commits, since a summary cannot embed images."""
    view, finding = entry.view, entry.example
    if not (trees and view and view.kind == "image" and finding.rule in _COMMITTED):
        return ""
    paths = finding.remarks.paths or (finding.path, finding.path)
    files = (
        f"{quote(tree, ':/')}/{quote(os.fsencode(path))}"
        for tree, path in zip(trees, paths, strict=True)
    )
    before, after = (
        "" if size is None else f"![{side}]({file}?raw=true)"
        for side, file, size in zip(("before", "after"), files, view.delta.sizes, strict=True)
    )
    return f"| Before | After |\n|---|---|\n| {before} | {after} |"


def _others(entry: DigestEntry, limit: int) -> str:
    """List the other files. If they are many, those that show nothing new are collapsed."""
    others, unlisted = entry.others(limit, limit)
    items = list(map(_other, others))
    news = len(entry.others(0, min(limit, _OPEN_NEWS))[0])
    blocks = ["\n".join(items)]
    if len(items) - news > _OPEN_LIST:
        blocks = [
            "\n".join(items[:news]),
            *_folded_away(items[news:], "more place" if news else "place", "\n", 0),
        ]
    ending = [f"And {unlisted:,} more in the JSON report."] if unlisted else []
    return "\n\n".join(filter(None, [*blocks, *ending]))


def _other(other: Other) -> str:
    line = "".join(piece.text for piece in other.line)
    said = filter(None, (prose(other.remark), line and code(f"+{line}")))
    return ": ".join([f"- {code(other.place)}", *said])


def _folded_away(items: list[str], noun: str, between: str, open_up_to: int) -> list[str]:
    if len(items) <= open_up_to:
        return [between.join(items)]
    summary = f"<details><summary>{counted(len(items), noun)}</summary>"
    return [summary, between.join(items), "</details>"]


def _tail(hints: Sequence[str], notes: Sequence[str], room: int) -> str:
    """The closing hints and the notes, each within `room`. A hint is never cut."""
    last_first = (f"{fenced(hint)}\n\n" for hint in reversed(hints))
    blocks = _fitting(last_first, room)[::-1]
    if len(blocks) < len(hints):
        blocks.append("The rest is too long for this page: see the log or the JSON report.\n\n")
    remarks = _fitting((f"- Note: {prose(clipped(note, TEXT_LIMIT))}\n" for note in notes), room)
    if len(remarks) < len(notes):
        remarks.append(f"- And {counted(len(notes) - len(remarks), 'more note')}.\n")
    return "".join([*blocks, *remarks])


def _fitting(blocks: Iterator[str], room: int) -> list[str]:
    return fitting(blocks, room, _size)


def _size(text: str) -> int:
    return len(text.encode())

"""The entries of a report as lines of text: in full for a log, or two screens for a commit."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from golden_hooks.common.text import counted, visible
from golden_hooks.diff.drawing import MarkedLine
from golden_hooks.diff.excerpt import CONTEXT, LINE_LIMIT, Row
from golden_hooks.report.digest import first_screen
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.first_screen import Glance
from golden_hooks.report.digest.hints import Hints
from golden_hooks.report.digest.overview import Digest, fitting, omission
from golden_hooks.report.digest.parts import Part, location
from golden_hooks.report.styled import Line

_SCREEN = 45
_COLUMNS = 100
_FULL_ENTRIES = 50
_LISTED_ENTRIES = 200
_LISTED_HINTS = 3
_LISTED_APPROVALS = 5
_INDENT = ("  ", "")
_SOME = "To approve only some, put their ids into that command. `restore ID` takes one back."
_ELSEWHERE = "--format json lists all"


class _Detail(NamedTuple):
    diff_lines: int
    context: int
    files: int
    news: int
    """How many other files may be listed, as long as each shows something new."""
    remainder: int
    """How many edits of the remainder the first screen gives."""


_FULL = _Detail(LINE_LIMIT, CONTEXT, 5, 40, 16)
_BRIEF = _Detail(4, 1, 3, 4, 8)


def digest_lines(found: Digest, is_brief: bool) -> Iterator[Line]:
    entries = list(map(_without_renamed_values, found.entries)) if is_brief else found.entries
    hints = Hints(entries)
    for callout in found.callouts:
        yield [(f"! {visible(callout)}", "callout")]
    approved = [entry for entry in entries if is_brief and _is_approved(entry)]
    entries = [entry for entry in entries if not (is_brief and _is_approved(entry))]
    lines, is_cut = _entry_lines(entries, hints, is_brief=is_brief)
    yield from lines
    yield from _approvals(approved)
    if left_out := omission(finding for entry in entries for finding in entry.findings):
        yield [(left_out, "faint")]
    yield from _way_to_the_rest(found) if is_cut else ()
    for hint in hints.closing[-(_LISTED_HINTS if is_brief and is_cut else _FULL_ENTRIES) :]:
        yield from _hint(hint)
        yield []
    if sum(bool(entry.tag) for entry in entries) > 1:
        yield [(_SOME, "faint")]


def _entry_lines(
    entries: Sequence[DigestEntry], hints: Hints, *, is_brief: bool
) -> tuple[list[Line], bool]:
    """As many entries as fit, and whether any changed line is left out."""
    detail, lines = _FULL, []
    body = _fitting((_block(e, hints, detail) for e in entries), (1 + is_brief) * _SCREEN)
    if is_long := len(body) < len(entries):
        detail = _BRIEF if is_brief else _FULL
        lines = list(_first_screen(entries, detail.remainder))
        blocks = (_block(entry, hints, detail) for entry in entries[:_FULL_ENTRIES])
        body = _fitting(blocks, 2 * _SCREEN - 10 - _height(lines)) if is_brief else list(blocks)
        body = body or [_block(entries[0], hints, detail)]
    lines += (line for block in body for line in block)
    rest = entries[len(body) :]
    # A brief report still names deletions, and findings with no diff, which `diff` would not show.
    notable = [entry for entry in rest if not entry.view or entry.view.delta.sizes[1] is None]
    named = notable[:5] if is_brief else rest[: _LISTED_ENTRIES - len(body)]
    for entry in named:
        lines.append(_heading(entry, len(entry.parts) - 1))
    lines += _more(len(rest) - len(named), "more entry", "more entries")
    return lines, is_long or any(entry.is_cut(detail.diff_lines) for entry in entries)


def _way_to_the_rest(found: Digest) -> Iterator[Line]:
    if found.diff_command:
        yield [("To see every rewrite in full: ", "faint"), (found.diff_command, "")]
        yield []


def brief_lines(found: Digest) -> Iterator[Line]:
    """Changes as patterns and remainder within about two screens, whether approved or not."""
    hints = Hints(found.entries)
    lines, is_cut = _entry_lines(found.entries, hints, is_brief=True)
    yield from lines
    yield from _way_to_the_rest(found) if is_cut else ()
    yield from (line for hint in hints.closing[-_LISTED_HINTS:] for line in _hint(hint))


def diff_lines(rows: Iterable[Row]) -> Iterator[Line]:
    for row in rows:
        style = {"-": "-", "+": "+", " ": ""}.get(row.sign, "faint")
        # Highlight words only if part of the line is unchanged.
        partly = any(not changed and text.strip() for text, changed in row.pieces)
        words = [
            (text, f"{style}word" if changed and partly else style) for text, changed in row.pieces
        ]
        yield [(row.numbers, "faint"), (row.sign, style), *words]


def glance_lines(glance: Glance, shorten: Callable[[str], str] = str) -> Iterator[Line]:
    yield list(zip(map(visible, glance.caption(shorten)), ("", "strong", ""), strict=True))
    yield from (_signed(*line) for line in glance.lines)


def _is_approved(entry: DigestEntry) -> bool:
    """Whether a brief report may leave out its diff. One with a callout is always shown."""
    return entry.is_approved and not entry.callouts


def _without_renamed_values(entry: DigestEntry) -> DigestEntry:
    """Drop the diff of a rename, whose remarks already give the names and values."""
    if entry.parts[0].finding.rule != "renamed-snapshot":
        return entry
    parts = [Part(finding._replace(delta=None)) for finding in entry.findings]
    return DigestEntry(parts, entry.callouts)


def _approvals(entries: Sequence[DigestEntry]) -> Iterator[Line]:
    """List the approvals without their diffs, which the person who commits has already seen."""
    by_approval: dict[tuple[tuple[str, str], ...], list[DigestEntry]] = {}
    for entry in entries:
        by_approval.setdefault(tuple(entry.approval), []).append(entry)
    for approval, own in list(by_approval.items())[:_LISTED_APPROVALS]:
        others = len({(f.path, f.entry) for entry in own for f in entry.findings}) - 1
        yield _heading(own[0], others)
        for label, remark in approval:
            yield [_INDENT, (f"{label}: ", "faint"), (visible(remark), "")]
    yield from _more(len(by_approval) - _LISTED_APPROVALS, "more approval")
    if entries:
        yield [("Approved diffs are not shown: after the commit, `git show` has them.", "faint")]


def _first_screen(entries: Sequence[DigestEntry], edits: int) -> Iterator[Line]:
    if not any(entry.parts[0].sites for entry in entries):
        return
    patterns = first_screen.patterns(entries)
    yield [(f"{first_screen.tally(entries)}.", "strong")]
    if bulk := first_screen.bulk(entries):
        yield [(visible(bulk), "")]
    yield from ([_INDENT, *line] for glance in patterns for line in glance_lines(glance))
    if remainder := list(islice(first_screen.remainder(entries), edits + 1)):
        yield [("The remainder, least explained first:", "strong")]
        yield from ([_INDENT, *line] for one in remainder[:edits] for line in glance_lines(one))
        yield from [[_INDENT, ("and more below", "faint")]] if remainder[edits:] else ()
    yield []


def _fitting(blocks: Iterable[list[Line]], room: int) -> list[list[Line]]:
    return fitting(blocks, room, _height)


def _height(lines: Iterable[Line]) -> int:
    """How many rows of a terminal they take."""
    return sum(1 + sum(len(text) for text, _ in line) // _COLUMNS for line in lines)


def _block(entry: DigestEntry, hints: Hints, detail: _Detail) -> list[Line]:
    body = _body(entry, hints.beside(entry), detail)
    return [_heading(entry), *([_INDENT, *line] for line in body), []]


def _heading(entry: DigestEntry, others: int = 0) -> Line:
    finding = entry.example
    return [
        (f"{finding.severity} {visible(finding.rule)}", finding.severity),
        (f" {visible(location(finding))}" if finding.path else "", "strong"),
        (f": {visible(entry.message)}", ""),
        (f" (and {others:,} more)" * bool(others) + entry.tag, "faint"),
    ]


def _body(entry: DigestEntry, hints: Sequence[str], detail: _Detail) -> Iterator[Line]:
    for warning in entry.warnings:
        yield [(f"! {visible(warning)}", "callout")]
    for label, remark in entry.remarks:
        yield [(f"{label}: ", "faint"), (visible(remark), "")]
    yield from diff_lines(entry.rows(detail.diff_lines, detail.context))
    others, unlisted = entry.others(detail.files, detail.news)
    if others:
        yield [(f"{visible(entry.likeness())}:", "strong")]
        for finding, remark, line in others:
            label = visible(": ".join(filter(None, (location(finding), remark))))
            yield [_INDENT, (label, ""), *(_signed("+", line) if line else [])]
        yield from ([_INDENT, *line] for line in _more(unlisted, "more", "more"))
    for hint in hints[:_LISTED_HINTS]:
        yield from _hint(hint)
    yield from _more(len(hints) - _LISTED_HINTS, "more hint")


def _signed(sign: str, line: MarkedLine) -> Line:
    return [(f"  {sign}", sign), *((text, f"{sign}word" if new else sign) for text, new in line)]


def _hint(hint: str) -> Iterator[Line]:
    return ([(visible(line), "")] for line in hint.split("\n"))


def _more(number: int, noun: str, plural: str | None = None) -> Iterator[Line]:
    if number > 0:
        yield [(f"and {counted(number, noun, plural)}; {_ELSEWHERE}", "faint")]

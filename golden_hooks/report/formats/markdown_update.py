"""The Markdown of a long update: a first screen, and then the diffs, folded and without frills."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from golden_hooks.common.text import clipped, counted, visible
from golden_hooks.diff.excerpt import Row
from golden_hooks.report.digest import churn
from golden_hooks.report.digest import first_screen as opening
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.first_screen import Glance
from golden_hooks.report.digest.overview import fitting
from golden_hooks.report.digest.parts import TEXT_LIMIT, Part
from golden_hooks.report.formats.markdown_text import code, diff_line, fenced, longest_ticks, prose

_FRAME = 100
"""The characters that a section needs besides its heading and its rows, at most."""
_PATTERN_LINES = 12
"""How many lines of a pattern are drawn, as long as each shows something new."""
_USUAL = "was rewritten"

Paths = Mapping[str, str]
"""The short form of each path."""


class Block(NamedTuple):
    """One entry."""

    text: str
    heading: str = ""
    """If set, the text is rows of a diff. Neighbours with the same heading share one fold."""


def what_happened(entries: Sequence[DigestEntry], paths: Paths, room: int) -> str:
    """The count of changed lines, and as many patterns as fit into half of `room` characters."""
    if not any(entry.parts[0].sites for entry in entries):
        return ""
    said = f"### What happened\n\n{opening.tally(entries)}."
    if bulk := opening.bulk(entries, paths.__getitem__):
        said += f" {prose(bulk)}"
    return _in_brief(said, opening.patterns(entries), paths, room // 2) or f"{said}\n\n"


def remainder(entries: Sequence[DigestEntry], paths: Paths, room: int) -> str:
    title = "### The remainder, least explained first"
    return _in_brief(title, opening.remainder(entries), paths, room - len(title))


def moves(entries: Sequence[DigestEntry], paths: Paths, room: int) -> str:
    title = "### What moved"
    return _in_brief(
        title, islice(opening.moves(entries), _PATTERN_LINES), paths, room - len(title)
    )


def _in_brief(title: str, glances: Iterable[Glance], paths: Paths, room: int) -> str:
    """As many glances as fit into `room` characters, under a title. Empty if there are none."""
    rows = fitting((_glance(one, paths) for one in glances), room - _FRAME // 4, len)
    return f"{title}\n\n{_diff(''.join(rows))}" if rows else ""


def _glance(glance: Glance, paths: Paths) -> str:
    lines = (f"{sign} {''.join(text for text, _ in line)}\n" for sign, line in glance.lines)
    return _remark("".join(glance.caption(paths.__getitem__))) + "".join(lines)


def folds(entry: DigestEntry) -> bool:
    """Whether all that there is to say of an entry can be said in the rows of a diff."""
    finding, view = entry.parts[0].finding, entry.view
    return bool(view and view.kind != "image" and not finding.remarks.title)


def folded_block(entry: DigestEntry, paths: Paths, lines: int, listed: int, is_open: bool) -> Block:
    """An entry as rows: up to `lines` differing lines of a diff, and up to `listed` places."""
    finding = entry.parts[0].finding
    what = "Patterns" if entry.is_pattern else "Attention" if entry.is_urgent else "The remainder"
    heading = f"### {what}: {finding.severity} {code(finding.rule)}\n\n"
    if approval := [f"- **{label.title()}:** {prose(text)}\n" for label, text in entry.approval]:
        heading += f"{''.join(approval)}\n"
    heading += "<details open>" if entry.is_urgent or is_open else "<details>"
    rows = [_title(entry, paths), *(_remark(f"! {warning}") for warning in entry.warnings)]
    rows += [_remark(f"{label}: {text}") for label, text in entry.remarks[len(approval) :]]
    rows += _rows(entry.rows(lines, marked=False, examples=1))
    return Block("".join([*rows, *_others(entry, paths, lines, listed), "\n"]), heading)


def _title(entry: DigestEntry, paths: Paths) -> str:
    finding = entry.example
    said = "" if finding.statement.startswith(_USUAL) else finding.statement
    caption = Glance(finding, clipped(said, TEXT_LIMIT), name_width=TEXT_LIMIT).caption
    return _remark("".join(caption(paths.__getitem__)) + entry.tag)


def _others(entry: DigestEntry, paths: Paths, lines: int, listed: int) -> Iterator[str]:
    """The lines that the example does not stand for, or at least where they are."""
    example, *others = entry.parts
    if entry.kind is churn.NUMBERS:  # Each of these may be a result.
        parts = entry.parts
        for part in parts[:listed]:
            alone = DigestEntry([part])
            yield from [_title(alone, paths), *_rows(alone.rows(lines, marked=False))]
    else:
        news = 0 if entry.kind else min(listed, _PATTERN_LINES) if entry.is_pattern else listed
        drawn: dict[str, list[str]] = defaultdict(list)
        for finding, _, line in entry.others(0, news, examples=1)[0] if news else ():
            if text := "".join(piece.text for piece in line):
                drawn[finding.path].append(f"+ {finding.line or ''} │ {text}\n")
        parts = entry.parts if entry.is_pattern else others
        if parts:
            yield _remark("every place:" if entry.is_pattern else f"{entry.likeness()}:")
        for path, row in _places(parts[:listed], example.finding.statement, paths, listed):
            yield from [row, *drawn.pop(path, ())]
    if parts[listed:]:
        yield _remark(f"and {len(parts) - listed:,} more in the JSON report")


def _places(
    parts: Sequence[Part], usual: str, paths: Paths, listed: int
) -> Iterator[tuple[str, str]]:
    """Each file and its row, such as `a.snap:3,10-12`, with any statement but the usual."""
    found: dict[tuple[str, str], list[str]] = defaultdict(list)
    for part in parts:
        finding, above = part.finding, part.delta.starts[1] if part.delta else 0
        spans = found[finding.path, finding.statement]
        for _, _, c, d in part.hunks if part.sites else ():
            spans.append(f"{c + above}{f'-{d + above - 1}' * (d - c > 1)}")
        spans += [str(finding.line)] if finding.line and not part.sites else []
    for (path, statement), spans in found.items():
        lines = f":{','.join(spans[:listed])}{',…' * (len(spans) > listed)}" if spans else ""
        said = "" if statement == usual else f": {statement}"
        yield path, _remark(f"{clipped(paths[path], TEXT_LIMIT)}{lines}{clipped(said, TEXT_LIMIT)}")


def assembled(blocks: Iterable[Block], room: int) -> tuple[list[str], int]:
    """The sections of as many blocks as fit into `room` bytes, and the number of those blocks."""
    kept: list[Block] = []
    for block in blocks:
        room -= len(block.text.encode())
        if block.heading:
            is_first = not kept or kept[-1].heading != block.heading
            room -= 2 * longest_ticks(block.text) + is_first * (
                len(block.heading.encode()) + _FRAME
            )
        if room < 0:
            break
        kept.append(block)
    sections = []
    for heading, run in groupby(kept, lambda block: block.heading):
        texts = [block.text for block in run]
        if heading:
            summary = f"<summary>{counted(len(texts), 'entry', 'entries')}</summary>"
            texts = [f"{heading}{summary}\n\n{_diff(''.join(texts))}</details>\n\n"]
        sections += texts
    return sections, len(kept)


def _rows(rows: Iterable[Row]) -> list[str]:
    """With no context, one line number is enough."""
    return [
        f"{row.sign} {row.new or row.old} │ {row.text}\n" if row.numbers else f"{diff_line(row)}\n"
        for row in rows
    ]


def _remark(text: str) -> str:
    return f"# {visible(text)}\n"


def _diff(rows: str) -> str:
    return fenced(rows.rstrip("\n"), "diff") + "\n\n"

"""`--format markdown`: the whole report, for a job summary or a comment."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from golden_hooks.diff.excerpt import Row
from golden_hooks.report.digest.entries import TEXT_LIMIT, DigestEntry, Other, location
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.digest.grouping import grouped
from golden_hooks.report.digest.hints import Hints
from golden_hooks.report.verdict import Verdict, totals
from golden_hooks.text import clipped, counted, visible, visible_lines

SUMMARY_LIMIT = 1_000_000
"""In bytes. GitHub drops a job summary of more than 1 MiB whole."""
_OPEN_LIST = 5
_OPEN_NEWS = 10
_CLOSING_ROOM = 400
_HINT_ROOM = 200
# GitHub acts on mentions, references, addresses and emoji even behind a backslash, but never in
# a code span. So every word that is not plainly harmless goes into one.
_HARMLESS = re.compile(
    r"""[("']{0,2}(?!GH-\d)(?:\d+(?:[.,]\d+)+|[^\W_]+(?:['-][^\W_]+)*)%?[)"']{0,2}[,.;:!?]?""",
    re.IGNORECASE,
)


class _Detail(NamedTuple):
    diff_lines: int
    listed: int


_DETAILS = (_Detail(200, 2000), _Detail(40, 100), _Detail(5, 5))


def render(verdict: Verdict, limit: int = SUMMARY_LIMIT) -> str:
    """At most `limit` bytes: diffs and lists shorten first, and only then are entries left out."""
    findings = folded(verdict.report.findings)
    entries = grouped(findings)
    hints = Hints(entries)
    counts = prose(totals(findings, verdict.report))
    head = f"## golden-hooks: {prose(clipped(verdict.outcome, TEXT_LIMIT))}\n\n{counts}\n\n"
    tail = _tail(hints.closing, verdict.report.notes, limit // 8)
    room = limit - _size(head + tail) - _CLOSING_ROOM
    for detail in _DETAILS:
        sections = _fitting((_section(e, hints.beside(e), detail) for e in entries), room)
        if len(sections) == len(entries):
            break
    if hidden := sum(len(entry.findings) for entry in entries[len(sections) :]):
        more = counted(hidden, "more finding")
        sections.append(f"**{more} did not fit here.** The JSON report holds them all.\n\n")
    return f"{head}{''.join(sections)}{tail}".rstrip() + "\n"


def prose(text: str) -> str:
    """Text from a repository, for the middle of a line."""
    words = re.findall(r"`[^`]{1,500}`\S*|\S+", visible(text))  # A `command` stays whole.
    return " ".join(word if _HARMLESS.fullmatch(word) else code(word) for word in words)


def code(text: str) -> str:
    text = visible(text)
    ticks = "`" * (_longest_ticks(text) + 1)
    pad = " " if ticks[1:] or text != text.strip(" ") else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max(_longest_ticks(text) + 1, 3)
    return f"{fence}{language}\n{visible_lines(text)}\n{fence}"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _section(entry: DigestEntry, hints: Sequence[str], detail: _Detail) -> str:
    finding = entry.example
    where = code(location(finding)) if finding.path else code(finding.rule)
    others = len(entry.findings) - 1
    blocks = [
        f"### {finding.severity.title()} in {where}{f' and {others:,} more' if others else ''}",
        f"{code(finding.rule)}: {prose(entry.message)}",
    ]
    bullets = [f"- **Attention:** {_callout(warning)}" for warning in entry.warnings]
    bullets += [f"- **{label.title()}:** {prose(remark)}" for label, remark in entry.remarks]
    blocks.append("\n".join(bullets))
    if rows := entry.rows(detail.diff_lines):
        blocks.append(fenced("\n".join(map(_diff_line, rows)), "diff"))
    if others:
        blocks += [f"And {entry.likeness(code)}:", _others(entry, detail.listed)]
    fences = _fitting(map(fenced, hints), detail.listed * _HINT_ROOM)
    blocks += _folded_away(fences, "hint", "\n\n", 1)
    if left_out := len(hints) - len(fences):
        blocks.append(f"{counted(left_out, 'more hint')} in the JSON report.")
    return "".join(f"{block}\n\n" for block in blocks if block)


def _callout(text: str) -> str:
    """These sentences are ours, and quote a command or a glob in backticks."""
    parts = re.split(r"(?<!\S)`([^`]+)`(?!\S)", text)
    return " ".join(filter(None, (code(p) if at % 2 else prose(p) for at, p in enumerate(parts))))


def _diff_line(row: Row) -> str:
    """GitHub colours a line by its first character."""
    if not row.sign:
        return f"# {row.text.removeprefix(chr(92)).lstrip()}"
    return f"{row.sign} {row.numbers}{'│ ' if row.numbers else ''}{row.text}"


def _others(entry: DigestEntry, limit: int) -> str:
    """Rows that say something new stay in sight; the others are folded away if they are many."""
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
    """The hints and the notes, each within `room`. A hint is whole or absent."""
    last_first = (f"{fenced(hint)}\n\n" for hint in reversed(hints))
    blocks = _fitting(last_first, room)[::-1]
    if len(blocks) < len(hints):
        blocks.append("The rest is too long for this page: see the log or the JSON report.\n\n")
    remarks = _fitting((f"- Note: {prose(clipped(note, TEXT_LIMIT))}\n" for note in notes), room)
    if len(remarks) < len(notes):
        remarks.append(f"- And {counted(len(notes) - len(remarks), 'more note')}.\n")
    return "".join(["### What to do\n\n" if hints else "", *blocks, *remarks])


def _fitting(blocks: Iterator[str], room: int) -> list[str]:
    kept = []
    for block in blocks:
        room -= _size(block)
        if room < 0:
            break
        kept.append(block)
    return kept


def _size(text: str) -> int:
    return len(text.encode())

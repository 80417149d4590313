"""Lay the rows of a diff out in two columns, with terminal output in its colours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from golden_hooks.diff.excerpt import Row
from golden_hooks.report.views.escapes import Look, rgb
from golden_hooks.report.views.terminal import TerminalView
from golden_hooks.report.views.view import View

_STYLES = {"bold": "font-weight:700", "dim": "opacity:.65", "italic": "font-style:italic"}
_LINES = {"underline": "underline", "strike": "line-through"}


class Stretch(NamedTuple):
    text: str
    changed: bool
    css: str = ""


class Cell(NamedTuple):
    number: int | None
    stretches: Sequence[Stretch]


class Pair(NamedTuple):
    """One row of the table: a remark, or a line of either side or both."""

    old: Cell | None = None
    new: Cell | None = None
    is_context: bool = False
    remark: str | None = None


def side_by_side(rows: Sequence[Row], view: View | None) -> Iterator[Pair]:
    for is_change, group in groupby(rows, lambda row: row.sign in ("-", "+")):
        if is_change:
            yield from _paired(list(group), view)
            continue
        for row in group:
            if row.sign:
                line = _stretches(row, view)
                yield Pair(Cell(row.old, line), Cell(row.new, line), is_context=True)
            else:
                yield Pair(remark=row.text.removeprefix("\\").strip())


def _paired(rows: list[Row], view: View | None) -> Iterator[Pair]:
    """Pair each run of removed lines with the added lines that follow it."""
    hunks: list[tuple[list[Cell], list[Cell]]] = []
    for row in rows:
        if not hunks or (row.sign == "-" and hunks[-1][1]):
            hunks.append(([], []))
        is_new = row.sign == "+"
        hunks[-1][is_new].append(Cell(row.new if is_new else row.old, _stretches(row, view)))
    for old, new in hunks:
        yield from (Pair(*cells) for cells in zip_longest(old, new))


def _stretches(row: Row, view: View | None) -> list[Stretch]:
    if isinstance(view, TerminalView):
        return [Stretch(run.text, run.changed, _css(run.look)) for run in view.coloured(row)]
    return [Stretch(*piece) for piece in row.pieces if piece.text]


def _css(look: Look) -> str:
    """The CSS of a look. It holds no text from the output, and links are ignored."""
    ink, paper = rgb(look.foreground), rgb(look.background)
    if "reverse" in look.styles:
        ink, paper = paper or "var(--screen)", ink or "var(--screen-ink)"
    lines = " ".join(line for style, line in _LINES.items() if style in look.styles)
    rules = [rule for style, rule in _STYLES.items() if style in look.styles]
    named = {"color": ink, "background": paper, "text-decoration": lines}
    return ";".join([*rules, *(f"{name}:{value}" for name, value in named.items() if value)])

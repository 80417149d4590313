"""Lay the rows of a diff out in two columns, with terminal output in its colours."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from golden_hooks.diff.drawing import WIDTH, draw_unshortened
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


def side_by_side(rows: Sequence[Row], view: View | None, in_full: bool = False) -> Iterator[Pair]:
    """With `in_full`, the long lines that `rows` has shortened are drawn whole."""
    for old, new in _paired(rows):
        if old and not old.sign:
            yield Pair(remark=old.text.removeprefix("\\").strip())
            continue
        if in_full and any(map(is_long, filter(None, (old, new)))):
            before, after = draw_unshortened(old and _line(old), new and _line(new))
            old, new = old and old._replace(pieces=before), new and new._replace(pieces=after)
        yield Pair(
            old and Cell(old.old, _stretches(old, view)),
            new and Cell(new.new, _stretches(new, view)),
            is_context=bool(old and old.sign == " "),
        )


def is_long(row: Row) -> bool:
    """Whether the row's line is long enough to have been shortened."""
    return len(_line(row).removesuffix(b"\n")) > WIDTH


def _line(row: Row) -> bytes:
    """The line that a row was drawn from. Empty for a remark."""
    if row.source and row.old is not None:
        return row.source.old_lines[row.old - row.source.starts[0]]
    if row.source and row.new is not None:
        return row.source.new_lines[row.new - row.source.starts[1]]
    return b""


def _paired(rows: Sequence[Row]) -> Iterator[tuple[Row | None, Row | None]]:
    """Pair removed lines with the added ones that follow them. Any other row pairs with itself."""
    for is_change, group in groupby(rows, lambda row: row.sign in ("-", "+")):
        if not is_change:
            yield from ((row, row) for row in group)
            continue
        hunks: list[tuple[list[Row], list[Row]]] = []
        for row in group:
            if not hunks or (row.sign == "-" and hunks[-1][1]):
                hunks.append(([], []))
            hunks[-1][row.sign == "+"].append(row)
        for removed, added in hunks:
            yield from zip_longest(removed, added)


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

"""Terminal output: changes of the visible text first, then those of colour or style."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache

from golden_hooks.common.text import counted, decode, visible
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.excerpt import Row, remark
from golden_hooks.diff.words import changed_words
from golden_hooks.report.views.escapes import Look, StyledText, screen, spelt, without_escapes
from golden_hooks.report.views.view import Layer, View, paired_lines

STYLE = "colour or style changed"
_RAW = "`--format json` has the escape codes"
_SAME = "no visible text, colour or style changed: only how the escape codes spell them"


def view(path: str, delta: Delta) -> View | None:
    return TerminalView(delta)


class TerminalView(View):
    kind = "terminal"

    @cached_property
    def _text(self) -> Delta:
        sides = (self.delta.old, self.delta.new)
        old, new = (side and _encode(without_escapes(decode(side))) for side in sides)
        return Delta(old, new, starts=self.delta.starts)

    @cached_property
    def _style(self) -> Delta:
        """A delta of the looks alone, spelt out in words. Both sides have the new text."""
        was, now = _screen(self.delta.old), _screen(self.delta.new)
        after = list(map(spelt, now))
        before = after.copy()
        for old, new, is_edited in paired_lines(self._text):
            if was[old] != now[new] and not (is_edited and _looks(was[old]) == _looks(now[new])):
                before[new] = spelt(was[old])
        start = self.delta.starts[1]
        return Delta(*(_encode("\n".join(side)) for side in (before, after)), starts=(start, start))

    @cached_property
    def layers(self) -> Sequence[Layer]:
        both = (Layer(self._text), Layer(self._style, STYLE))
        return [layer for layer in both if not layer.delta.is_same]

    @property
    def triviality(self) -> str | None:
        return None if self.layers else _SAME

    @property
    def account(self) -> str | None:
        text, style = self._text.length, self._style.length
        said = [
            f"the text of {counted(text, 'line')} changed" if text else "no visible text changed"
        ]
        said += [f"colour or style changed in {counted(style, 'line')}"] if style else []
        return None if self.triviality else "; ".join([*said, _RAW])

    def rows(self, limit: int | None, context: int = 0) -> list[Row]:
        return super().rows(limit, context) if self.layers else [remark(_RAW)]

    def coloured(self, row: Row) -> list[StyledText]:
        """The whole line of `row` in its original colours, safe to print.

        Changed words are marked. Empty for a remark.
        """
        if not row.sign:
            return []
        old_start, new_start = self.delta.starts
        if row.new is not None:
            runs = _screen(self.delta.new)[row.new - new_start]
        elif row.old is not None and row.source is self._style:
            old = {new: old for old, new, _ in paired_lines(self._text)}.get(
                row.old - new_start, -1
            )
            runs = _screen(self.delta.old)[old]
        else:
            runs = _screen(self.delta.old)[(row.old or old_start) - old_start]
        text = "".join(run.text for run in runs)
        kept = "".join(piece.text for piece in row.pieces if not piece.changed)
        is_marked = row.source is not self._style and any(piece.changed for piece in row.pieces)
        spans = _spans(row, text, kept) if is_marked else []
        return [run._replace(text=visible(run.text)) for run in _marked(runs, spans)]


def _looks(runs: list[StyledText]) -> set[Look]:
    return {run.look for run in runs if run.text.strip()}


def _spans(row: Row, text: str, kept: str) -> list[slice]:
    """Where the changed words of a row lie in its uncut line."""
    if len(row.text) != len(text):
        return [change.new for change in changed_words(kept, text)]
    spans, at = [], 0
    for piece in row.pieces:
        spans += [slice(at, at + len(piece.text))] if piece.changed else []
        at += len(piece.text)
    return spans


def _marked(runs: list[StyledText], spans: list[slice]) -> list[StyledText]:
    marked = {at for span in spans for at in range(span.start, span.stop)}
    cells = ((character, run.look) for run in runs for character in run.text)
    parts: list[tuple[list[str], Look, bool]] = []
    for at, (character, look) in enumerate(cells):
        if not parts or parts[-1][1:] != (look, at in marked):
            parts.append(([], look, at in marked))
        parts[-1][0].append(character)
    return [StyledText("".join(text), look, changed) for text, look, changed in parts]


@lru_cache(maxsize=2)
def _screen(data: bytes | None) -> list[list[StyledText]]:
    return list(screen(decode(data or b"")))


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")

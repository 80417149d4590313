"""Read terminal output as a person sees it: text, and the colour and style of each stretch."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_NAMES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_PALETTE = (
    *("#000000", "#cd3131", "#0dbc79", "#e5e510", "#2472c8", "#bc3fbc", "#11a8cd", "#e5e5e5"),
    *("#666666", "#f14c4c", "#23d18b", "#f5f543", "#3b8eea", "#d670d6", "#29b8db", "#ffffff"),
)
_ON = {1: "bold", 2: "dim", 3: "italic", 4: "underline", 5: "blink", 7: "reverse", 9: "strike"}
_OFF = {22: (1, 2), 23: (3,), 24: (4,), 25: (5,), 27: (7,), 29: (9,)}
_SHOWN_ON_BLANKS = frozenset({"underline", "reverse", "strike"})
# Colours, styles and links. Any other escape moves or erases something, so it stays in the text.
_ESCAPE = re.compile(r"\x1b\[([0-9;:]{0,80})m|\x1b\]8;[^;\n\a\x1b]*;([^\n\a\x1b]*)(?:\a|\x1b\\)")

Colour = int | str | None
"""An index of the 256-colour palette, `#rrggbb`, or None for the terminal's default."""


class Look(NamedTuple):
    """The colours, styles and link that a terminal applies to text."""

    foreground: Colour = None
    background: Colour = None
    styles: frozenset[str] = frozenset()
    """Such as `bold`, `dim`, `italic`, `underline`, `reverse`, `strike`, or `code-53`."""
    link: str = ""

    def __str__(self) -> str:
        words = sorted(self.styles)
        words += [] if self.foreground is None else [_named(self.foreground)]
        words += [] if self.background is None else [f"on {_named(self.background)}"]
        return " ".join([*words, f"link {self.link}"] if self.link else words)


class StyledText(NamedTuple):
    """A stretch of text with one look."""

    text: str
    look: Look
    changed: bool = False


def rgb(colour: Colour) -> str | None:
    """The colour as `#rrggbb`, for a dark background."""
    if not isinstance(colour, int):
        return colour
    if colour < len(_PALETTE):
        return _PALETTE[colour]
    if colour >= 232:
        return "#" + f"{8 + 10 * (colour - 232):02x}" * 3
    steps = ((colour - 16) // 36, (colour - 16) // 6 % 6, (colour - 16) % 6)
    return "#" + "".join(f"{step and 55 + 40 * step:02x}" for step in steps)


def without_escapes(text: str) -> str:
    return _ESCAPE.sub("", text)


def screen(text: str) -> Iterator[list[StyledText]]:
    """Split each line into styled stretches. Output that looks the same gives the same result."""
    look = Look()
    for line in text.split("\n"):
        runs: list[StyledText] = []
        parts = _ESCAPE.split(line)
        for at in range(0, len(parts), 3):
            if at:
                codes, link = parts[at - 2 : at]
                look = look._replace(link=link) if codes is None else _after(look, codes)
            if parts[at] and runs and runs[-1].look == look:
                runs[-1] = StyledText(runs[-1].text + parts[at], look)
            elif parts[at]:
                runs.append(StyledText(parts[at], look))
        yield runs


def spelt(runs: list[StyledText]) -> str:
    """Write a line with its looks in words, as in `«bold red»error«»: gone`.

    A blank shows neither a foreground colour nor most styles, so it keeps the look before it.
    """
    parts, current = [], Look()
    for text, look, _ in runs:
        if _on_blanks(look) == _on_blanks(current) and look != current:
            lead = len(text) - len(text.lstrip(" \r"))
            parts.append(text[:lead])
            text = text[lead:]
        elif text.startswith(" ") and look != current:
            lead = len(text) - len(text.lstrip(" "))
            current = _on_blanks(look)
            parts.append(f"«{current}»{text[:lead]}")
            text = text[lead:]
        if text:
            parts.append(text if look == current else f"«{look}»{text}")
            current = look
    return "".join(parts)


@lru_cache(maxsize=256)
def _on_blanks(look: Look) -> Look:
    styles = frozenset(s for s in look.styles if s in _SHOWN_ON_BLANKS or s.startswith("code"))
    return Look(look.foreground if styles else None, look.background, styles, look.link)


@lru_cache(maxsize=4096)
def _after(look: Look, codes: str) -> Look:
    """Apply the codes of a Select Graphic Rendition sequence to a look."""
    fields = iter(codes.split(";"))
    for field in fields:
        head, *parts = field.split(":")
        code = int(head or 0)
        if code in (38, 48, 58):
            given = iter(parts[:1] + parts[-3:] if len(parts) > 3 else parts) if parts else fields
            colour = _extended(given)
            look = _coloured(look, code // 10, colour)
        elif code == 0:
            look = Look(link=look.link)
        elif code in (39, 49):
            look = _coloured(look, code // 10, None)
        elif code // 10 in (3, 4):
            look = _coloured(look, code // 10, code % 10)
        elif code // 10 in (9, 10) and code % 10 < 8:
            look = _coloured(look, code // 10 - 6, code % 10 + 8)
        elif code in _OFF:
            look = look._replace(styles=look.styles - {_ON[on] for on in _OFF[code]})
        else:
            name = _ON[code] if code in _ON and not parts else f"code-{field}"
            look = look._replace(styles=look.styles | {name})
    return look


def _extended(fields: Iterator[str]) -> Colour:
    def number() -> int:
        return min(int(next(fields, "").partition(":")[0] or 0), 255)

    return number() if number() == 5 else f"#{number():02x}{number():02x}{number():02x}"


def _coloured(look: Look, target: int, colour: Colour) -> Look:
    if target == 3:
        return look._replace(foreground=colour)
    if target == 4:
        return look._replace(background=colour)
    return look._replace(styles=look.styles | {f"code-58:{colour}"})


def _named(colour: int | str) -> str:
    if isinstance(colour, str):
        return colour
    return f"colour-{colour}" if colour > 15 else "bright-" * (colour > 7) + _NAMES[colour % 8]

"""Remove noise from output before it is compared: colour codes, line ends and masked text.

A mask is a pattern whose matches are replaced by a placeholder.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from golden_hooks.baselines.faults import BaselineFault
from golden_hooks.common import patterns
from golden_hooks.common.text import clipped, decode

if TYPE_CHECKING:
    import regex

COUNT_LIMIT = 100
SECONDS = 5.0
"""How long one mask may take, plus a second for each million characters."""

REPO_PATH, TEMP_PATH, OSC = "repo-path", "temp-path", "osc"
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?"
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
_PATH_REST = r"""[^\s"'`:;,<>()\[\]{}]+"""
# Stored baselines depend on these patterns: never change one, add a name instead.
NAMED = {
    "timestamp": (
        rf"\b(?:\d{{4}}-\d\d-\d\d[T ]{_CLOCK}(?:Z|[+-]\d\d:?\d\d)?"
        rf"|{_DAY}, \d\d? {_MONTH} \d{{4}} {_CLOCK}(?: (?:GMT|UTC|[+-]\d{{4}}))?"
        rf"|{_DAY} {_MONTH} [ \d]\d {_CLOCK}(?: [A-Z]{{3,5}})? \d{{4}}"
        rf"|(?<!:){_CLOCK}(?![:\d]))"
    ),
    "uuid": r"(?i)(?<![0-9a-f])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?![0-9a-f])",
    "duration": (
        r"(?<![\w.])(?:\d+h)?(?:\d+m)?\d+(?:\.\d+)?(?:e-\d+)? ?"
        r"(?:[nuµμm]?s|m?secs?|(?:nano|micro|milli)?seconds?)\b"
    ),
    "address": r"\b0x[0-9a-fA-F]{6,16}\b",
    TEMP_PATH: r"(?:/private)?(?:/var/folders|(?:/var)?/tmp)|[A-Za-z]:[\\/]\S{0,200}?[\\/]Temp",
    REPO_PATH: "",
    # Terminal codes for window titles and hyperlinks. A link's text is kept.
    OSC: r"\x1b\][0128];[^\x07\x1b\n]*+(?:\x07|\x1b\\)",
}
PLACEHOLDER = f"<(?:masked|{'|'.join(NAMED)})>"
_CSI = rb"\x1b\[[0-9;?]*[\x20-\x2f]*[\x40-\x7e]"


class Mask(NamedTuple):
    """A user's `pattern`, or one of the NAMED masks."""

    pattern: str | None = None
    name: str | None = None
    why: str = ""
    varied: bool | None = None
    """Whether the text that it hides differed between two runs; None if there was only one."""

    @property
    def label(self) -> str:
        return f"<{self.name}>" if self.name else f"/{self.pattern}/"


class Masked(NamedTuple):
    """Output with its masks applied, and the text that each mask matched."""

    data: bytes
    hidden: dict[Mask, list[str]]


Masker = Callable[[bytes, Sequence[Mask], Sequence[str]], Masked]


def masked(data: bytes, masks: Sequence[Mask], roots: Sequence[str] = ()) -> Masked:
    """Apply masks in order. `roots` are the paths of the repository.

    Raises BaselineFault for a pattern that is malformed or times out.
    """
    if not masks:
        return Masked(data, {})
    if len(masks) > COUNT_LIMIT:
        raise BaselineFault(
            "mask-invalid", f"there are over {COUNT_LIMIT} masks", "join some with |"
        )
    text = decode(data)
    hidden: dict[Mask, list[str]] = {}
    # The order matters: a path mask could swallow the end of an OSC link, and temp-path would match
    # a repository that lies in a temp folder.
    for mask in sorted(
        dict.fromkeys(masks), key=lambda mask: (mask.name != OSC, mask.name != REPO_PATH)
    ):
        text, hidden[mask] = _apply(mask, text, roots, SECONDS + len(data) / 1e6)
    return Masked(text.encode("utf-8", "surrogateescape"), hidden)


def compiled(pattern: str) -> regex.Pattern[str]:
    try:
        return patterns.compiled(pattern)
    except ValueError as error:
        cause = f"the mask /{clipped(pattern, 200)}/ is not usable: {error}"
        raise BaselineFault("mask-invalid", cause, "correct it") from error


def _apply(mask: Mask, text: str, roots: Sequence[str], seconds: float) -> tuple[str, list[str]]:
    hidden: list[str] = []
    # Programs send OSC codes to some terminals only, so a placeholder would itself be noise.
    placeholder = "" if mask.name == OSC else f"<{mask.name or 'masked'}>"

    def hide(match: regex.Match[str]) -> str:
        if not match[0]:
            return ""
        hidden.append(match[0])
        return placeholder

    pattern = compiled(_pattern(mask, roots))
    try:
        # Keep the GIL: taking it back after each match would use up the timeout.
        return pattern.sub(hide, text, concurrent=False, timeout=seconds), hidden
    except (TimeoutError, MemoryError) as error:
        raise BaselineFault(
            "mask-timeout",
            f"the mask {mask.label} was stopped at its time limit of {seconds:.0f} s",
            "rewrite it without nested or overlapping repeats",
        ) from error


def _pattern(mask: Mask, roots: Sequence[str]) -> str:
    if mask.name == REPO_PATH:
        return rf"(?:{_any_of(roots)})(?![\w-]|\.\w)"
    if mask.name == TEMP_PATH:
        folders = _any_of([os.environ.get(name, "") for name in ("TMPDIR", "TEMP", "TMP")])
        return rf"(?<![\w.>-])(?:{folders}|{NAMED[TEMP_PATH]})[\\/]{_PATH_REST}"
    return NAMED[mask.name] if mask.name else mask.pattern or ""


def _any_of(folders: Sequence[str]) -> str:
    """Build a pattern that matches these folders, with `/`, backslashes or escaped ones."""
    spellings = {
        spelling
        for folder in folders
        if (path := folder.rstrip("/\\"))
        for spelling in (path, path.replace("\\", "/"), path.replace("\\", "\\\\"))
    }
    return "|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) or "(?!)"


def normalized(data: bytes, *, strip_ansi: bool = False, normalize_eol: bool = False) -> bytes:
    """Strip ANSI codes and normalise line ends, exactly as golden-lock does."""
    if strip_ansi:
        data = re.sub(_CSI, b"", data)
    return with_lf(data) if normalize_eol else data


def with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")

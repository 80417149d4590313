"""Go's panics, and the messages of its compiler and tests."""

from __future__ import annotations

import re
from itertools import pairwise

from golden_hooks.rewind.diagnostics.model import (
    EXACT,
    FRAME_LIMIT,
    INFERRED,
    NUMBER,
    Diagnostic,
    Frame,
)

_HEADER = re.compile(r"(panic|fatal error): (.*)")
_GOROUTINE = re.compile(r"goroutine \d+ [^\[]*+\[.+\]:")
_PLACE = re.compile(rf"\t(.+\.(?:go|s)):{NUMBER}(?: .*)?")
_MESSAGE = re.compile(rf" *+(\S+\.go):{NUMBER}(?::{NUMBER})?: (.+)")
_LIBRARY = re.compile(r"(?:^|/src/)(?:runtime|testing|internal/(?:runtime|sync))/")


def panic(lines: list[str]) -> Diagnostic | None:
    header = next(filter(None, map(_HEADER.fullmatch, lines)), None)
    start = next((at for at, line in enumerate(lines) if _GOROUTINE.fullmatch(line)), None)
    if start is None:
        # C compilers, too, say "fatal error".
        if header is None or header[1] != "panic":
            return None
        return Diagnostic("go", "panic", header[2], header[0], confidence=INFERRED)
    frames = [
        Frame(function.strip(), match[1], int(match[2]), None, line.strip())
        for function, line in pairwise(lines[start : start + 2 * FRAME_LIMIT + 1])
        if (match := _PLACE.fullmatch(line))
    ]
    place = next((frame for frame in frames if not _LIBRARY.search(frame.file)), None)
    kind, said, line = header.group(1, 2, 0) if header else ("panic", None, lines[start])
    confidence = EXACT if header else INFERRED
    return Diagnostic("go", kind, said, line, place, frames, confidence=confidence)


def message(lines: list[str]) -> Diagnostic | None:
    """Parse a compiler error or a test's log line. Only the compiler gives a column."""
    if not (match := next(filter(None, map(_MESSAGE.fullmatch, lines)), None)):
        return None
    column = int(match[3]) if match[3] else None
    place = Frame(None, match[1], int(match[2]), column, match[0].strip())
    kind = "CompilerError" if column else None
    return Diagnostic("go", kind, match[4], match[0], place, confidence=INFERRED)

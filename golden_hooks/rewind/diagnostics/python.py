"""Python's tracebacks, and the failures that pytest prints."""

from __future__ import annotations

import re
from collections.abc import Iterator

from golden_hooks.rewind.diagnostics.model import (
    EXACT,
    FRAME_LIMIT,
    INFERRED,
    NUMBER,
    Diagnostic,
    Frame,
)

_HEADER = "Traceback (most recent call last):"
_LINKS = ("During handling of the above exception", "The above exception was the direct cause")
_FRAME = re.compile(rf'File "([^"]+)", line {NUMBER}(?:, in (.+))?')
_EXCEPTION = re.compile(r"([^\W\d][\w.<>]*+)(?:: ?(.*))?")
_PYTEST_PLACE = re.compile(rf"(\S+\.py):{NUMBER}: (?:in \S+|([A-Za-z_][\w.]*))")


def traceback(lines: list[str]) -> Diagnostic | None:
    """Parse the last traceback. Its cause is the first traceback of the same chain."""
    main = first = None
    for found, is_linked in _tracebacks(lines):
        first = (first or main) if is_linked else None
        main = found
    return main and main._replace(cause=first)


def _tracebacks(lines: list[str]) -> Iterator[tuple[Diagnostic, bool]]:
    frames: list[Frame] = []
    margin, is_open, is_linked = 0, False, False
    for line in lines:
        # An exception group prints a border, and test runners indent what they capture.
        content = line.lstrip(" |+")
        indent = len(line) - len(content)
        if content.endswith(_HEADER):
            frames, margin, is_open = [], indent, True
        elif match := _FRAME.fullmatch(content):
            margin, is_open = margin if is_open else max(indent - 2, 0), True
            frames.append(Frame(match[3], match[1], int(match[2]), None, content))
        elif content.startswith(_LINKS):
            is_linked = True
        elif is_open and indent <= margin and (match := _EXCEPTION.fullmatch(content)):
            yield _diagnostic(match[1], match[2], content, frames), is_linked
            frames, is_open, is_linked = [], False, False
    if is_open:
        yield _diagnostic(None, None, frames[-1].raw if frames else _HEADER, frames), is_linked


def _diagnostic(
    kind: str | None, message: str | None, header: str, frames: list[Frame]
) -> Diagnostic:
    place, confidence = frames[-1] if frames else None, EXACT if kind else INFERRED
    found = Diagnostic("python", kind, message, header, place, frames[-FRAME_LIMIT:])
    return found._replace(confidence=confidence)


def pytest_failure(lines: list[str]) -> Diagnostic | None:
    """Parse the first `E   ...` line, with the location that ends its section or precedes it."""
    said = place = kind = None
    for line in lines:
        if line.startswith("E   "):
            said = said or line[1:].strip()
        elif said and line.startswith(("___", "===")):
            break
        elif match := _PYTEST_PLACE.fullmatch(line):
            place, kind = Frame(None, match[1], int(match[2]), None, line), match[3]
    if not (said and place):
        return None
    named = _EXCEPTION.fullmatch(said)
    kind, message = (named[1], named[2]) if named else (kind, said)
    return Diagnostic("python", kind, message, said, place, confidence=INFERRED)

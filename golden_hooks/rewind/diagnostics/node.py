"""The errors and stacks that Node prints."""

from __future__ import annotations

import re
from itertools import islice
from urllib.parse import unquote

from golden_hooks.rewind.diagnostics.model import (
    FRAME_LIMIT,
    INFERRED,
    NUMBER,
    Diagnostic,
    Frame,
)

_CAUSE = "[cause]:"
_CAUSE_LIMIT = 8
_HEADER = re.compile(r"(?:Uncaught )?(\w*(?:Error|Exception))(?: \[(\w+)\])?(?:: ?(.*))?")
_PLACE = re.compile(rf"(.+):{NUMBER}:{NUMBER}")
_SOURCE = re.compile(rf"(.+\.[cm]?[jt]sx?):{NUMBER}")
_CODE = re.compile(r"\b(?!ERROR\b)E(?:RR_[A-Z_]+|AI_[A-Z]+|[A-Z]{3,})\b")
_CODE_PROPERTY = re.compile(r" {2}code: '(\w+)',?")


def stack(lines: list[str], depth: int = 0) -> Diagnostic | None:
    """Parse the first error that has stack frames."""
    start = next((at for at, line in enumerate(lines) if _frame(line)), None)
    if start is None:
        return None
    end = next((at for at in range(start, len(lines)) if _CAUSE in lines[at]), len(lines))
    frames = list(islice(filter(None, map(_frame, lines[start:end])), FRAME_LIMIT))
    own = next((it for it in frames if not it.file.startswith(("node:", "internal/"))), None)
    found = next(filter(None, map(_error, reversed(lines[:start]))), None)
    if found is None:
        opening = next((line.strip() for line in lines if line), "")
        found = Diagnostic("node", "Error", opening, opening, confidence=INFERRED)
    cause = None
    if end < len(lines) and depth < _CAUSE_LIMIT:
        rest = [lines[end].partition(_CAUSE)[2], *lines[end + 1 :]]
        cause = stack(rest, depth + 1) or bare_error(rest[:1])
    stated = next(filter(None, map(_CODE_PROPERTY.fullmatch, lines[start:end])), None)
    code = stated[1] if stated else found.error_code
    place = own or _quoted_source(lines[:start])
    return found._replace(place=place, frames=frames, cause=cause, error_code=code)


def bare_error(lines: list[str]) -> Diagnostic | None:
    """Parse an error line without frames, which could also come from another language."""
    found = next((it for it in map(_error, lines) if it and it.message), None)
    return found and found._replace(confidence=INFERRED)


def _error(line: str) -> Diagnostic | None:
    if not (match := _HEADER.fullmatch(line.strip())):
        return None
    mentioned = _CODE.search(match[3] or "")
    code = match[2] or (mentioned[0] if mentioned else None)
    return Diagnostic("node", match[1], match[3], line, error_code=code)


def _frame(line: str) -> Frame | None:
    raw = line.strip().removesuffix(" {").removesuffix(",")
    if not raw.startswith("at "):
        return None
    function, where = None, raw[3:].removeprefix("async ")
    if where.endswith(")"):
        function, _, where = where[:-1].partition(" (")
    match = _PLACE.fullmatch(where)
    # Three numbers are a time of day. Rust's backtraces have such lines too.
    if not match or match[1][-2:].isdigit() or match[1].endswith(".rs"):
        return None
    return Frame(function, _path(match[1]), int(match[2]), int(match[3]), raw)


def _quoted_source(lines: list[str]) -> Frame | None:
    """Locate a syntax error from the position that Node prints first, as it has no frame."""
    match = next(filter(None, map(_SOURCE.fullmatch, lines)), None)
    return match and Frame(None, _path(match[1]), int(match[2]), None, match[0])


def _path(name: str) -> str:
    if not name.startswith("file://"):
        return name
    return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(name.removeprefix("file://")))

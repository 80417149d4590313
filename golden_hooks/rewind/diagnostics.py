"""Parse the error and its location from the output of a failed program."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple
from urllib.parse import unquote

LINES_AT_EACH_END = 5000
LINE_LENGTH = 1000
EXACT, INFERRED, UNKNOWN = "EXACTLY_PARSED", "INFERRED", "UNKNOWN"
FRAME_LIMIT = 100
NUMBER = r"([0-9]{1,9})"
_RUNTIMES = {"python": "cpython", "rust": "rustc", "go": "go", "node": "v8"}


class Frame(NamedTuple):
    function: str | None
    file: str
    line: int
    column: int | None
    raw: str


class Diagnostic(NamedTuple):
    language: str | None
    error_type: str | None
    message: str | None
    header: str
    place: Frame | None = None
    frames: Sequence[Frame] = ()
    error_code: str | None = None
    cause: Diagnostic | None = None
    confidence: str = EXACT

    def to_json(self) -> dict[str, Any]:
        place = self.place
        confidence = self.confidence if self.language else UNKNOWN
        fields = {
            "language": self.language,
            "errorType": self.error_type,
            "errorCode": self.error_code,
            "location": place,
            "message": self.message,
        }
        known = confidence if self.language else INFERRED
        return {
            "language": self.language,
            "runtime": _RUNTIMES.get(self.language or ""),
            "errorType": self.error_type,
            "errorCode": self.error_code,
            "message": self.message,
            "sourceFile": place and place.file,
            "line": place and place.line,
            "column": place and place.column,
            "stackFrames": [frame._asdict() for frame in self.frames],
            "nestedCause": self.cause and self.cause.to_json(),
            "confidence": confidence,
            "confidenceByField": {
                key: known if value else UNKNOWN for key, value in fields.items()
            },
            "rawEvidenceSnippet": self.header.strip(),
        }


def diagnose(stderr: str, stdout: str) -> dict[str, Any] | None:
    """Find the error in the output, in the form that the ledger stores; None without output."""
    streams = [_lines(stream.strip("\n")) for stream in (stderr, stdout) if stream.strip()]
    for tier in _TIERS:
        for lines in streams:
            for parse in tier:
                if found := parse(lines):
                    return found.to_json()
    if not streams:
        return None
    opening = (stderr.strip() or stdout.strip())[:LINE_LENGTH]
    return Diagnostic(None, None, opening.partition("\n")[0].strip(), opening[:300]).to_json()


def _lines(stream: str) -> list[str]:
    *first, rest = stream.split("\n", LINES_AT_EACH_END)
    last = rest.rsplit("\n", LINES_AT_EACH_END)[-LINES_AT_EACH_END:]
    return [line[:LINE_LENGTH].rstrip() for line in (*first, *last)]


# Python: tracebacks, and the failures that pytest prints.

_PYTHON_HEADER = "Traceback (most recent call last):"
_PYTHON_LINKS = (
    "During handling of the above exception",
    "The above exception was the direct cause",
)
_PYTHON_FRAME = re.compile(rf'File "([^"]+)", line {NUMBER}(?:, in (.+))?')
_PYTHON_EXCEPTION = re.compile(r"([^\W\d][\w.<>]*+)(?:: ?(.*))?")
_PYTEST_PLACE = re.compile(rf"(\S+\.py):{NUMBER}: (?:in \S+|([A-Za-z_][\w.]*))")


def _python_traceback(lines: list[str]) -> Diagnostic | None:
    """Parse the last traceback. Its cause is the first traceback of the same chain."""
    main = first = None
    for found, is_linked in _python_tracebacks(lines):
        first = (first or main) if is_linked else None
        main = found
    return main and main._replace(cause=first)


def _python_tracebacks(lines: list[str]) -> Iterator[tuple[Diagnostic, bool]]:
    frames: list[Frame] = []
    margin, is_open, is_linked = 0, False, False
    for line in lines:
        # An exception group prints a border, and test runners indent what they capture.
        content = line.lstrip(" |+")
        indent = len(line) - len(content)
        if content.endswith(_PYTHON_HEADER):
            frames, margin, is_open = [], indent, True
        elif match := _PYTHON_FRAME.fullmatch(content):
            margin, is_open = margin if is_open else max(indent - 2, 0), True
            frames.append(Frame(match[3], match[1], int(match[2]), None, content))
        elif content.startswith(_PYTHON_LINKS):
            is_linked = True
        elif is_open and indent <= margin and (match := _PYTHON_EXCEPTION.fullmatch(content)):
            yield _python_diagnostic(match[1], match[2], content, frames), is_linked
            frames, is_open, is_linked = [], False, False
    if is_open:
        yield (
            _python_diagnostic(None, None, frames[-1].raw if frames else _PYTHON_HEADER, frames),
            is_linked,
        )


def _python_diagnostic(
    kind: str | None, message: str | None, header: str, frames: list[Frame]
) -> Diagnostic:
    place, confidence = frames[-1] if frames else None, EXACT if kind else INFERRED
    found = Diagnostic("python", kind, message, header, place, frames[-FRAME_LIMIT:])
    return found._replace(confidence=confidence)


def _pytest_failure(lines: list[str]) -> Diagnostic | None:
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
    named = _PYTHON_EXCEPTION.fullmatch(said)
    kind, message = (named[1], named[2]) if named else (kind, said)
    return Diagnostic("python", kind, message, said, place, confidence=INFERRED)


# Rust: compiler errors and panics.

_RUST_ERROR = re.compile(r"error(?:\[(\w+)\])?: (.*)")
_RUST_SPAN = re.compile(rf" *+--> (.+):{NUMBER}:{NUMBER}")
_RUST_PANIC = re.compile(r"thread '[^']*'(?: \(\d+\))? panicked at (.+)")
_RUST_SITE = re.compile(rf"(.+):{NUMBER}:{NUMBER}:?")


def _rust_error(lines: list[str]) -> Diagnostic | None:
    """Parse the first compiler error or panic, ignoring Cargo's closing `error:` line."""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if match := _RUST_ERROR.fullmatch(line):
            code, place = match[1], _rust_place(_RUST_SPAN.fullmatch(following))
            if place or re.fullmatch(r"E\d{4}", code or ""):
                kind = f"CompilerError[{code}]" if code else "CompilerError"
                return Diagnostic("rust", kind, match[2], line, place, error_code=code)
        elif match := _RUST_PANIC.fullmatch(line):
            # Before Rust 1.73 the message came in quotes before the location.
            quoted, _, site = match[1].rpartition("', ")
            message = quoted[1:] or following or None
            return Diagnostic(
                "rust", "panic", message, line, _rust_place(_RUST_SITE.fullmatch(site))
            )
    return None


def _rust_place(match: re.Match[str] | None) -> Frame | None:
    return match and Frame(None, match[1], int(match[2]), int(match[3]), match[0].strip())


# Go: panics, and the messages of the compiler and of tests.

_GO_HEADER = re.compile(r"(panic|fatal error): (.*)")
_GOROUTINE = re.compile(r"goroutine \d+ [^\[]*+\[.+\]:")
_GO_PLACE = re.compile(rf"\t(.+\.(?:go|s)):{NUMBER}(?: .*)?")
_GO_MESSAGE = re.compile(rf" *+(\S+\.go):{NUMBER}(?::{NUMBER})?: (.+)")
_GO_LIBRARY = re.compile(r"(?:^|/src/)(?:runtime|testing|internal/(?:runtime|sync))/")


def _go_panic(lines: list[str]) -> Diagnostic | None:
    header = next(filter(None, map(_GO_HEADER.fullmatch, lines)), None)
    start = next((at for at, line in enumerate(lines) if _GOROUTINE.fullmatch(line)), None)
    if start is None:
        # C compilers, too, say "fatal error".
        if header is None or header[1] != "panic":
            return None
        return Diagnostic("go", "panic", header[2], header[0], confidence=INFERRED)
    frames = [
        Frame(function.strip(), match[1], int(match[2]), None, line.strip())
        for function, line in pairwise(lines[start : start + 2 * FRAME_LIMIT + 1])
        if (match := _GO_PLACE.fullmatch(line))
    ]
    place = next((frame for frame in frames if not _GO_LIBRARY.search(frame.file)), None)
    kind, said, line = header.group(1, 2, 0) if header else ("panic", None, lines[start])
    confidence = EXACT if header else INFERRED
    return Diagnostic("go", kind, said, line, place, frames, confidence=confidence)


def _go_message(lines: list[str]) -> Diagnostic | None:
    """Parse a compiler error or a test's log line. Only the compiler gives a column."""
    if not (match := next(filter(None, map(_GO_MESSAGE.fullmatch, lines)), None)):
        return None
    column = int(match[3]) if match[3] else None
    place = Frame(None, match[1], int(match[2]), column, match[0].strip())
    kind = "CompilerError" if column else None
    return Diagnostic("go", kind, match[4], match[0], place, confidence=INFERRED)


# Node: errors and their stacks.

_NODE_CAUSE = "[cause]:"
_CAUSE_LIMIT = 8
_NODE_HEADER = re.compile(r"(?:Uncaught )?(\w*(?:Error|Exception))(?: \[(\w+)\])?(?:: ?(.*))?")
_NODE_PLACE = re.compile(rf"(.+):{NUMBER}:{NUMBER}")
_NODE_SOURCE = re.compile(rf"(.+\.[cm]?[jt]sx?):{NUMBER}")
_NODE_CODE = re.compile(r"\b(?!ERROR\b)E(?:RR_[A-Z_]+|AI_[A-Z]+|[A-Z]{3,})\b")
_NODE_CODE_PROPERTY = re.compile(r" {2}code: '(\w+)',?")


def _node_stack(lines: list[str], depth: int = 0) -> Diagnostic | None:
    """Parse the first error that has stack frames."""
    start = next((at for at, line in enumerate(lines) if _node_frame(line)), None)
    if start is None:
        return None
    end = next((at for at in range(start, len(lines)) if _NODE_CAUSE in lines[at]), len(lines))
    frames = list(islice(filter(None, map(_node_frame, lines[start:end])), FRAME_LIMIT))
    own = next(
        (frame for frame in frames if not frame.file.startswith(("node:", "internal/"))), None
    )
    found = next(filter(None, map(_node_error, reversed(lines[:start]))), None)
    if found is None:
        opening = next((line.strip() for line in lines if line), "")
        found = Diagnostic("node", "Error", opening, opening, confidence=INFERRED)
    cause = None
    if end < len(lines) and depth < _CAUSE_LIMIT:
        rest = [lines[end].partition(_NODE_CAUSE)[2], *lines[end + 1 :]]
        cause = _node_stack(rest, depth + 1) or _node_bare_error(rest[:1])
    stated = next(filter(None, map(_NODE_CODE_PROPERTY.fullmatch, lines[start:end])), None)
    code = stated[1] if stated else found.error_code
    place = own or _node_quoted_source(lines[:start])
    return found._replace(place=place, frames=frames, cause=cause, error_code=code)


def _node_bare_error(lines: list[str]) -> Diagnostic | None:
    """Parse an error line without frames, which could also come from another language."""
    found = next((error for error in map(_node_error, lines) if error and error.message), None)
    return found and found._replace(confidence=INFERRED)


def _node_error(line: str) -> Diagnostic | None:
    if not (match := _NODE_HEADER.fullmatch(line.strip())):
        return None
    mentioned = _NODE_CODE.search(match[3] or "")
    code = match[2] or (mentioned[0] if mentioned else None)
    return Diagnostic("node", match[1], match[3], line, error_code=code)


def _node_frame(line: str) -> Frame | None:
    raw = line.strip().removesuffix(" {").removesuffix(",")
    if not raw.startswith("at "):
        return None
    function, where = None, raw[3:].removeprefix("async ")
    if where.endswith(")"):
        function, _, where = where[:-1].partition(" (")
    match = _NODE_PLACE.fullmatch(where)
    # Skip a time of day such as `at 12:30:45`, and the similar lines of a Rust backtrace.
    if not match or match[1][-2:].isdigit() or match[1].endswith(".rs"):
        return None
    return Frame(function, _node_path(match[1]), int(match[2]), int(match[3]), raw)


def _node_quoted_source(lines: list[str]) -> Frame | None:
    """Locate a syntax error from the position that Node prints first, as it has no frame."""
    match = next(filter(None, map(_NODE_SOURCE.fullmatch, lines)), None)
    return match and Frame(None, _node_path(match[1]), int(match[2]), None, match[0])


def _node_path(name: str) -> str:
    if not name.startswith("file://"):
        return name
    return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(name.removeprefix("file://")))


# A real stack trace, in either stream, takes precedence over text that resembles one.
_TIERS = (
    (_python_traceback, _rust_error, _go_panic, _node_stack),
    (_pytest_failure, _go_message, _node_bare_error),
)

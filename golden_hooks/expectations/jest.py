"""The snapshot files of Jest, Vitest, Bun, node:test and Deno.

These tools run the file as JavaScript, where a later entry overrides an earlier one. So a file is
readable only if it holds nothing but plain entries with distinct names. Escapes that the tools
never write are refused too: one could respell another entry's name, or be a syntax error that makes
the tool ignore the whole file.
"""

from __future__ import annotations

import re

from golden_hooks.expectations.entries import Match, numbered, read_entries, utf8
from golden_hooks.expectations.model import Expectation, UnreadableFile

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?(?://[ -~]*+\r?\n)?")
_DENO_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?export const snapshot = \{\};(?:\r?\n)?")
# node:test escapes names as JSON does, and Bun writes `\x1B`. A lone surrogate is refused.
_ESCAPE = (
    rb'\\([`\\$"bfnrt]|x[0-9a-fA-F]{2}|u(?![dD][89a-fA-F])[0-9a-fA-F]{4}'
    rb"|u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})"
)
_CONTROLS = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t"}
_TEXT = rb"(?:[^`\\$]++|%s|\$(?!\{)|(?!))" % _ESCAPE.replace(b"(", b"(?:", 1)
_ENTRY = re.compile(rb"\s*+exports\[`(%s++)`\] = `(%s*+)`;(?:\r?\n)?" % (_TEXT, _TEXT))
_DENO_ENTRY = re.compile(_ENTRY.pattern.replace(b"exports", b"snapshot", 1))


def read(path: str, data: bytes) -> list[Expectation]:
    header = _HEADER.match(data)
    return read_entries(data, header.end() if header else 0, _ENTRY, _expectation)


def read_deno(path: str, data: bytes) -> list[Expectation]:
    header = _DENO_HEADER.match(data)
    return read_entries(data, header.end() if header else 0, _DENO_ENTRY, _deno_expectation)


def runner_neutral(name: str) -> str:
    """An entry's name without the separators that Jest, Vitest and node:test spell differently."""
    return name.replace(" > ", " ").replace(": ", " ")


def other_runners_files(path: str) -> list[str]:
    """This snapshot file and, for Jest and node:test, the other's file for the same tests."""
    if jests := re.fullmatch(r"(?s)(.*/|)__snapshots__/([^/]+)\.snap", path):
        return [path, f"{jests[1]}{jests[2]}.snapshot"]
    if nodes := re.fullmatch(r"(?s)(.*/|)([^/]+)\.snapshot", path):
        return [path, f"{nodes[1]}__snapshots__/{nodes[2]}.snap"]
    return [path] if path.endswith(".snap") else []


def _expectation(match: Match, line: int) -> Expectation:
    name, value = utf8(_evaluated(match[1]), line), _evaluated(match[2])
    padded = len(value) >= 2 and value[0] == value[-1] == ord("\n")
    test, position = numbered(name, " ") or (None, 0)
    value = value[1:-1] if padded else value
    return Expectation(name, value, line + padded, match.span(2), match.span(), test, position)


def _deno_expectation(match: Match, line: int) -> Expectation:
    """Deno drops the first and last character of any value with a line end, whatever they are."""
    entry = _expectation(match, line)
    if b"\n" in entry.value and entry.line == line:
        raise UnreadableFile(f"the value at line {line} does not start and end with a line end")
    return entry


def _evaluated(text: bytes) -> bytes:
    """The value of a template literal, in which JavaScript reads CR and CRLF as LF."""
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return re.sub(_ESCAPE, _unescaped, text) if b"\\" in text else text


def _unescaped(escape: Match) -> bytes:
    code = escape[1]
    if len(code) == 1:
        return _CONTROLS.get(code, code)
    units = code[1:].replace(b"\\u", b"").decode().zfill(4)
    return bytes.fromhex(units).decode("utf-16-be").encode()

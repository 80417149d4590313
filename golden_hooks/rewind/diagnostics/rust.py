"""The errors of rustc, and panics."""

from __future__ import annotations

import re

from golden_hooks.rewind.diagnostics.model import NUMBER, Diagnostic, Frame

_ERROR = re.compile(r"error(?:\[(\w+)\])?: (.*)")
_SPAN = re.compile(rf" *+--> (.+):{NUMBER}:{NUMBER}")
_PANIC = re.compile(r"thread '[^']*'(?: \(\d+\))? panicked at (.+)")
_SITE = re.compile(rf"(.+):{NUMBER}:{NUMBER}:?")


def error(lines: list[str]) -> Diagnostic | None:
    """Parse the first compiler error or panic, ignoring Cargo's closing `error:` line."""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if match := _ERROR.fullmatch(line):
            code, place = match[1], _place(_SPAN.fullmatch(following))
            if place or re.fullmatch(r"E\d{4}", code or ""):
                kind = f"CompilerError[{code}]" if code else "CompilerError"
                return Diagnostic("rust", kind, match[2], line, place, error_code=code)
        elif match := _PANIC.fullmatch(line):
            # Before Rust 1.73 the message came in quotes before the location.
            quoted, _, site = match[1].rpartition("', ")
            message = quoted[1:] or following or None
            return Diagnostic("rust", "panic", message, line, _place(_SITE.fullmatch(site)))
    return None


def _place(match: re.Match[str] | None) -> Frame | None:
    return match and Frame(None, match[1], int(match[2]), int(match[3]), match[0].strip())

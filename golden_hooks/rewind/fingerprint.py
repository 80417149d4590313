"""Fingerprint a failure so that its recurrences match, following Rewind's rules."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence

from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.values import SPACES, text, trim
from golden_hooks.rewind.cleaning import with_lf

LENGTH = 16
"""Later versions of Rewind keep all 64 digits of the same hash, so only these are compared."""

_SPACE = f"[{SPACES}]"
_PATH = r"""[^ \t\r\n'"]"""
_CLOCK = r"\d\d:\d\d:\d\d"
_DURATION = rf"\d+(?:\.\d+)?{_SPACE}*(?:ms|s|seconds|sec)"
_RULES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"(?i)\b[0-9a-f]{8}-[0-9a-f]{4}-[1-5][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}\b", "<UUID>"),
    (rf"\b\d{{4}}-\d\d-\d\dT{_CLOCK}(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?\b", "<TIMESTAMP>"),
    (
        rf"(?i)\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),{_SPACE}+\d\d?{_SPACE}+"
        r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
        rf"{_SPACE}+\d{{4}}{_SPACE}+{_CLOCK}(?:{_SPACE}+[a-z]{{3,4}})?\b",
        "<TIMESTAMP>",
    ),
    (rf"\b{_CLOCK}(?:\.\d+)?\b", "<TIME>"),
    (r"\b0x[0-9a-fA-F]{6,16}\b", "<HEX_ADDR>"),
    (rf"(?i)\[pid{_SPACE}*\d+\]", "[pid <PID>]"),
    (r"(?i)\(pid=\d+\)", "(pid=<PID>)"),
    (rf"\b(?:pid|PID|process{_SPACE}+id)[:={SPACES}]+\d+\b", "pid <PID>"),
    # The second branch consumes any other path, which would otherwise be rescanned many times.
    (
        rf"(?i)[a-z]:\\(?:({_PATH}*\\(?:temp|tmp)\\{_PATH}+)|{_PATH}*)",
        lambda match: "<TEMP_PATH>" if match[1] else match[0],
    ),
    (rf"(?:/tmp|/var/tmp|/private/tmp|/var/folders/{_PATH}+)/{_PATH}+", "<TEMP_PATH>"),
    (rf"(?i)\b(?:in|took){_SPACE}+{_DURATION}\b", "in <DURATION>"),
    (rf"(?i)\({_SPACE}*{_DURATION}{_SPACE}*\)", "(<DURATION>)"),
    # Not in Rewind: Rust prints a thread id, which would give every panic a new fingerprint.
    (r"' \(\d+\) panicked at ", "' panicked at "),
)


def normalized_error(stderr: str, stdout: str) -> str:
    """Remove the parts of the output that differ from run to run."""
    error = with_lf(stderr if trim(stderr) else stdout)
    for pattern, replacement in _RULES:
        error = re.sub(pattern, replacement, error, flags=re.ASCII)
    return trim("\n".join(line.rstrip(SPACES) for line in error.split("\n")))


def fingerprint(words: Sequence[str], exit_code: int | None, signal: str | None, error: str) -> str:
    parts = (
        f"cmd:{program_name(words[0])}",
        f"args:{' '.join(map(trim, words[1:]))}",
        f"code:{text(exit_code)}",
        f"sig:{text(signal)}",
        f"err:{error}",
    )
    return sha("\n--REWIND-FP-SEP--\n".join(parts))[:LENGTH]


def program_name(command: str) -> str:
    name = os.path.basename(command.rstrip(f"/{os.sep}"))
    return re.sub(r"(?ia)\.(?:exe|cmd|bat|sh|ps1)\Z", "", name).lower()

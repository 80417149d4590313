"""Clean a command's output for storage, and fingerprint the failure by Rewind's rules."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence

from golden_hooks.ledger.format.canonical import sha
from golden_hooks.ledger.format.values import SPACES, text, trim, units

_ESCAPES = (
    r"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)",
    r"\x1b[P^_][^\x1b]*(?:\x1b\\|\x07)",
    r"\x1b\[[0-9;?]*[ -/]*[@-~]",
    r"\x1b[@-Z\\-_]",
    r"\x1b",
)
_SNIPPET_HEAD, _SNIPPET_TAIL = 65536, 16384
FINGERPRINT_LENGTH = 16
"""The hex digits of a fingerprint that are compared. Later versions of Rewind store all 64."""

_POSITION = (
    r"(?<=\bline )\d+|(?<=[A-Za-z]): \d+(?=: )|(?<=[A-Za-z>]):\d+:\d+"
    r"|\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|c|cc|cpp|h|php|lua):\d+(?::\d+)?"
    r"|\(\d+,\d+\)|^[ >]*+\d*+ *+\|"
)
_SPACE = f"[{SPACES}]"
_PATH = r"""[^ \t\r\n'"]"""
_CLOCK = r"\d\d:\d\d:\d\d"
_DURATION = rf"\d+(?:\.\d+)?{_SPACE}*(?:ms|s|seconds|sec)"
_VOLATILE: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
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


def clean(text: str) -> str:
    """Remove terminal escapes and control characters, and end every line with LF."""
    if "\x1b" in text:
        for pattern in _ESCAPES:
            text = re.sub(pattern, "", text)
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]", "", with_lf(text))


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def snippet(text: str, head: int = _SNIPPET_HEAD, tail: int = _SNIPPET_TAIL) -> str:
    """Cut the middle out of a long text. Lengths count UTF-16 code units, as in Rewind."""
    coded = units(text)
    omitted = len(coded) // 2 - head - tail
    if omitted <= 0:
        return text
    ends = (coded[: 2 * head], coded[-2 * tail :])
    first, last = (end.decode("utf-16-be", "replace") for end in ends)
    return f"{first}\n... [{omitted} bytes omitted; full output SHA-256: {sha(text)}] ...\n{last}"


def one_line(text: str, width: int) -> str:
    """Collapse white space, and shorten to `width` characters."""
    line = " ".join(text.split(maxsplit=width)[:width])
    return line if len(line) <= width else f"{line[: width - 3]}..."


def normalized_error(stderr: str, stdout: str) -> str:
    """Take stderr (stdout if blank), and mask what differs from run to run, such as times."""
    error = with_lf(stderr if trim(stderr) else stdout)
    for pattern, replacement in _VOLATILE:
        error = re.sub(pattern, replacement, error, flags=re.ASCII)
    return trim("\n".join(line.rstrip(SPACES) for line in error.split("\n")))


def fingerprint(words: Sequence[str], exit_code: int | None, signal: str | None, error: str) -> str:
    """Hash a failure, so that its recurrences match. `error` comes from `normalized_error`."""
    parts = (
        f"cmd:{program_name(words[0])}",
        f"args:{' '.join(map(trim, words[1:]))}",
        f"code:{text(exit_code)}",
        f"sig:{text(signal)}",
        f"err:{error}",
    )
    return sha("\n--REWIND-FP-SEP--\n".join(parts))[:FINGERPRINT_LENGTH]


def without_positions(error: str) -> str:
    """Remove the line and column numbers of a trace, which move when code is added above them."""
    return re.sub(_POSITION, "", error, flags=re.ASCII | re.MULTILINE)


def program_name(command: str) -> str:
    name = os.path.basename(command.rstrip(f"/{os.sep}"))
    return re.sub(r"(?ia)\.(?:exe|cmd|bat|sh|ps1)\Z", "", name).lower()

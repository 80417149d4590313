"""Strip stack frames, which quote the source and so change with any refactoring. No I/O."""

from __future__ import annotations

import re

_FRAMES = re.compile(
    rb"""(?mx)
      (?:^\ \ File\ "[^\n]*",\ line\ \d+,\ in\ .*\n (?:\ {4}.*\n)*)+  # Python
    | (?:^\tat\ [\w.$/<>@]+\(.*\)\r?\n)+  # The JVM
    | (?:^\ {4}at\ .{0,999}(?:\.[cm]?[jt]s:\d|node:|<anonymous>).*\n)+  # Node
    | ^(?:/|file://)\S+\.[cm]?[jt]s:\d+\n .*\n [\ \t]*\^+\n  # The line that Node quotes
    """
)


def without_frames(stderr: bytes) -> bytes:
    """Remove the frames of stack traces, keeping each error's type and message."""
    return _FRAMES.sub(b"  <stack frames>\n", stderr)

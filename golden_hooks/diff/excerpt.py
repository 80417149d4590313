"""A delta as line-numbered text."""

from __future__ import annotations

from golden_hooks.diff.delta import Delta
from golden_hooks.text import decode, visible

LINE_LIMIT = 40


def excerpt(delta: Delta, limit: int = LINE_LIMIT) -> str:
    """The first `limit` differing lines. A line and its replacement count as one."""
    width = len(str(max(len(delta.old_lines), len(delta.new_lines))))
    rows: list[str] = []
    differing = 0
    for hunk in delta.hunks:
        if (room := limit - differing) > 0:
            for number, line in enumerate(delta.removed(hunk)[:room], hunk.old_start + 1):
                rows.append(f"{number:>{width}} {'':{width}} -{_shown(line)}")
            for number, line in enumerate(delta.added(hunk)[:room], hunk.new_start + 1):
                rows.append(f"{'':{width}} {number:>{width}} +{_shown(line)}")
        differing += max(hunk.old_end - hunk.old_start, hunk.new_end - hunk.new_start)
    if differing > limit:
        rows.append(f"+{differing - limit} more differing lines")
    return "\n".join(rows)


def _shown(line: bytes) -> str:
    return visible(decode(line.removesuffix(b"\n")))

"""A pull request is judged on its merge commit, but GitHub draws annotations on its head."""

from __future__ import annotations

from golden_hooks.diff.delta import Delta
from golden_hooks.findings import Finding
from golden_hooks.git.snapshot import Snapshot


def relocated(finding: Finding, judged: Snapshot, drawn: Snapshot) -> Finding:
    source, target = judged.entry(finding.path), drawn.entry(finding.path)
    if finding.line is None or source is None or source == target:
        return finding
    if target is None:
        return finding._replace(line=None, end_line=None)
    delta = Delta(judged.content(source), drawn.content(target))
    return finding._replace(
        line=_moved(delta, finding.line), end_line=_moved(delta, finding.end_line or finding.line)
    )


def _moved(delta: Delta, line: int) -> int:
    """Where an old line stands on the new side; for one that is gone, what took its place."""
    moved = line
    for hunk in delta.hunks:
        if line <= hunk.old_start:
            break
        if line <= hunk.old_end:
            last = max(hunk.new_end, hunk.new_start + 1)
            moved = min(hunk.new_start + line - hunk.old_start, last)
            break
        moved = line + hunk.new_end - hunk.old_end
    return max(min(moved, len(delta.new_lines)), 1)

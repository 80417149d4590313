"""A report's stories, accepted differences and families, one line each, to be read first."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence

from golden_hooks.common import layout
from golden_hooks.common.text import clipped, counted
from golden_hooks.findings import Finding

_LINES = 10
_WIDTH = 200


def contents(findings: Sequence[Finding]) -> list[str]:
    """Empty if it would only repeat one entry. What it leaves out is counted."""
    stories = [it for it in findings if it.rule in ("story-passed", "story-refused")]
    accepted = [it for it in findings if it.rule == "accepted-difference"]
    members = [it for it in findings if it.rule == "marked-update" and _family(it)]
    listed = [*stories, *accepted, *members]
    if len(listed) < 2:
        return []
    lines = [it.remarks.title or it.message for it in stories]
    lines += (
        f"{counted(count, 'difference')} accepted: {reason}"
        for reason, count in Counter(it.reason for it in accepted).items()
    )
    lines += _families(members)
    shown = [clipped(line, _WIDTH) for line in lines[:_LINES]]
    if lines[_LINES:]:
        shown.append(f"And {len(lines) - _LINES:,} more of these")
    if others := Counter(it.severity for it in findings) - Counter(it.severity for it in listed):
        tally = ", ".join(counted(count, f"other {level}") for level, count in others.items())
        shown.insert(0 if others["error"] else len(shown), tally)
    return shown


def _families(members: Sequence[Finding]) -> Iterator[str]:
    baselines = dict.fromkeys(
        (_family(it), it.reason, posixpath.dirname(it.path)) for it in members
    )
    gone = (it for it in members if it.delta and it.delta.sizes[1] is None)
    outputs = (it for it in gone if posixpath.basename(it.path) == layout.OUTPUT)
    dropped = Counter((_family(it), it.reason) for it in outputs)
    for (family, reason), count in Counter(key[:2] for key in baselines).items():
        lost = dropped[family, reason]
        also = f", {lost:,} dropped" if lost else ""
        yield f"Family {family}: {counted(count - lost, 'baseline')} updated{also}: {reason}"


def _family(finding: Finding) -> str | None:
    file = layout.baseline_file(finding.path)
    return layout.join(file.home, file.family) if file and file.family else None

"""A report as every format shows it: ranked entries, a table of contents, and what fits."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import is_
from typing import NamedTuple, TypeVar

from golden_hooks.common import layout
from golden_hooks.common.text import clipped, counted
from golden_hooks.findings import Finding
from golden_hooks.report.digest.commands import with_ids
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.folding import folded
from golden_hooks.report.digest.grouping import grouped
from golden_hooks.report.verdict import Verdict

_ALONE = "only expectations changed: no code or test in this change accounts for them"
_PARTS = "Only the snapshots above are shown: `git diff` has the rest of their files."
_LINES = 10
_WIDTH = 200
Block = TypeVar("Block")


class Digest(NamedTuple):
    sources: Sequence[object]
    """What it was made from: the report's surroundings, and each finding."""
    findings: list[Finding]
    """The findings that count in the totals."""
    entries: list[DigestEntry]
    callouts: list[str]
    """What to say above the entries."""
    diff_command: str | None = None
    """The command that prints the rewrites in full."""


def omission(findings: Iterable[Finding]) -> str | None:
    """A note for reports whose diffs show single expectations, and not the rest of their files."""
    are_parts = any(f.delta and (f.entry or f.delta.starts != (1, 1)) for f in findings)
    return _PARTS if are_parts else None


def digest(verdict: Verdict) -> Digest:
    """The verdict's own digest is used only while no finding is replaced, as redaction does."""
    around = verdict.report.surroundings
    sources, kept = (around, *verdict.findings), verdict.digest
    if kept and len(kept.sources) == len(sources) and all(map(is_, kept.sources, sources)):
        return kept
    findings = folded(verdict.findings)
    if around is None:
        return Digest(sources, findings, with_ids(grouped(findings)), [])
    callouts = [_ALONE] if around.is_alone else []
    entries = with_ids(grouped(findings, around.code))
    return Digest(sources, findings, entries, callouts, around.diff_command)


def digested(verdict: Verdict) -> Verdict:
    """Prepare a verdict that will be rendered in more than one format."""
    return verdict._replace(digest=digest(verdict))


def contents(findings: Sequence[Finding]) -> list[str]:
    """One line for each story, each reason for accepted differences and each updated family.

    Empty if there are fewer than two such findings. All other findings are only counted.
    """
    stories = [finding for finding in findings if finding.rule in ("story-passed", "story-refused")]
    accepted = [finding for finding in findings if finding.rule == "accepted-difference"]
    members = [
        finding for finding in findings if finding.rule == "marked-update" and _family(finding)
    ]
    listed = [*stories, *accepted, *members]
    if len(listed) < 2:
        return []
    lines = [finding.remarks.title or finding.message for finding in stories]
    lines += (
        f"{counted(count, 'difference')} accepted: {reason}"
        for reason, count in Counter(finding.reason for finding in accepted).items()
    )
    lines += _families(members)
    shown = [clipped(line, _WIDTH) for line in lines[:_LINES]]
    if lines[_LINES:]:
        shown.append(f"And {len(lines) - _LINES:,} more of these")
    if others := Counter(finding.severity for finding in findings) - Counter(
        finding.severity for finding in listed
    ):
        tally = ", ".join(counted(count, f"other {level}") for level, count in others.items())
        shown.insert(0 if others["error"] else len(shown), tally)
    return shown


def _families(members: Sequence[Finding]) -> Iterator[str]:
    baselines = dict.fromkeys(
        (_family(finding), finding.reason, posixpath.dirname(finding.path)) for finding in members
    )
    gone = (finding for finding in members if finding.delta and finding.delta.sizes[1] is None)
    outputs = (finding for finding in gone if posixpath.basename(finding.path) == layout.OUTPUT)
    dropped = Counter((_family(finding), finding.reason) for finding in outputs)
    for (family, reason), count in Counter(key[:2] for key in baselines).items():
        lost = dropped[family, reason]
        also = f", {lost:,} dropped" if lost else ""
        yield f"Family {family}: {counted(count - lost, 'baseline')} updated{also}: {reason}"


def _family(finding: Finding) -> str | None:
    file = layout.baseline_file(finding.path)
    return layout.join(file.home, file.family) if file and file.family else None


def fitting(blocks: Iterable[Block], room: int, size: Callable[[Block], int]) -> list[Block]:
    """As many of the first blocks as fit into `room`."""
    kept = []
    for block in blocks:
        if (room := room - size(block)) < 0:
            break
        kept.append(block)
    return kept

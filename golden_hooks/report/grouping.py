"""Group findings that make the same edit, and put the odd ones first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from golden_hooks import layout
from golden_hooks.diff.delta import Delta, Hunk
from golden_hooks.diff.edits import Edit, edits, is_too_long, joined, oddities
from golden_hooks.diff.excerpt import LINE_LIMIT, differing_lines
from golden_hooks.findings import SEVERITIES, Finding
from golden_hooks.report.callouts import alarms, fixer_callout, is_meta
from golden_hooks.report.entries import Entry, basis
from golden_hooks.report.folding import changed_settings


class _Edited(NamedTuple):
    finding: Finding
    delta: Delta
    places: dict[Edit, list[Hunk]]


def grouped(findings: Sequence[Finding]) -> list[Entry]:
    """Gravest first; within a severity those with a callout, then the rarest."""
    alike: dict[Hashable, list[Finding]] = defaultdict(list)
    said: dict[Hashable, list[str]] = {}
    for finding in findings:
        remarks = alarms(finding)
        key = (finding.rule, finding.severity, finding.reason, basis(finding), *remarks)
        alike[kind := (key, _whole_change(finding))].append(finding)
        said[kind] = remarks
    entries = [
        entry._replace(callouts=said[kind])
        for kind, members in alike.items()
        for entry in _entries(members)
    ]
    entries.sort(
        key=lambda e: (SEVERITIES.index(e.example.severity), not e.callouts, len(e.findings))
    )
    return [e._replace(callouts=[*e.callouts, *fixer_callout(e.findings)]) for e in entries]


def _whole_change(finding: Finding) -> Hashable:
    """What identifies a change that is not compared edit by edit; None for one that is."""
    delta = finding.delta
    if delta is None or delta.old == delta.new:
        return finding.message, delta is None
    if delta.new is None:
        return "deleted"
    if delta.is_binary or not (delta.old or delta.new):
        return delta.old, delta.new
    if is_meta(finding.path) and (settings := changed_settings(delta)):
        return frozenset(settings)  # Each has a checksum of its own, which must not part them.
    return None


def _entries(findings: list[Finding]) -> list[Entry]:
    first = findings[0]
    if _whole_change(first) is not None or (len(findings) == 1 and not _may_hide_oddities(first)):
        return [Entry(findings)]
    files = [_Edited(f, f.delta, edits(f.delta)) for f in findings if f.delta]
    by_file: dict[frozenset[Edit], list[_Edited]] = defaultdict(list)
    holders: dict[Edit, list[int]] = defaultdict(list)
    for at, file in enumerate(files):
        by_file[frozenset(file.places)].append(file)
        for edit in file.places:
            holders[edit].append(at)
    by_edit: dict[tuple[int, ...], list[Edit]] = defaultdict(list)
    for edit, held_by in holders.items():
        by_edit[tuple(held_by)].append(edit)
    # Going by edit lifts an odd line out of a file that also has the common edit. But unrelated
    # rewrites share words by chance, and would be torn to pieces: take the shorter reading.
    if len(by_edit) <= len(by_file):
        return [_entry([files[at] for at in held], shared) for held, shared in by_edit.items()]
    return [_entry(members, list(members[0].places)) for members in by_file.values()]


def _entry(files: list[_Edited], shared: list[Edit]) -> Entry:
    files = sorted(files, key=lambda file: len(file.places))  # The purest example first.
    findings = list(_pointing_at(files, shared))
    example = files[0]
    hunks = None if len(example.places) == len(shared) else _hunks(example, shared)
    places = {edit: example.places[edit] for edit in shared}
    odd = oddities(places) if _may_hide_oddities(example.finding) else []
    return Entry(findings, edits=shared, hunks=hunks, oddities=odd)


def _may_hide_oddities(finding: Finding) -> bool:
    delta = finding.delta
    return bool(delta and not is_too_long(delta) and differing_lines(delta.hunks) > LINE_LIMIT)


def _hunks(file: _Edited, shared: list[Edit]) -> list[Hunk]:
    return joined(place for edit in shared for place in file.places[edit])


def _pointing_at(files: list[_Edited], shared: list[Edit]) -> Iterator[Finding]:
    """Each finding, moved from its file's first difference to the first of these edits."""
    for file in files:
        finding = file.finding
        if len(file.places) > len(shared):
            # Drift points into the stored output, which is the old side of its diff.
            stored = finding.rule == "baseline-drift" and layout.in_golden(finding.path)
            if finding.line == file.delta.first_lines("old" if stored else "new")[0]:
                hunk = _hunks(file, shared)[0]
                start, end = hunk[:2] if stored else hunk[2:]
                last = len(file.delta.old_lines if stored else file.delta.new_lines)
                line = min(start + 1, max(last, 1))
                finding = finding._replace(line=line, end_line=max(end, line))
        yield finding

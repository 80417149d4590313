"""The questions that `review` asks, made from the entries of the report, and how each is drawn."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from golden_hooks.baselines.targets import unit_of
from golden_hooks.cli.console import say, show
from golden_hooks.cli.diff import print_rewrites
from golden_hooks.common import layout
from golden_hooks.common.text import counted
from golden_hooks.diff.excerpt import CONTEXT
from golden_hooks.findings import Finding, Report
from golden_hooks.guard.approve.judged import Choice, Item, JudgedChange
from golden_hooks.guard.surroundings import surroundings
from golden_hooks.report.digest.callouts import callouts
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.overview import Digest, digest
from golden_hooks.report.digest.parts import Part
from golden_hooks.report.formats.text_entries import diff_lines
from golden_hooks.report.verdict import Verdict

_LISTED_PLACES = 10
_LISTED_UNLIKE_PLACES = 40


Decision = Sequence[Item]
"""What is accepted or restored together: one change, or those of one baseline."""


class Question(NamedTuple):
    """Decisions that belong to the very same entries of the report, and so get one answer."""

    judged: JudgedChange
    decisions: list[Decision]
    entries: Sequence[DigestEntry] = ()
    """Each holds only the parts of these decisions. With none, every diff is drawn in full."""
    diff_command: str | None = None

    @property
    def items(self) -> list[Item]:
        return [item for decision in self.decisions for item in decision]

    @property
    def choice(self) -> Choice:
        return Choice(self.judged, {item.finding.id for item in self.items})

    @property
    def paths(self) -> set[str]:
        return {path for item in self.items for path in item.paths}

    @property
    def subjects(self) -> set[Hashable]:
        return set(map(_subject, self.items))

    def split(self) -> list[Question]:
        return [Question(self.judged, [decision]) for decision in self.decisions]


def open_questions(
    judged: JudgedChange,
    paths: Collection[str] | None = None,
    subjects: Collection[Hashable] | None = None,
) -> list[Question]:
    """Group the refused rewrites in the report's order: all, or those of some files or subjects."""
    by_subject: dict[Hashable, list[Item]] = defaultdict(list)
    for item in judged.items.values():
        is_named = paths is None or not item.paths.isdisjoint(paths)
        if is_named and item.rewrites and not any(one.covering for one in item.rewrites):
            by_subject[_subject(item)].append(item)
    decisions = [own for key, own in by_subject.items() if subjects is None or key in subjects]
    if not decisions:
        return []
    # Patterns and their exceptions are those of the whole change, whichever files are named.
    findings = [finding for finding in judged.findings if finding.id]
    around = surroundings(judged.change, findings, judged.scope.guard)
    return _grouped(
        judged, decisions, digest(Verdict(Report(tuple(findings), surroundings=around)))
    )


def label_of(decision: Decision) -> str:
    finding = decision[0].finding
    return unit_of(finding.path) if decision[1:] or not finding.entry else decision[0].label


def _subject(item: Item) -> Hashable:
    address = item.rewrites[0].address
    return unit_of(address.path) if layout.baseline_file(address.path) else address


def _grouped(judged: JudgedChange, decisions: Sequence[Decision], found: Digest) -> list[Question]:
    parts: dict[str, list[tuple[int, Part]]] = defaultdict(list)
    for rank, entry in enumerate(found.entries):
        for part in entry.parts:
            parts[part.finding.id].append((rank, part))

    groups: dict[Hashable, list[Decision]] = defaultdict(list)
    for decision in decisions:
        # The statement tells what no edit does, such as a new name or a new mode.
        findings = (item.finding for item in decision)
        shared = {(rank, f.statement) for f in findings for rank, _ in parts[f.id]}
        groups[frozenset(shared)].append(decision)

    ranked = []
    for group in groups.values():
        own: dict[int, list[Part]] = defaultdict(list)
        for item in (item for decision in group for item in decision):
            for rank, part in parts[item.finding.id]:
                own[rank].append(part)
        ranks = sorted(own)
        narrowed = [found.entries[rank]._replace(parts=own[rank]) for rank in ranks]
        ranked.append((ranks, Question(judged, group, narrowed, found.diff_command)))
    return [question for _, question in sorted(ranked, key=lambda pair: pair[0])]


def draw(question: Question) -> None:
    """Print all of the remainder of every decision, and then each pattern once."""
    patterns = [entry for entry in question.entries if entry.is_pattern]
    in_patterns = {part.finding.id for entry in patterns for part in entry.parts}
    remainders: dict[str, list[DigestEntry]] = defaultdict(list)
    for entry in question.entries:
        for part in () if entry.is_pattern else entry.parts:
            remainders[part.finding.id].append(entry._replace(parts=[part]))

    whole = []
    for finding in (item.finding for item in question.items):
        own = remainders[finding.id]
        if finding.id in in_patterns and not any(entry.parts[0].is_whole for entry in own):
            for entry in own:
                _draw_entry(entry)
        else:
            whole.append(_with_oddities(finding, own))
    print_rewrites(whole)
    for entry in patterns:
        _draw_entry(entry)
    if patterns:
        say(f"To see every rewrite in full: {question.diff_command}")


def _with_oddities(finding: Finding, entries: Sequence[DigestEntry]) -> Finding:
    """Add a warning for each way in which the finding is an exception to a pattern."""
    sites = (site for entry in entries for site in entry.parts[0].sites)
    oddities = dict.fromkeys(f"odd: {site.oddity}" for site in sites if site.oddity)
    warnings = (*finding.remarks.warnings, *oddities)
    return finding._replace(remarks=finding.remarks._replace(warnings=warnings))


def _draw_entry(entry: DigestEntry) -> None:
    finding = entry.parts[0].finding
    say(f"{finding.path}: {finding.message}")
    for warning in callouts(finding):
        say(f"  {warning}")
    for label, remark in entry.remarks:
        say(f"  {label}: {remark}")
    show(diff_lines(entry.rows(sys.maxsize, CONTEXT)))
    others, unlisted = entry.others(_LISTED_PLACES, _LISTED_UNLIKE_PLACES)
    if others:
        say(f"{entry.likeness()}:")
    for other in others:
        place = ": ".join(filter(None, (other.place, other.remark)))
        line = "".join(text for text, _ in other.line)
        say(f"  {place}  +{line}" if line else f"  {place}")
    if unlisted:
        say(f"  and {counted(unlisted, 'more place')}")
    say()

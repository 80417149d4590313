"""The questions that `review` asks, made from the entries of the report, and how each is drawn."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from golden_hooks.cli.console import say, show
from golden_hooks.cli.diff import print_rewrites
from golden_hooks.common.text import counted
from golden_hooks.diff.excerpt import CONTEXT
from golden_hooks.findings import Finding, Report
from golden_hooks.git.change import Change
from golden_hooks.guard.approve import pending
from golden_hooks.guard.approve.pending import Decision
from golden_hooks.guard.model import Rewrite
from golden_hooks.guard.surroundings import surroundings
from golden_hooks.guard.wording import result_findings
from golden_hooks.report.digest.callouts import callouts
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.overview import Digest, digest
from golden_hooks.report.digest.parts import Part
from golden_hooks.report.formats.text_entries import diff_lines
from golden_hooks.report.verdict import Verdict

_LISTED_PLACES = 10
_LISTED_UNLIKE_PLACES = 40


class Question(NamedTuple):
    """Decisions that belong to the very same entries of the report, and so get one answer."""

    decisions: list[Decision]
    entries: Sequence[DigestEntry] = ()
    """Each holds only the parts of these decisions. With none, every diff is drawn in full."""
    diff_command: str | None = None

    @property
    def rewrites(self) -> list[Rewrite]:
        return [rewrite for decision in self.decisions for rewrite in decision.rewrites]


def open_questions(change: Change, names: Sequence[str], guard: Sequence[str]) -> list[Question]:
    """Group the unapproved rewrites, all or those of the named files, in the report's order."""
    result = pending.uncommitted_result(change, guard)
    chosen = pending.named_paths(change, names) if names else None
    asked: list[Rewrite] = []
    unasked: list[Rewrite] = []
    for rewrite in result.rewrites:
        is_named = chosen is None or not chosen.isdisjoint(rewrite.paths)
        (asked if is_named and not rewrite.covering else unasked).append(rewrite)
    if not (decisions := pending.decisions_of(change, asked)):
        return []
    # Patterns and their exceptions are those of the whole change, whichever files are named.
    findings = [finding for decision in decisions for finding in decision.findings]
    findings += result_findings(change, result._replace(rewrites=unasked))
    report = Report(tuple(findings), surroundings=surroundings(change, findings, tuple(guard)))
    return _grouped(decisions, digest(Verdict(report)))


def _grouped(decisions: Sequence[Decision], found: Digest) -> list[Question]:
    # Findings are told apart by identity, since two can have one name after a renumbering.
    parts: dict[int, list[tuple[int, Part]]] = defaultdict(list)
    for rank, entry in enumerate(found.entries):
        for part in entry.parts:
            parts[id(part.finding)].append((rank, part))

    groups: dict[Hashable, list[Decision]] = defaultdict(list)
    for decision in decisions:
        # The statement tells what no edit does, such as a new name or a new mode.
        shared = {(rank, f.statement) for f in decision.findings for rank, _ in parts[id(f)]}
        groups[frozenset(shared)].append(decision)

    ranked = []
    for group in groups.values():
        own: dict[int, list[Part]] = defaultdict(list)
        for finding in (finding for decision in group for finding in decision.findings):
            for rank, part in parts[id(finding)]:
                own[rank].append(part)
        ranks = sorted(own)
        narrowed = [found.entries[rank]._replace(parts=own[rank]) for rank in ranks]
        ranked.append((ranks, Question(group, narrowed, found.diff_command)))
    return [question for _, question in sorted(ranked, key=lambda pair: pair[0])]


def draw(question: Question) -> None:
    """Print all of the remainder of every decision, and then each pattern once."""
    patterns = [entry for entry in question.entries if entry.is_pattern]
    in_patterns = {id(part.finding) for entry in patterns for part in entry.parts}
    remainders: dict[int, list[DigestEntry]] = defaultdict(list)
    for entry in question.entries:
        for part in () if entry.is_pattern else entry.parts:
            remainders[id(part.finding)].append(entry._replace(parts=[part]))

    whole = []
    for finding in (finding for decision in question.decisions for finding in decision.findings):
        own = remainders[id(finding)]
        if id(finding) in in_patterns and not any(entry.parts[0].is_whole for entry in own):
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

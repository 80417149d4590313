"""Work out which changes of a report some ids stand for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from golden_hooks.common.ids import group_id
from golden_hooks.findings import Finding
from golden_hooks.guard.approve.judged import JudgedChange
from golden_hooks.guard.suggestion import calls_for_marker
from golden_hooks.report.digest.commands import with_ids
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.folding import folded, followers
from golden_hooks.report.digest.grouping import grouped
from golden_hooks.rules import LEDGER_RULES


class Selection(NamedTuple):
    whole: frozenset[str]
    """The changes that were named themselves, or all of whose entries were."""
    partial: Mapping[str, Sequence[DigestEntry]]
    """The changes of which only some entries were named, each with its other entries."""
    unknown: tuple[str, ...]

    @property
    def touched(self) -> frozenset[str]:
        return self.whole.union(self.partial)


def select_in(judged: JudgedChange, ids: Iterable[str]) -> Selection:
    """Resolve ids of changes, of entries and of whole reports.

    An approval takes changes out of their patterns. So that the rest of the report's ids go on
    working, those that are not found are also sought in the report as it was before any approval.
    """
    known = judged.items
    reports = (lambda: judged.findings, judged.findings_before_approval)
    given = dict.fromkeys(ids)
    whole = {word for word in given if word in known}
    unknown = {word: None for word in given if word not in whole}
    partial: dict[str, list[DigestEntry]] = {}
    for read in takewhile(lambda _: unknown, reports):
        findings = read()
        for refused in _refusals(findings):
            if refused and (everything := group_id(refused)) in given:
                whole |= refused & known.keys()
                unknown.pop(everything, None)
        holders: defaultdict[str, list[DigestEntry]] = defaultdict(list)
        for entry in with_ids(grouped(folded(findings))) if unknown else ():
            for change in _known_changes(entry, known):
                holders[change].append(entry)
                unknown.pop(entry.id, None)
        for change, entries in holders.items():
            missing = [entry for entry in entries if entry.id not in given]
            if not missing:
                whole.add(change)
            elif len(missing) < len(entries):
                partial.setdefault(change, missing)
    whole |= {finding.id for finding in followers([i.finding for i in known.values()], whole)}
    waiting = {change: missing for change, missing in partial.items() if change not in whole}
    return Selection(frozenset(whole), waiting, tuple(unknown))


def _refusals(findings: Sequence[Finding]) -> list[set[str]]:
    """All that a report refuses. It may have checked only markers, or only ledgers.

    Last come the changes that it offers to approve again.
    """
    refused = list(filter(calls_for_marker, findings))
    ledgers = {finding.id for finding in refused if finding.rule in LEDGER_RULES}
    everything = {finding.id for finding in refused}
    again = {finding.id for finding in refused if finding.about.approved_before}
    return [everything, everything - ledgers, ledgers, again]


def _known_changes(entry: DigestEntry, known: Collection[str]) -> set[str]:
    return {finding.id for finding in entry.findings if finding.id in known}

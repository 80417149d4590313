"""Order the entries of a report: what the rest of the change explains least comes first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby
from math import inf, log2

from golden_hooks.diff.delta import Delta
from golden_hooks.diff.edits import Edits
from golden_hooks.findings import SEVERITIES
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.surprise import Evidence
from golden_hooks.report.digest.suspects import Suspect, shortlist

_AHEAD_OF_DEPARTURES = 3


def ranked(
    entries: Sequence[DigestEntry],
    edits: Mapping[Delta, Edits],
    code: Sequence[Delta],
) -> list[DigestEntry]:
    """`edits` are those of each file's content, and `code` is what else changed."""
    evidence = Evidence(edits, code)
    homes = {
        id(site): (at, finding)
        for at, entry in enumerate(entries)
        for finding, sites in zip(entry.findings, entry.sites, strict=False)
        for site in sites
    }
    found: list[list[Suspect]] = [[] for _ in entries]
    for word, score in evidence.scores():
        at, finding = homes[id(word.site)]
        found[at].append(Suspect(finding, word, score))
    scored = [
        entry._replace(suspects=(own := shortlist(suspects)), why=evidence.why(own[0].word))
        if suspects
        else entry
        for entry, suspects in zip(entries, found, strict=True)
    ]
    peers = groupby(sorted(scored, key=lambda it: (_gravity(it), _surprise(it))), _gravity)
    return [
        entry.at_its_suspect()
        for _, own in peers
        for entry in _with_departures_lifted(list(own), evidence)
    ]


def _gravity(entry: DigestEntry) -> tuple[int, ...]:
    return (
        SEVERITIES.index(entry.example.severity),
        not entry.callouts,
        bool(entry.view and entry.view.triviality),
        bool(entry.aspect),
    )


def _surprise(entry: DigestEntry) -> tuple[float, ...]:
    view, count = entry.view, len(entry.findings)
    if view is None:
        score = inf
    else:
        score = round(entry.suspects[0].score, 1) if entry.suspects else -2 * log2(count)
    return -score, count, -view.size if view else 0


def _with_departures_lifted(entries: list[DigestEntry], evidence: Evidence) -> list[DigestEntry]:
    """A common edit in an odd place scores as low as its group, yet is worth reading early.

    It is often harmless, so the first edits that nothing explains stay ahead of it.
    """
    ends = [
        end
        for end, entry in enumerate(entries, 1)
        if entry.suspects and evidence.explanation(entry.suspects[0].word) is None
    ]
    cut = max(ends[:_AHEAD_OF_DEPARTURES], default=0)
    rest = sorted(entries[cut:], key=lambda it: it.departure is None or len(it.findings) > 1)
    return [*entries[:cut], *rest]

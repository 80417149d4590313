"""Order the entries of a report: what the rest of the change explains least comes first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf, log2

from golden_hooks.diff.delta import Delta
from golden_hooks.diff.edits import Edits
from golden_hooks.findings import SEVERITIES
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.surprise import Evidence
from golden_hooks.report.digest.suspects import Suspect, shortlist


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
    return [entry.at_its_suspect() for entry in sorted(scored, key=_rank)]


def _rank(entry: DigestEntry) -> tuple[float, ...]:
    view, count = entry.view, len(entry.findings)
    if view is None:
        score = inf
    else:
        score = round(entry.suspects[0].score, 1) if entry.suspects else -2 * log2(count)
    return (
        SEVERITIES.index(entry.example.severity),
        not entry.callouts,
        bool(view and view.triviality),
        bool(entry.aspect),
        entry.departure is None or count > 1,
        -score,
        count,
        -view.size if view else 0,
    )

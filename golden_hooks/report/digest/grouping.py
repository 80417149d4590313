"""Turn findings into entries, in the order in which every format gives them."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from math import inf, log2
from typing import NamedTuple

from golden_hooks.diff.delta import Delta
from golden_hooks.diff.edits import EditSite, sites, sites_of_all
from golden_hooks.diff.rare_lines import rare_steps
from golden_hooks.findings import SEVERITIES, Finding
from golden_hooks.report.digest.approvals import basis
from golden_hooks.report.digest.callouts import alarms, fixer_callout, is_meta, is_shrinkage
from golden_hooks.report.digest.entries import DigestEntry
from golden_hooks.report.digest.folding import changed_settings
from golden_hooks.report.digest.parts import Part, group_key
from golden_hooks.report.digest.patterns import same_edit, separated
from golden_hooks.report.digest.ranking import scored
from golden_hooks.report.views.table import view_of
from golden_hooks.report.views.view import View

_URGENT_SHRINKAGES = 3


class _Terms(NamedTuple):
    """What findings must have in common to share an entry, besides their edits."""

    verdict: Hashable
    aspect: str


class _Pending(NamedTuple):
    """A part that has no entry yet."""

    part: Part
    terms: _Terms
    callouts: tuple[str, ...]
    whole: Hashable = None
    """Identifies a change that is compared as a whole; None if it is compared edit by edit."""


def grouped(findings: Sequence[Finding], code: Sequence[Delta] = ()) -> list[DigestEntry]:
    """Group findings into ranked entries. `code` holds the change's other text files."""
    pending = [one for finding in findings for one in _layers(finding)]
    deltas = [one.part.delta for one in pending if one.whole is None and one.part.delta]
    split = sites_of_all(deltas)
    texts: dict[_Terms, list[_Pending]] = defaultdict(list)
    unsplit, remainder = [], []
    for one in pending:
        if one.whole is not None or (delta := one.part.delta) is None:
            unsplit.append(one)
        elif delta in split:
            texts[one.terms].append(one._replace(part=one.part._replace(sites=split[delta])))
        else:
            remainder.append(_sampled(one, delta, len(deltas)))
    entries = []
    for own in texts.values():
        patterns, left = _separated(own)
        entries += patterns
        remainder += left
    parts = scored([one.part for one in remainder], code)
    alike: dict[Hashable, list[_Pending]] = defaultdict(list)
    for one in [*unsplit, *(one._replace(part=p) for one, p in zip(remainder, parts, strict=True))]:
        alike[one.terms, one.callouts, one.whole or _same_edits(one.part.sites)].append(one)
    entries += [
        DigestEntry(
            _example_first([one.part for one in own]), own[0].callouts, aspect=own[0].terms.aspect
        )
        for own in alike.values()
    ]
    return [
        entry._replace(callouts=[*entry.callouts, *fixer_callout(entry.findings)])
        for entry in sorted(_with_urgency(sorted(entries, key=_rank)), key=_rank)
    ]


def _sampled(one: _Pending, delta: Delta, files: int) -> _Pending:
    """A change that is too long to be split into edits is only searched for its rare lines."""
    part = one.part._replace(sites=sites(delta, files, rare_steps(delta)), is_sampled=True)
    return one._replace(part=part, whole=_fingerprint(delta.all_removed, delta.all_added))


def _with_urgency(entries: Sequence[DigestEntry]) -> Iterator[DigestEntry]:
    """Mark the entries with callouts. Where many files shrank, that moves only the first few up."""
    shrunk = 0
    for entry in entries:
        has_only_shrunk = bool(entry.callouts) and all(map(is_shrinkage, entry.callouts))
        shrunk += has_only_shrunk
        is_common = has_only_shrunk and shrunk > _URGENT_SHRINKAGES
        yield entry._replace(is_urgent=True) if entry.callouts and not is_common else entry


def _layers(finding: Finding) -> Iterator[_Pending]:
    said = (finding.rule, finding.severity, finding.remarks.facts)
    terms = finding.justification and finding.justification._replace(evidence=None)
    verdict, callouts = (said, terms, basis(finding)), tuple(alarms(finding))
    view = view_of(finding.path, finding.delta) if finding.delta else None
    whole = _whole_change(finding, view)
    if whole is not None or view is None:
        yield _Pending(Part(finding, view, finding.delta), _Terms(verdict, ""), callouts, whole)
        return
    for delta, aspect in view.layers:
        yield _Pending(Part(finding, view, delta), _Terms(verdict, aspect), callouts)


def _whole_change(finding: Finding, view: View | None) -> Hashable:
    """What identifies a change that is not compared edit by edit; None for one that is."""
    delta = finding.delta
    if delta is None or view is None or delta.is_same:
        return finding.message, delta is None
    if delta.sizes[1] is None:
        return "deleted"
    if view.triviality:
        return view.triviality
    if not view.layers or not any(delta.sizes) or finding.rule == "renamed-snapshot":
        return _fingerprint(delta.old, delta.new)
    if is_meta(finding.path) and (settings := changed_settings(delta)):
        return frozenset(settings)  # Ignores the checksum, which differs in every file.
    return None


def _fingerprint(*sides: bytes | None) -> Hashable:
    """A hash of each side, which is small enough to keep for every file."""
    return tuple(side and hashlib.sha256(side).digest() for side in sides)


def _separated(files: Sequence[_Pending]) -> tuple[list[DigestEntry], list[_Pending]]:
    """The patterns of files with the same terms, and what they leave of each file."""
    found = separated([(one.part.delta, one.part.sites) for one in files if one.part.delta])
    # A callout needs an entry of its own, so a file that patterns would use up stays out of them.
    apart = {at for at, one in enumerate(files) if one.callouts and not found.remainder[at]}
    shares = Counter(at for _, own in found.patterns for at in own if at not in apart)
    shares.update(at for at, own in enumerate(found.remainder) if own)

    def part(at: int, own: Sequence[EditSite]) -> Part:
        return files[at].part._replace(sites=own, is_whole=shares[at] == 1)

    entries = []
    for kind, by_file in found.patterns:
        if parts := [part(at, own) for at, own in by_file.items() if at not in apart]:
            entries.append(
                DigestEntry(_example_first(parts), (), True, kind, files[0].terms.aspect)
            )
    left = [
        one if at in apart else one._replace(part=part(at, own))
        for at, (one, own) in enumerate(zip(files, found.remainder, strict=True))
        if own or at in apart
    ]
    return entries, left


def _same_edits(own: Sequence[EditSite]) -> Hashable:
    return tuple(
        (same_edit(site), site.how, site.oddity, not site.columns and site.left) for site in own
    )


def _example_first(parts: list[Part]) -> list[Part]:
    """The example has the commonest message. Among those, it shows the entry's edits best."""
    said = Counter(group_key(part.finding) for part in parts)

    def order(part: Part) -> tuple[float, ...]:
        edit = part.edits[0] if part.edits else None
        return -said[group_key(part.finding)], edit.is_repeat if edit else not part.is_whole

    return sorted(parts, key=order)


def _rank(entry: DigestEntry) -> tuple[float, ...]:
    view, count = entry.view, len(entry.parts)
    edits = [part.edits[0] for part in entry.parts if part.edits]
    is_repeat, score = False, -inf if view is None else 2 * log2(count)
    if edits:
        is_repeat, score = min((edit.is_repeat, -edit.score) for edit in edits)
    elif entry.is_pattern:
        score = -entry.places
    return (
        SEVERITIES.index(entry.severity),
        not entry.is_urgent,
        bool(view and view.triviality),
        bool(entry.aspect),
        entry.is_pattern + entry.is_churn,
        is_repeat,
        round(score, 1),
        count,
        -view.size if view else 0,
    )

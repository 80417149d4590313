"""Group findings that make the same edit, and put the odd ones first."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from golden_hooks import layout
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.edits import Edit, Site, edits, is_too_long, joined
from golden_hooks.diff.excerpt import LINE_LIMIT, differing_lines
from golden_hooks.findings import SEVERITIES, Finding
from golden_hooks.report.digest.callouts import alarms, fixer_callout, is_meta
from golden_hooks.report.digest.departures import EditedFile, Variant, is_minority, variants
from golden_hooks.report.digest.entries import DigestEntry, basis
from golden_hooks.report.digest.folding import changed_settings
from golden_hooks.report.digest.members import gist
from golden_hooks.report.digest.outliers import Bulk, are_few, edit_shape, odd_sites
from golden_hooks.text import counted

_CROWD = 5


class _Edited(NamedTuple):
    finding: Finding
    delta: Delta
    sites: dict[Variant, list[Site]]

    def sites_of(self, chosen: Iterable[Variant]) -> list[Site]:
        return sorted((site for v in chosen for site in self.sites[v]), key=lambda s: s.place)


def grouped(findings: Sequence[Finding]) -> list[DigestEntry]:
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
    entries = _odd_ones_first(entries)
    return [e._replace(callouts=[*e.callouts, *fixer_callout(e.findings)]) for e in entries]


def _odd_ones_first(entries: list[DigestEntry]) -> list[DigestEntry]:
    """Many entries that differ only in their numbers, as recomputed totals do, are not rare."""
    shapes = [(e.example.severity, frozenset(map(edit_shape, e.edits))) for e in entries]
    sizes: dict[Hashable, list[int]] = defaultdict(list)
    for entry, shape in zip(entries, shapes, strict=True):
        sizes[shape] += [len(entry.findings)] if entry.edits else []
    crowds = {shape: sum(own) for shape, own in sizes.items() if len(own) >= _CROWD}

    def rank(at: int) -> tuple[int, ...]:
        entry, size = entries[at], len(entries[at].findings)
        gravity = SEVERITIES.index(entry.example.severity)
        return gravity, not entry.callouts, crowds.get(shapes[at], size), size

    return [entries[at] for at in sorted(range(len(entries)), key=rank)]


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


def _entries(findings: list[Finding]) -> list[DigestEntry]:
    if _whole_change(findings[0]) is not None:
        return [DigestEntry(_typical_first(findings))]
    short: list[tuple[Finding, Delta]] = []
    long: list[tuple[Finding, Delta]] = []
    for finding in findings:
        if delta := finding.delta:
            (long if is_too_long(delta) else short).append((finding, delta))
    return _by_words(_edited(short)) + _by_lines(long)


def _by_lines(files: list[tuple[Finding, Delta]]) -> list[DigestEntry]:
    """Each is held against the commonest of the others, to find the lines that set it apart."""
    groups: dict[tuple[bytes, bytes], tuple[Bulk, list[Finding]]] = {}
    for finding, delta in files:
        bulk = Bulk(delta)
        groups.setdefault((bulk.removed, bulk.added), (bulk, []))[1].append(finding)
    commonest = sorted(groups.values(), key=lambda group: -len(group[1]))[:2]
    entries = []
    for bulk, findings in groups.values():
        peers = (b for b, theirs in commonest if b is not bulk and len(theirs) >= len(findings))
        odd = bulk.odd_sites(next(peers, None))
        first, *rest = _typical_first(findings)
        entries.append(DigestEntry([_pointing_at(first, odd), *rest], oddities=odd))
    return entries


def _edited(files: list[tuple[Finding, Delta]]) -> list[_Edited]:
    found = [edits(delta, len(files)) for _, delta in files]
    holders: dict[Edit, list[int]] = defaultdict(list)
    for at, own in enumerate(found):
        for edit in own:
            holders[edit].append(at)
    odd = [any(is_minority(len(holders[edit]), len(files)) for edit in own) for own in found]
    edited = [_Edited(finding, delta, {}) for finding, delta in files]
    for edit, held_by in holders.items():
        group = [EditedFile(edited[at].delta, found[at][edit], odd[at]) for at in held_by]
        for at, kinds in zip(held_by, variants(edit, group), strict=True):
            for site, variant in zip(found[at][edit], kinds, strict=True):
                edited[at].sites.setdefault(variant, []).append(site)
    return edited


def _by_words(files: list[_Edited]) -> list[DigestEntry]:
    by_file: dict[frozenset[Variant], list[_Edited]] = defaultdict(list)
    holders: dict[Variant, list[int]] = defaultdict(list)
    for at, file in enumerate(files):
        by_file[frozenset(file.sites)].append(file)
        for variant in file.sites:
            holders[variant].append(at)
    by_edit: dict[tuple[int, ...], list[Variant]] = defaultdict(list)
    for variant, held_by in holders.items():
        by_edit[tuple(held_by)].append(variant)
    spread = {variant: len(held_by) for variant, held_by in holders.items()}
    # Going by edit lifts an odd line out of a file that also has the common edit. But unrelated
    # rewrites share words by chance, and would be torn to pieces: take the shorter reading.
    if len(by_edit) <= len(by_file):
        return [_entry([files[at] for at in held], own, spread) for held, own in by_edit.items()]
    return [_entry(members, list(members[0].sites), spread) for members in by_file.values()]


def _entry(files: list[_Edited], shared: list[Variant], spread: dict[Variant, int]) -> DigestEntry:
    said = Counter(gist(file.finding) for file in files)
    # The example is one whose message is true of most, and of those the purest.
    files = sorted(files, key=lambda file: (-said[gist(file.finding)], len(file.sites)))
    sites = [file.sites_of(shared) for file in files]
    alone = files[0].sites_of(v for v in shared if spread[v] == len(files))
    odd = alone if len(alone) < len(sites[0]) and are_few(alone) else odd_sites(sites[0])
    unlike = [f"{_made_by(spread.get(Variant(v.edit), 0))}, but {v.how}" for v in shared if v.how]
    targets = [
        own if len(file.sites) > len(shared) else [] for file, own in zip(files, sites, strict=True)
    ]
    if odd and differing_lines(files[0].delta.hunks) > LINE_LIMIT:
        targets[0] = odd
    return DigestEntry(
        [_pointing_at(file.finding, own) for file, own in zip(files, targets, strict=True)],
        edits=list(dict.fromkeys(variant.edit for variant in shared)),
        sites=sites,
        is_part=len(files[0].sites) > len(shared),
        oddities=odd,
        departure=unlike[0] if unlike else None,
    )


def _made_by(count: int) -> str:
    return f"the same words changed in {counted(count, 'file') if count else 'other files'}"


def _typical_first(findings: list[Finding]) -> list[Finding]:
    said = Counter(map(gist, findings))
    return sorted(findings, key=lambda finding: -said[gist(finding)])


def _pointing_at(finding: Finding, sites: Sequence[Site]) -> Finding:
    """The finding, moved from its file's first difference to the first of these, if any."""
    delta = finding.delta
    # Drift points into the stored output, which is the old side of its diff.
    stored = finding.rule == "baseline-drift" and layout.in_golden(finding.path)
    if not (delta and sites) or finding.line != delta.first_lines("old" if stored else "new")[0]:
        return finding
    hunk = joined(site.place for site in sites)[0]
    start, end = hunk[:2] if stored else hunk[2:]
    line = min(start + 1, max(len(delta.old_lines if stored else delta.new_lines), 1))
    return finding._replace(line=line, end_line=max(end, line))

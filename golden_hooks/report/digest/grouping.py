"""Group findings that make the same edit."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from golden_hooks.common.text import counted
from golden_hooks.diff.delta import Delta, Hunk
from golden_hooks.diff.edits import EditSite, WordEdit, WordEdits, edits_of_all, joined
from golden_hooks.diff.excerpt import LINE_LIMIT
from golden_hooks.findings import Finding
from golden_hooks.report.digest.callouts import alarms, fixer_callout, is_meta
from golden_hooks.report.digest.entries import DigestEntry, basis, group_key, pointing_at
from golden_hooks.report.digest.folding import changed_settings
from golden_hooks.report.digest.outliers import (
    Bulk,
    EditedFile,
    Variant,
    are_few,
    find_outlier_sites,
    is_minority,
    variants,
)
from golden_hooks.report.digest.ranking import ranked
from golden_hooks.report.views.table import view_of
from golden_hooks.report.views.view import View


class _Kind(NamedTuple):
    """What findings must have in common to share an entry, besides their edits."""

    verdict: Hashable
    callouts: tuple[str, ...]
    whole: Hashable
    """Identifies a change that is compared as a whole; None if it is compared edit by edit."""
    aspect: str = ""


class _Edited(NamedTuple):
    finding: Finding
    delta: Delta
    sites: dict[Variant, list[EditSite]]

    def sites_of(self, chosen: Iterable[Variant]) -> list[EditSite]:
        return sorted((site for v in chosen for site in self.sites[v]), key=lambda s: s.place)


def grouped(findings: Sequence[Finding], code: Sequence[Delta] = ()) -> list[DigestEntry]:
    """Group findings into ranked entries. `code` holds the change's other text files."""
    alike: dict[_Kind, list[Finding]] = defaultdict(list)
    views: dict[Delta, View] = {}
    for finding in findings:
        said = (finding.rule, finding.severity, finding.remarks.facts)
        terms = finding.justification and finding.justification._replace(evidence=None)
        approval = (terms, basis(finding))
        remarks = tuple(alarms(finding))
        view = view_of(finding.path, finding.delta) if finding.delta else None
        whole = _whole_change(finding, view)
        if view:
            views[view.delta] = view
        if whole is not None or view is None:
            alike[_Kind((said, approval), remarks, whole)].append(finding)
            continue
        for layer in view.layers:
            views[layer.delta] = view
            alike[_Kind((said, approval), remarks, None, layer.aspect)].append(
                _on_layer(finding, layer.delta)
            )
    texts = [(kind, f.delta) for kind, own in alike.items() if kind.whole is None for f in own]
    found = edits_of_all([delta for _, delta in texts if delta])
    entries = [
        entry._replace(
            callouts=kind.callouts,
            aspect=kind.aspect,
            views=[views[finding.delta] for finding in entry.findings if finding.delta],
        )
        for kind, members in alike.items()
        for entry in _entries(members, found if kind.whole is None else None)
    ]
    content = {d: found[d] for kind, d in texts if d and d in found and not kind.aspect}
    return [
        entry._replace(callouts=[*entry.callouts, *fixer_callout(entry.findings)])
        for entry in ranked(entries, content, code)
    ]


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


def _on_layer(finding: Finding, layer: Delta) -> Finding:
    if layer is finding.delta:
        return finding
    return pointing_at(finding, layer.hunks[:1])._replace(delta=layer)


def _entries(findings: list[Finding], found: Mapping[Delta, WordEdits] | None) -> list[DigestEntry]:
    if found is None:
        return [DigestEntry(_typical_first(findings))]
    short: list[tuple[Finding, Delta]] = []
    long: list[tuple[Finding, Delta]] = []
    for finding in findings:
        if delta := finding.delta:
            (short if delta in found else long).append((finding, delta))
    return _by_words(_edited(short, [found[delta] for _, delta in short])) + _by_lines(long)


def _by_lines(files: list[tuple[Finding, Delta]]) -> list[DigestEntry]:
    """Group deltas that are too long for a word diff, by their removed and added lines.

    Each group is compared with the largest other one, to find the lines that set it apart.
    """
    groups: dict[Hashable, tuple[Delta, list[Finding]]] = {}
    for finding, delta in files:
        lines = _fingerprint(delta.all_removed, delta.all_added)
        groups.setdefault(lines, (delta, []))[1].append(finding)
    commonest = sorted(groups.values(), key=lambda group: -len(group[1]))[:2]
    entries = []
    for delta, findings in groups.values():
        peers = (Bulk(d) for d, own in commonest if d is not delta and len(own) >= len(findings))
        odd = [] if delta.is_rough else Bulk(delta).find_outlier_sites(next(peers, None))
        first, *rest = _typical_first(findings)
        entries.append(DigestEntry([pointing_at(first, _places(odd)), *rest], outlier_sites=odd))
    return entries


def _fingerprint(*sides: bytes | None) -> Hashable:
    """A hash of each side, which is small enough to keep for every file."""
    return tuple(side and hashlib.sha256(side).digest() for side in sides)


def _places(sites: Iterable[EditSite]) -> list[Hunk]:
    return joined(site.place for site in sites)


def _edited(files: list[tuple[Finding, Delta]], found: list[WordEdits]) -> list[_Edited]:
    """Sort the sites of each file by the variant of the edit that they make."""
    holders: dict[WordEdit, list[int]] = defaultdict(list)
    for at, own in enumerate(found):
        for edit in own:
            holders[edit].append(at)
    odd = [any(is_minority(len(holders[edit]), len(files)) for edit in own) for own in found]
    edited = [_Edited(finding, delta, {}) for finding, delta in files]
    for edit, held_by in holders.items():
        group = [EditedFile(found[at][edit], odd[at]) for at in held_by]
        for at, kinds in zip(held_by, variants(edit, group), strict=True):
            for site, variant in zip(found[at][edit], kinds, strict=True):
                edited[at].sites.setdefault(variant, []).append(site)
    return edited


def _by_words(files: list[_Edited]) -> list[DigestEntry]:
    """Make an entry for each set of edits that the same files share, or for each set of files."""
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
    noun = "snapshot" if any(file.finding.entry for file in files) else "file"
    # Grouping by edit separates an outlier from the common edit in the same file. But it splits
    # unrelated rewrites that share words by chance, so take whichever gives fewer entries.
    if len(by_edit) <= len(by_file):
        return [
            _entry([files[at] for at in held], own, spread, noun) for held, own in by_edit.items()
        ]
    return [_entry(members, list(members[0].sites), spread, noun) for members in by_file.values()]


def _entry(
    files: list[_Edited], shared: list[Variant], spread: dict[Variant, int], noun: str
) -> DigestEntry:
    said = Counter(group_key(file.finding) for file in files)
    # The example has the commonest message, and among those the fewest other edits.
    files = sorted(files, key=lambda file: (-said[group_key(file.finding)], len(file.sites)))
    sites = [file.sites_of(shared) for file in files]
    alone = files[0].sites_of(v for v in shared if spread[v] == len(files))
    odd = alone if len(alone) < len(sites[0]) and are_few(alone) else find_outlier_sites(sites[0])
    unlike = [_outlier_note(v, spread.get(Variant(v.edit), 0), noun) for v in shared if v.how]
    targets = [
        own if len(file.sites) > len(shared) else [] for file, own in zip(files, sites, strict=True)
    ]
    if odd and files[0].delta.length > LINE_LIMIT:
        targets[0] = odd
    return DigestEntry(
        [pointing_at(file.finding, _places(own)) for file, own in zip(files, targets, strict=True)],
        edits=list(dict.fromkeys(variant.edit for variant in shared)),
        sites=sites,
        is_part=len(files[0].sites) > len(shared),
        outlier_sites=odd,
        outlier_note=unlike[0] if unlike else None,
    )


def _outlier_note(variant: Variant, usual: int, noun: str) -> str:
    others = counted(usual, noun) if usual else f"other {noun}s"
    return f"the same words changed in {others}, but {variant.how}"


def _typical_first(findings: list[Finding]) -> list[Finding]:
    said = Counter(map(group_key, findings))
    return sorted(findings, key=lambda finding: -said[group_key(finding)])

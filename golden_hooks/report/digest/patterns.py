"""Separate the edits of an update into patterns and a remainder.

A pattern is an edit that recurs, or a kind of churn. The remainder is every other edit, each
exception to a pattern, and each small cluster beside a large one.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from golden_hooks.diff.delta import Delta
from golden_hooks.diff.edits import EditSite, WordEdit, narrowed, split_text
from golden_hooks.report.digest import churn
from golden_hooks.report.digest.churn import Kind
from golden_hooks.report.digest.exceptions import Placed, with_oddities, with_strangers
from golden_hooks.report.digest.moves import with_odd_moves

_FEWEST = 3
"""A pattern stands in at least this many expectations, or else in `_MANY` places."""
_MANY = 20
_SMALL_SHARE = 8
"""A cluster is small if the largest is this many times its size, unless it has `_MANY` places."""
_MACHINE_MADE = (churn.HASHES, churn.DATA, churn.POSITIONS, churn.PADDED, churn.BLANK)
_FEW_OF_A_KIND = 5
"""Churn that no person chose is a pattern from this many places on, beside any other."""
_VARIED_NUMBERS = 8
_BLOCK_LETTERS = 8
_TRIED_BLOCKS = 5


class Pattern(NamedTuple):
    kind: Kind | None
    """None if it makes the very same edits everywhere."""
    sites: dict[int, list[EditSite]]
    """By the number of the file."""


class Separation(NamedTuple):
    patterns: list[Pattern]
    remainder: list[list[EditSite]]
    """For each file."""


class _Cluster(NamedTuple):
    kind: Kind | None
    members: list[Placed]


def separated(files: Sequence[tuple[Delta, Sequence[EditSite]]]) -> Separation:
    """Give each site of the files to one pattern, or to the remainder."""
    placed = list(with_odd_moves(files))
    deltas = [delta for delta, _ in files]
    clusters = _clusters(list(_with_common_blocks_lifted(placed)), deltas)
    support = _support(clusters)
    least = _least_support(max(support, default=0))
    is_short = sum(delta.length for delta in deltas) <= _MANY
    remainder: list[list[EditSite]] = [[] for _ in files]
    found = []
    for (kind, members), places in zip(clusters, support, strict=True):
        usual: dict[int, list[EditSite]] = defaultdict(list)
        is_pattern = places >= _MANY or (places >= least and _spread(members) >= _FEWEST)
        if kind in _MACHINE_MADE and not is_short:
            is_pattern = is_pattern or places >= _FEW_OF_A_KIND
        elif kind is churn.MOVED:  # Each move has two places.
            is_pattern = places >= _MANY
        if is_pattern and not (kind and kind.is_mapping):
            members = with_oddities(kind, members, deltas)
        if is_pattern and kind:
            members = with_strangers(kind, members, deltas)
        for at, site in members:
            (usual[at] if is_pattern and not site.oddity else remainder[at]).append(site)
        found += [Pattern(kind, dict(usual))] if usual else []
    for own in remainder:
        own.sort(key=_position)
    return Separation(_merged(found), remainder)


def same_edit(site: EditSite) -> WordEdit:
    """The edit, without the blank lines that a diff may put on either side of whole lines."""
    old, new = site.edit
    if site.how == "edited" or (old + new).isspace():
        return site.edit
    return old and old.strip("\n") + "\n", new and new.strip("\n") + "\n"


def _position(site: EditSite) -> tuple[object, ...]:
    return site.place, site.columns.new.start if site.columns else 0


def _least_support(largest: int) -> float:
    return max(_FEWEST, min(largest / _SMALL_SHARE, _MANY))


def _spread(members: Sequence[Placed]) -> int:
    return len({at for at, _ in members})


def _clusters(placed: Sequence[Placed], deltas: Sequence[Delta]) -> list[_Cluster]:
    """Cluster edits by their kind where they vary, and otherwise by their very text."""
    by_kind: dict[tuple[Kind, Hashable], list[Placed]] = defaultdict(list)
    plain: list[Placed] = []
    for member, kind in zip(placed, _kinds([site for _, site in placed]), strict=True):
        if kind is None:
            plain.append(member)
        else:
            by_kind[kind, _subject(kind, member[1])].append(member)
    clusters = []
    for (kind, _), members in by_kind.items():
        edits = [same_edit(site) for _, site in members]
        counts = Counter(edits)
        if kind.is_layout and (kind is not churn.BLANK or len(counts) > 1):
            clusters.append(_Cluster(kind, members))
            continue
        if kind.is_mapping:
            members = with_oddities(kind, members, deltas)
        # An edit that makes up much of its kind says more as itself.
        varied = {edit for edit, count in counts.items() if _FEWEST * count <= len(members)}
        if len(varied) < (_VARIED_NUMBERS if kind is churn.NUMBERS else _FEWEST):
            varied = set()
        clusters.append(cluster := _Cluster(kind, []))
        for (at, site), edit in zip(members, edits, strict=True):
            if edit in varied:
                cluster.members.append((at, site))
            elif site.oddity and kind.is_mapping:
                plain.append((at, site._replace(oddity="")))
            else:
                plain.append((at, site))
    by_edit: dict[Hashable, list[Placed]] = defaultdict(list)
    for member in plain:
        by_edit[same_edit(member[1]), member[1].how].append(member)
    return [*clusters, *(_Cluster(None, members) for members in by_edit.values())]


def _kinds(sites: Sequence[EditSite]) -> list[Kind | None]:
    """The kind of each edit. Where hashes usually stand, a hash may also read like a word."""
    kinds = list(map(churn.kind_of, sites))
    slots = Counter(
        _slot(site) for site, kind in zip(sites, kinds, strict=True) if kind is churn.HASHES
    )
    counts = Counter(site.edit for site in sites) if slots else Counter()
    for at, site in enumerate(sites):
        if kinds[at] is None and site.columns:
            old, new = churn.changed_part(site.edit)
            if slots and slots[_slot(site)] >= _FEWEST and churn.may_be_hashes(old, new):
                if churn.looks_random(new) or (churn.looks_random(old) and counts[site.edit] > 1):
                    kinds[at] = churn.HASHES
            elif (old, new) != site.edit:
                kinds[at] = churn.NAMES
    return kinds


def _slot(site: EditSite) -> Hashable:
    return site.left[-1:], site.right[:1], len(site.edit[0]) // 4


def _subject(kind: Kind, site: EditSite) -> Hashable:
    """What the edits of a kind must also share to be one pattern."""
    if kind is churn.NUMBERS:
        return churn.label(site)
    return churn.changed_part(site.edit) if kind is churn.NAMES else None


def _support(clusters: Sequence[_Cluster]) -> list[int]:
    """The size of each cluster, without lines so rewritten that they share an edit by chance."""
    rare = Counter(
        (at, site.place)
        for _, members in clusters
        if len(members) < _FEWEST
        for at, site in members
    )
    return [sum(rare[at, site.place] < 2 for at, site in members) for _, members in clusters]


def _with_common_blocks_lifted(placed: Sequence[Placed]) -> Iterator[Placed]:
    """Cut the runs of lines that many files gain or lose out of the longer runs that hold them."""
    counts = Counter(same_edit(site) for _, site in placed if site.how == "lone")
    least = _least_support(max(Counter(site.edit for _, site in placed).values(), default=0))
    common: dict[tuple[bool, str], list[tuple[WordEdit, list[str]]]] = defaultdict(list)
    for edit, count in counts.most_common():
        if count >= least and sum(map(str.isalnum, "".join(edit))) >= _BLOCK_LETTERS:
            lines = split_text("".join(edit))
            for end in {lines[0].strip(), lines[-1].strip()}:
                common[bool(edit[0]), end].append((edit, lines))
    for at, site in placed:
        if common and site.how == "lone" and counts[same_edit(site)] < least:
            yield from ((at, part) for part in _cut(site, common))
        else:
            yield at, site


def _cut(
    site: EditSite, common: Mapping[tuple[bool, str], list[tuple[WordEdit, list[str]]]]
) -> Iterator[EditSite]:
    lines, is_removed = split_text("".join(site.edit)), bool(site.edit[0])
    for line in (lines[0], lines[-1]):
        for edit, usual in common.get((is_removed, line.strip()), ())[:_TRIED_BLOCKS]:
            alike = list(map(str.__eq__, lines, usual))
            if len(lines) == len(usual) and 3 * sum(alike) >= 2 * len(lines):
                yield from _near_miss(site, lines, edit, alike)
                return
    done = 0
    for start, line in enumerate(lines):
        for edit, usual in common.get((is_removed, line.strip()), ())[:_TRIED_BLOCKS]:
            end = start + len(usual)
            if start < done or end > len(lines) or usual[-1].strip() != lines[end - 1].strip():
                continue
            if (part := narrowed(site, lines, start, end)).edit == edit:
                yield from [narrowed(site, lines, done, start)] if done < start else ()
                yield part
                done = end
    if done < len(lines):
        yield narrowed(site, lines, done, len(lines)) if done else site


def _near_miss(
    site: EditSite, lines: list[str], edit: WordEdit, alike: list[bool]
) -> Iterator[EditSite]:
    """Split a run that is a common one but for a few lines."""
    start = 0
    for is_alike, run in groupby(alike):
        end = start + len(list(run))
        part = narrowed(site, lines, start, end)
        yield part._replace(edit=edit, left=site.left) if is_alike else part
        start = end


def _merged(patterns: Sequence[Pattern]) -> list[Pattern]:
    """Join the exact edits that always come together."""
    together: dict[Hashable, list[Pattern]] = defaultdict(list)
    for number, (kind, sites) in enumerate(patterns):
        key: Hashable = number
        if kind is None and len(sites) >= _FEWEST:
            key = frozenset((at, len(own)) for at, own in sites.items())
        elif kind is None:
            key = frozenset((at, site.place) for at, own in sites.items() for site in own)
        together[key].append(patterns[number])
    return [
        Pattern(
            own[0].kind,
            {
                at: sorted((site for one in own for site in one.sites[at]), key=_position)
                for at in sorted(own[0].sites)
            },
        )
        for own in together.values()
    ]

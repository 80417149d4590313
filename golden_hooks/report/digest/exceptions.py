"""Find the exceptions to a pattern: the few places that do not keep to what the others do."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import groupby

from golden_hooks.common.text import clipped, counted, decode
from golden_hooks.diff.alignment import has_letters
from golden_hooks.diff.delta import Delta
from golden_hooks.diff.edits import EditSite, WordEdit
from golden_hooks.report.digest import churn
from golden_hooks.report.digest.churn import Kind

Placed = tuple[int, EditSite]
"""A site, and the number of its file."""
_Oddities = Iterator[tuple[int, str]]

_SMALLEST_GROUP = 4
_MINORITY = 8
"""At most one place in this many can be an exception. More show that there is no rule."""
_RARE_CONTEXT = 20
"""A kind spans many contexts, so one of them says something only among this many places."""
_ODD_SURROUNDINGS = 2
_ODD_STEPS = 3
_OUT_OF_STEP = 10
_CONFIRMING_FILES = 3
_QUOTED = 40
_NAME = re.compile(r"[\w$#%@-]+")
_WITHOUT_CONTEXT = (churn.MOVED, churn.BLANK, churn.INDENTED, churn.PADDED)
_ELSEWHERE = "on other lines"
_SHIFTED_ALONE = "the positions around it shift by other steps"


def _line(text: bytes) -> str:
    return decode(text).strip()


_SURROUNDINGS: tuple[tuple[Callable[[EditSite], str], str], ...] = (
    (churn.word_before, _ELSEWHERE),
    (churn.word_after, _ELSEWHERE),
    (lambda site: churn.shape(f"{site.left}\n{site.right}"), _ELSEWHERE),
    # The line below tells where a whole line came or went, and says little about changed words.
    (lambda site: "" if site.columns else _line(site.below), "not above {}"),
    (lambda site: _line(site.above), "not below {}"),
)


def with_oddities(
    kind: Kind | None, members: list[Placed], deltas: Sequence[Delta]
) -> list[Placed]:
    """Give each exception among a pattern's sites its `oddity`. They are in the order of files."""
    if kind is churn.POSITIONS:
        found = list(_odd_positions(members))
    elif len(members) < _SMALLEST_GROUP:
        return members
    elif kind is None:
        found = [*_in_odd_places(members), *_left_undone(members, deltas)]
    elif kind.is_mapping:
        found = list(_mapped_otherwise(kind, members, deltas))
    else:
        found = list(_out_of_step(kind, members))
    return _marked(members, found)


def with_strangers(kind: Kind, members: list[Placed], deltas: Sequence[Delta]) -> list[Placed]:
    """Give an `oddity` to each edit that only looks like its kind, as `sha1` looks like an id.

    Its context or its form is rare in the kind. If the kind is small, or has many rare ones, it
    must also change a line that most other files keep.
    """
    if len(members) < _MINORITY or kind in _WITHOUT_CONTEXT:
        return members
    files = len({at for at, _ in members})
    found, suspects = [], {}
    for trait in (churn.context, churn.form):
        values = [trait(site) for _, site in members]
        counts = Counter(values)
        few = min(len(members) // _MINORITY, _OUT_OF_STEP)
        scarce = [number for number, value in enumerate(values) if counts[value] <= few]
        holders = Counter(value for value, _ in {(values[n], members[n][0]) for n in scarce})
        is_few = len(scarce) <= min(len(members) // _RARE_CONTEXT, few)
        stands_out = is_few and len(holders) <= _ODD_SURROUNDINGS
        for number in scarce:
            at, site = members[number]
            if holders[values[number]] > max(files // _SMALLEST_GROUP, 1):
                continue
            if stands_out:
                found.append((number, f"{kind.title} elsewhere too, but in no place like this"))
            suspects[number] = at, deltas[at].old_lines[site.place.old_start]
    kept = mostly_kept(set(suspects.values()), deltas)
    stay = [
        (number, f"the old line stays in {counted(kept[line], 'other file')}")
        for number, (_, line) in suspects.items()
        if line in kept
    ]
    return _marked(members, [*stay, *found])


def mostly_kept(changed: set[tuple[int, bytes]], deltas: Sequence[Delta]) -> dict[bytes, int]:
    """Of the lines that some files change, those that far more files keep, and how many do."""
    changers = Counter(line for _, line in changed if has_letters(line))
    wanted = {line for line, count in changers.items() if _MINORITY * count < len(deltas)}
    keepers: Counter[bytes] = Counter()
    for delta in deltas if wanted else ():
        lines = delta.old_lines
        if held := wanted.intersection(lines):
            keepers.update(held.difference(*[lines[a:b] for a, b, _, _ in delta.hunks]))
    return {line: count for line, count in keepers.items() if count >= _MINORITY * changers[line]}


def _marked(members: list[Placed], found: Sequence[tuple[int, str]]) -> list[Placed]:
    """Give the sites their oddities. Of several, the first holds."""
    members = members.copy()
    for number, oddity in found:
        at, site = members[number]
        members[number] = at, site._replace(oddity=site.oddity or oddity)
    return members


def _rare(values: Sequence[Hashable], kinds: int) -> list[int]:
    """The positions of the rare values, if those are few and of at most `kinds` kinds."""
    if len(values) < _SMALLEST_GROUP:
        return []
    counts, few = Counter(values), max(len(values) // _MINORITY, 1)
    for most in (few, 1):
        rare = {value for value, count in counts.items() if count <= most}
        if sum(map(counts.__getitem__, rare)) <= few and len(rare) <= kinds:
            return [at for at, value in enumerate(values) if value in rare] if rare else []
    return []


def _in_odd_places(members: Sequence[Placed]) -> _Oddities:
    """The sites whose surroundings are rare, and which few other files have."""
    files = len({at for at, _ in members})
    for trait, how in _SURROUNDINGS:
        if how != _ELSEWHERE and files < _SMALLEST_GROUP:
            continue  # In one list, the first and the last item have other neighbours anyway.
        values = [trait(site) for _, site in members]
        rare = _rare(values, _ODD_SURROUNDINGS)
        holders = Counter(value for value, _ in {(values[n], members[n][0]) for n in rare})
        for number in rare:
            if holders[values[number]] <= max(files // _SMALLEST_GROUP, 1):
                line = clipped(values[number], _QUOTED)
                where = how.format(f'the line "{line}"' if line else "an empty line or none")
                yield number, f"the same edit is made elsewhere, but {where}"


def _by_file(members: Sequence[Placed]) -> Iterator[tuple[int, list[int]]]:
    for at, numbers in groupby(range(len(members)), lambda number: members[number][0]):
        yield at, list(numbers)


def _left_undone(members: Sequence[Placed], deltas: Sequence[Delta]) -> _Oddities:
    """The files that make the edit, yet keep a line in which most others make it."""
    if not members[0][1].columns:
        return
    edited = Counter(f"{site.left}{site.edit[0]}{site.right}\n" for _, site in members)
    usual = {
        line.encode("utf-8", "surrogateescape"): count
        for line, count in edited.items()
        if count >= _SMALLEST_GROUP
    }
    kept: dict[bytes, list[tuple[int, int]]] = defaultdict(list)
    for at, numbers in _by_file(members) if usual else ():
        lines = deltas[at].new_lines
        for line in usual.keys() & lines:
            kept[line].append((numbers[0], lines.index(line) + deltas[at].starts[1]))
    for line, places in sorted(kept.items()):
        if len(places) <= max(usual[line] // _MINORITY, 1):
            text, others = clipped(_line(line), _QUOTED), counted(usual[line], "other place")
            for number, line_number in places:
                yield number, f'line {line_number} still reads "{text}", unlike {others}'


def _out_of_step(kind: Kind, members: Sequence[Placed]) -> _Oddities:
    """The edits that differ in a trait from those of their file, or of all files."""
    groups = [list(range(len(members))), *(numbers for _, numbers in _by_file(members))]
    for trait in kind.traits:
        values = [trait(site) for _, site in members]
        for numbers in groups:
            own = [values[number] for number in numbers]
            rare = _rare(own, _ODD_STEPS)
            # Positions shift by several steps. Other numbers show a rule only if there is one.
            rules = len(set(own).difference(own[at] for at in rare))
            if len(rare) <= _OUT_OF_STEP and (rules == 1 or kind is churn.POSITIONS):
                for at in rare:
                    yield numbers[at], f"{kind.title} elsewhere too, but not in this way"


def _odd_positions(members: Sequence[Placed]) -> _Oddities:
    """Lines are compared with lines, and columns with columns."""
    axes: dict[bool, list[int]] = defaultdict(list)
    for number, (_, site) in enumerate(members):
        axes[churn.is_column(site)].append(number)
    for numbers in axes.values():
        own = [members[number] for number in numbers]
        for at, oddity in (*_shifted_alone(own), *_out_of_step(churn.POSITIONS, own)):
            yield numbers[at], oddity


def _shifted_alone(members: Sequence[Placed]) -> _Oddities:
    """The positions whose step nothing confirms.

    An insertion shifts all that follows it by one step. So a step must be shared by another
    position of the file, or in a file without such a step by several other files. It must also
    not interrupt a run of equal steps.
    """
    steps = [churn.step(site) for _, site in members]
    distinct = {(at, site.edit): step for (at, site), step in zip(members, steps, strict=True)}
    in_file = Counter((at, step) for (at, _), step in distinct.items())
    with_a_rule = {at for (at, _), count in in_file.items() if count > 1}
    files = Counter(step for _, step in in_file)
    runs: dict[Hashable, list[int]] = defaultdict(list)
    for number, ((at, site), step) in enumerate(zip(members, steps, strict=True)):
        runs[at, churn.word_before(site), site.right[:1]].append(number)
        if in_file[at, step] == 1 and (at in with_a_rule or files[step] < _CONFIRMING_FILES):
            yield number, _SHIFTED_ALONE
    for run in runs.values():
        own = [steps[number] for number in run]
        for at in range(2, len(run) - 2):
            if own[at - 2] == own[at - 1] == own[at + 1] == own[at + 2] != own[at]:
                yield run[at], _SHIFTED_ALONE


def _mapped_otherwise(kind: Kind, members: Sequence[Placed], deltas: Sequence[Delta]) -> _Oddities:
    """The names that become two others, come from two others, or also stay as they were.

    An id is a name within its file, and a hash within the whole change.
    """
    names = [_whole_names(site) for _, site in members]
    scopes = [at if kind is churn.IDS else 0 for at, _ in members]
    found = {}
    for side, wording in ((0, '"{}" also became "{}"'), (1, '"{}" also replaced "{}"')):
        partners: dict[Hashable, Counter[str]] = defaultdict(Counter)
        for scope, pair in zip(scopes, names, strict=True):
            partners[scope, pair[side]][pair[1 - side]] += 1
        leading = {key: own.most_common(2) for key, own in partners.items() if len(own) > 1}
        for number, (scope, pair) in enumerate(zip(scopes, names, strict=True)):
            if top := leading.get((scope, pair[side])):
                other, count = top[top[0][0] == pair[1 - side]]
                if count >= partners[scope, pair[side]][pair[1 - side]]:
                    found[number] = wording.format(pair[side], other)
    for at, numbers in _by_file(members):
        kept = _unchanged_names(deltas[at])
        for number in numbers:
            if names[number][0] in kept:
                found[number] = f'"{names[number][0]}" stays elsewhere in the file'
    # Hashes of content follow no mapping: two equal contents may change in different ways.
    if kind is churn.IDS or len(found) <= max(len(members) // _MINORITY, 2):
        yield from found.items()


def _whole_names(site: EditSite) -> WordEdit:
    """Both sides of an edit, with what stands before a bare number: `foo$1` for `1`."""
    old, new = site.edit
    lead = _NAME.match(site.left[::-1]) if old.isdecimal() else None
    prefix = lead[0][::-1] if lead else ""
    return prefix + old, prefix + new


def _unchanged_names(delta: Delta) -> set[str]:
    lines, hunks = delta.new_lines, delta.hunks
    starts = [0, *(hunk.new_end for hunk in hunks)]
    ends = [*(hunk.new_start for hunk in hunks), len(lines)]
    text = decode(b"".join(b"".join(lines[a:b]) for a, b in zip(starts, ends, strict=True)))
    names = set(_NAME.findall(text))
    return names.union(*(name.split("-") for name in names if "-" in name))

"""Walk back through the commits that changed a selection, following its renames and moves."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from golden_hooks.baselines.targets import unit_of
from golden_hooks.git.change import Change
from golden_hooks.git.history import Commit
from golden_hooks.guard.log.changes import EARLIER_STARTS, ChangeReader, SeparateMarkers
from golden_hooks.guard.log.model import LogRecord, Selection, ValueChange, main_file
from golden_hooks.guard.log.past import Past

_PAGE = 400
"""How many commits are read at once. Their ids must fit on a command line."""


def records(past: Past, selection: Selection) -> Iterator[LogRecord]:
    """The history of a selection, newest first."""
    walk = _Walk(past)
    yield from walk.follow(past.head, selection)
    older: list[LogRecord] = []
    while walk.earlier_files:
        older += walk.follow(*walk.earlier_files.popleft())
    yield from sorted(older, key=lambda record: past.graph.position[record.commit.oid])


class _Walk:
    def __init__(self, past: Past) -> None:
        self._past = past
        self._separate_markers = SeparateMarkers(past)
        self._visited: set[tuple[str, Selection]] = set()
        self._reported: set[tuple[str, str]] = set()
        self.earlier_files: deque[tuple[str, Selection]] = deque()
        """Walks still to do: a commit in which the selection was in another file, and its name."""

    def follow(self, tip: str, start: Selection) -> Iterator[LogRecord]:
        """The records of one path, from this commit back."""
        past, reader = self._past, ChangeReader(self._past, start)
        found = past.commits_changing(tip, start.path)
        # An entry can have a different name on each branch, so a commit may be asked for several.
        names: defaultdict[str, dict[Selection, None]] = defaultdict(dict)
        names.update((newest.oid, {start: None}) for newest in found[:1])
        for listed, commit, change, earlier in self._read(found):
            for selection in names.pop(commit.oid, {}):
                if (commit.oid, selection) in self._visited or commit in past.shallow_edges:
                    continue
                self._visited.add((commit.oid, selection))
                changes = self._changes(reader, commit, change, selection, earlier)
                for record in _records_of(commit, change, changes, selection):
                    if (commit.oid, record.unit) not in self._reported:
                        self._reported.add((commit.oid, record.unit))
                        yield record
                if name := self._step_back(reader, change, selection, changes):
                    for parent in listed.parents:
                        names[parent][name] = None

    def _read(
        self, found: Sequence[Commit]
    ) -> Iterator[tuple[Commit, Commit, Change, Sequence[Change]]]:
        """Each commit as listed and with its real parents, its change, and the next older ones."""
        for start in range(0, len(found), _PAGE):
            page = found[start : start + _PAGE + EARLIER_STARTS]
            real, changes = zip(*self._past.read([commit.oid for commit in page]), strict=True)
            for at, listed in enumerate(page[:_PAGE]):
                yield listed, real[at], changes[at], changes[at + 1 : at + 1 + EARLIER_STARTS]

    def _changes(
        self,
        reader: ChangeReader,
        commit: Commit,
        change: Change,
        selection: Selection,
        earlier: Sequence[Change],
    ) -> list[ValueChange]:
        if not change.other_parents and self._is_unchanged_entry(reader, change, selection):
            return []
        changes = _selected(change, reader.changes(commit, change), selection)
        return [self._separate_markers.applied(commit, one, earlier) for one in changes]

    def _is_unchanged_entry(
        self, reader: ChangeReader, change: Change, selection: Selection
    ) -> bool:
        """Whether one entry is selected and stays the same, so that the judge need not be asked."""
        if selection.entry is None or selection.path not in change.paths:
            return False
        values = []
        for file in (reader.file(change, selection.path, side) for side in (0, 1)):
            entries = self._past.store.content(file).expectations if file else {}
            if entries is None:
                return False
            found = entries.get(selection.entry)
            values.append(found and (found.value, found.subject, file and file.entry.mode))
        return values[0] == values[1]

    def _step_back(
        self,
        reader: ChangeReader,
        change: Change,
        selection: Selection,
        changes: Sequence[ValueChange],
    ) -> Selection | None:
        """The selection's name in the commit's parents.

        If they disagree, or have it in another file, this queues new walks and returns None.
        """
        if selection.is_folder:
            return selection
        earlier = {}
        for view in change.from_each_parent:
            own = changes
            if change.other_parents:
                paths = set(filter(selection.includes_path, view.paths))
                own = _selected(view, reader.paired(view, paths), selection) if paths else []
            earlier[view.before.commit] = _earlier_name(view, selection, own)
        names = set(earlier.values())
        if len(names) == 1 and (name := names.pop()) and name.path == selection.path:
            return name
        self.earlier_files += ((tip, name) for tip, name in earlier.items() if tip and name)
        return None


def _earlier_name(
    change: Change, selection: Selection, changes: Sequence[ValueChange]
) -> Selection | None:
    """The selection's name before a change; None for an entry that the change added."""
    current = [one for one in changes if selection.includes(one.new)]
    olds = [one.old.address for one in current if one.old]
    if selection.entry is None:
        is_moved = olds and _is_new(change, selection.path)
        return Selection(unit_of(olds[0].path)) if is_moved else selection
    if olds:
        return Selection(olds[0].path, olds[0].entry or selection.entry)
    return None if current else selection


def _selected(
    change: Change, changes: Sequence[ValueChange], selection: Selection
) -> list[ValueChange]:
    """The changes to the selection. If an entry's name passes to another value, the new one's."""
    if selection.entry is not None:
        current = [one for one in changes if selection.includes(one.new)]
        return (current or [one for one in changes if selection.includes(one.old)])[:1]
    moved = _moved_units(change, changes)
    return [
        one
        for one in changes
        if selection.includes(one.old)
        or selection.includes(one.new)
        or selection.includes_path(_unit_afterwards(one, moved))
    ]


def _records_of(
    commit: Commit, change: Change, changes: Sequence[ValueChange], selection: Selection
) -> Iterator[LogRecord]:
    """Group a commit's changes into one record for each baseline or file."""
    moved = _moved_units(change, changes)
    by_unit: defaultdict[str, list[ValueChange]] = defaultdict(list)
    for one in changes:
        by_unit[_unit_afterwards(one, moved)].append(one)
    for unit, own in sorted(by_unit.items()):
        sources = (unit_of(one.old.address.path) for one in own if one.old)
        origin = next((source for source in sources if source != unit), None)
        action = own[0].action if selection.entry is not None else _action(change, unit, own)
        approvals = {
            (committed.approval.source, committed.approval.reason): committed
            for one in own
            for committed in one.approvals
        }
        yield LogRecord(commit, unit, action, tuple(own), tuple(approvals.values()), origin)


def _moved_units(change: Change, changes: Sequence[ValueChange]) -> dict[str, str]:
    """For each baseline or file that is gone, the new one that its expectations moved to."""
    kept = (one for one in changes if one.old and one.new)
    moves = ([unit_of(name.path) for name in one.addresses] for one in kept)
    pairs = dict.fromkeys((old, new) for old, new in moves if old != new)
    return {old: new for old, new in pairs if _is_gone(change, old) and _is_new(change, new)}


def _unit_afterwards(change: ValueChange, moved: dict[str, str]) -> str:
    """The baseline or file to list a change under. A removal goes along with a moved file."""
    unit = unit_of(change.addresses[-1].path)
    return unit if change.new else moved.get(unit, unit)


def _action(change: Change, unit: str, changes: Sequence[ValueChange]) -> str:
    """One word for all that a commit did to a baseline or file."""
    actions = {one.action for one in changes}
    if actions <= {"added", "extended"}:
        return "added" if _is_new(change, unit) else "extended"
    if actions == {"deleted"} and _is_gone(change, unit):
        return "deleted"
    if actions & {"rewritten", "deleted"}:
        return "rewritten"
    return "moved" if "moved" in actions else "renamed"


def _is_new(change: Change, unit: str) -> bool:
    return change.before.entry(main_file(unit)) is None


def _is_gone(change: Change, unit: str) -> bool:
    return change.after.entry(main_file(unit)) is None

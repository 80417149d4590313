"""Walk back through the commits that changed a subject, under each name that it has had."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from golden_hooks.baselines.targets import unit_of
from golden_hooks.git.change import Change
from golden_hooks.git.history import Commit
from golden_hooks.guard.log.changes import EARLIER_STARTS, Afterwards, EditReader
from golden_hooks.guard.log.model import Edit, Record, Subject, main_file
from golden_hooks.guard.log.past import Past

_PAGE = 400
"""Their ids must fit on a command line."""


def records(past: Past, subject: Subject) -> Iterator[Record]:
    """Newest first."""
    walk = _Walk(past)
    yield from walk.trail(past.head, subject)
    older: list[Record] = []
    while walk.waiting:
        older += walk.trail(*walk.waiting.popleft())
    yield from sorted(older, key=lambda it: past.graph.position[it.commit.oid])


class _Walk:
    def __init__(self, past: Past) -> None:
        self._past = past
        self._afterwards = Afterwards(past)
        self._visited: set[tuple[str, Subject]] = set()
        self._told: set[tuple[str, str]] = set()
        self.waiting: deque[tuple[str, Subject]] = deque()
        """Where the subject had another file, and its name there."""

    def trail(self, tip: str, start: Subject) -> Iterator[Record]:
        """The records of one place, from this commit back."""
        past, reader = self._past, EditReader(self._past, start)
        found = past.touching(tip, start.place)()
        names: defaultdict[str, dict[Subject, None]] = defaultdict(dict)
        names.update((it.oid, {start: None}) for it in found[:1])
        for listed, commit, change, earlier in self._changes(found):
            for subject in names.pop(commit.oid, {}):
                if (commit.oid, subject) in self._visited or commit in past.edges:
                    continue
                self._visited.add((commit.oid, subject))
                edits = self._edits(reader, commit, change, subject, earlier)
                for record in records_of(commit, change, edits, subject):
                    if (commit.oid, record.unit) not in self._told:
                        self._told.add((commit.oid, record.unit))
                        yield record
                if name := self._step_back(reader, change, subject, edits):
                    for parent in listed.parents:
                        names[parent][name] = None

    def _changes(
        self, found: Sequence[Commit]
    ) -> Iterator[tuple[Commit, Commit, Change, Sequence[Change]]]:
        """Each commit as listed, as it really is, its change, and those of the next older ones."""
        past = self._past
        for start in range(0, len(found), _PAGE):
            page = found[start : start + _PAGE + EARLIER_STARTS]
            real, changes = zip(*past.read([it.oid for it in page]), strict=True)
            for at, listed in enumerate(page[:_PAGE]):
                yield listed, real[at], changes[at], changes[at + 1 : at + 1 + EARLIER_STARTS]

    def _edits(
        self,
        reader: EditReader,
        commit: Commit,
        change: Change,
        subject: Subject,
        earlier: Sequence[Change],
    ) -> list[Edit]:
        if not change.other_parents and self._is_unchanged(reader, change, subject):
            return []
        edits = selected(change, reader.edits(commit, change), subject)
        return [self._afterwards.settled(commit, edit, earlier) for edit in edits]

    def _is_unchanged(self, reader: EditReader, change: Change, subject: Subject) -> bool:
        """Whether the subject is an entry that has the same value on both sides."""
        if subject.entry is None or subject.place not in change.paths:
            return False
        values = []
        for file in (reader.file(change, subject.place, side) for side in (0, 1)):
            held = self._past.store.content(file).expectations if file else {}
            if held is None:
                return False
            found = held.get(subject.entry)
            values.append(found and (found.value, found.subject, file and file.entry.mode))
        return values[0] == values[1]

    def _step_back(
        self, reader: EditReader, change: Change, subject: Subject, edits: Sequence[Edit]
    ) -> Subject | None:
        """Its name in the commit's parents. Where that is in another file, a new trail starts."""
        if subject.is_folder:
            return subject
        earlier = {}
        for view in change.from_each_parent:
            own = edits
            if change.other_parents:
                paths = [path for path in view.paths if subject.holds(path)]
                own = selected(view, reader.bare(view, paths), subject) if paths else []
            earlier[view.before.commit] = _earlier_name(view, subject, own)
        names = set(earlier.values())
        if len(names) == 1 and (name := names.pop()) and name.place == subject.place:
            return name
        self.waiting += ((parent, name) for parent, name in earlier.items() if parent and name)
        return None


def _earlier_name(change: Change, subject: Subject, edits: Sequence[Edit]) -> Subject | None:
    """None if the name was that of another value, which this one displaced."""
    arrivals = [it for it in edits if subject.names(it.new)]
    olds = [it.old.address for it in arrivals if it.old]
    if subject.entry is None:
        is_moved = olds and is_new(change, subject.place)
        return Subject(unit_of(olds[0].path)) if is_moved else subject
    if olds:
        return Subject(olds[0].path, olds[0].entry or subject.entry)
    return None if arrivals else subject


def selected(change: Change, edits: Sequence[Edit], subject: Subject) -> list[Edit]:
    """The subject's own edits. For an entry, that is the value which has its name afterwards."""
    if subject.entry is not None:
        kept = [it for it in edits if subject.names(it.new)]
        return (kept or [it for it in edits if subject.names(it.old)])[:1]
    successors = _successors(change, edits)
    return [
        it
        for it in edits
        if subject.names(it.old) or subject.names(it.new) or subject.holds(_home(it, successors))
    ]


def records_of(
    commit: Commit, change: Change, edits: Sequence[Edit], subject: Subject
) -> Iterator[Record]:
    successors = _successors(change, edits)
    units: defaultdict[str, list[Edit]] = defaultdict(list)
    for edit in edits:
        units[_home(edit, successors)].append(edit)
    for unit, own in sorted(units.items()):
        sources = (unit_of(it.old.address.path) for it in own if it.old)
        origin = next((source for source in sources if source != unit), None)
        action = own[0].action if subject.entry is not None else _action(change, unit, own)
        yield Record(commit, unit, action, tuple(own), origin)


def is_new(change: Change, unit: str) -> bool:
    return change.before.entry(main_file(unit)) is None


def _is_gone(change: Change, unit: str) -> bool:
    return change.after.entry(main_file(unit)) is None


def _successors(change: Change, edits: Sequence[Edit]) -> dict[str, str]:
    """For each baseline or file that is gone, the new one that took expectations from it."""
    moves = ([unit_of(name.path) for name in it.addresses] for it in edits if it.old and it.new)
    pairs = {(old, new): None for old, new in moves if old != new}
    return {old: new for old, new in pairs if _is_gone(change, old) and is_new(change, new)}


def _home(edit: Edit, successors: dict[str, str]) -> str:
    unit = unit_of(edit.addresses[-1].path)
    return unit if edit.new else successors.get(unit, unit)


def _action(change: Change, unit: str, edits: Sequence[Edit]) -> str:
    actions = {edit.action for edit in edits}
    if actions <= {"added", "extended"}:
        return "added" if is_new(change, unit) else "extended"
    if actions == {"deleted"} and _is_gone(change, unit):
        return "deleted"
    if actions & {"rewritten", "deleted"}:
        return "rewritten"
    return "moved" if "moved" in actions else "renamed"

"""Sum up a commit's edits by baseline or file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from golden_hooks.baselines.targets import unit_of
from golden_hooks.git.change import Change
from golden_hooks.git.history import Commit
from golden_hooks.guard.log.model import Edit, Record, Subject, main_file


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

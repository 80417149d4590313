"""Find each rewrite of a guarded file in a change, and what covers it."""

from __future__ import annotations

from typing import NamedTuple

from golden_hooks import layout
from golden_hooks.git.rawdiff import PathChange, PathChanges
from golden_hooks.markers.approvals import Approvals
from golden_hooks.markers.coverage import Route
from golden_hooks.markers.guard import Guard
from golden_hooks.markers.marker import ApprovalSource, Step
from golden_hooks.markers.moves import Moves, gains_entries


class Rewrite(NamedTuple):
    path: str
    change: PathChange
    route: Route = ()
    """The steps that cover it; none if it is unmarked."""


def judge_rewrites(approvals: Approvals, guard: Guard, changed: PathChanges) -> list[Rewrite]:
    """Judge these changes to guarded files. Those that need no marker are left out."""
    unsettled = {
        p: change for p, change in changed.items() if not gains_entries(approvals, p, change)
    }
    covered = _take_covered(approvals, unsettled)
    if unsettled:
        moves = Moves(approvals, guard)
        covered += _take_unchanged(moves, unsettled)
    if unsettled:
        approvals.consult_history(list(unsettled))
        covered += _take_covered(approvals, unsettled)
        covered += _take_moved(moves, approvals, unsettled)
    return sorted([*covered, *(Rewrite(path, change) for path, change in unsettled.items())])


def guarded_changes(guard: Guard, paths: PathChanges) -> PathChanges:
    """Modifications and deletions of guarded files. Adding one is free, with one exception."""
    # Trailers are weaker than marker files, so even a first config must declare them.
    turns_trailers_on = guard.config.guard.trailers and not guard.trailers
    return {
        path: change
        for path, change in paths.items()
        if (change.old or (turns_trailers_on and path == layout.CONFIG)) and guard.covers(path)
    }


def _take_covered(approvals: Approvals, unsettled: PathChanges) -> list[Rewrite]:
    return [
        Rewrite(path, unsettled.pop(path), route)
        for path, change in list(unsettled.items())
        if (route := approvals.covering(path, change, approvals.steps(path)))
    ]


def _take_unchanged(moves: Moves, unsettled: PathChanges) -> list[Rewrite]:
    """Moving a file away and adding another in its place are free, but amount to a rewrite."""
    replaced = []
    for path, change in list(unsettled.items()):
        if target := moves.claim_unchanged(path, change):
            del unsettled[path]
            if change.new is not None:
                step = Step(path, None, None, approval=ApprovalSource("move", target, ""))
                replaced.append(Rewrite(path, change, (step,)))
    return replaced


def _take_moved(moves: Moves, approvals: Approvals, unsettled: PathChanges) -> list[Rewrite]:
    covered = []
    for path, (old, new) in list(unsettled.items()):
        if old and new is None and (moved := moves.claim_edited(path, old)):
            del unsettled[path]
            target, route = moved
            if route:
                arrived = approvals.change.after.entry(target)
                covered.append(Rewrite(target, PathChange(old, arrived), route))
    return covered

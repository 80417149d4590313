"""The markers that a change adds. Old, edited and recycled ones approve nothing."""

from __future__ import annotations

from collections.abc import Callable, Container

from golden_hooks.common import layout
from golden_hooks.common.environment import is_placeholder
from golden_hooks.findings import Finding
from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.git.snapshot import Entry, Snapshot
from golden_hooks.guard.marker import (
    InvalidMarker,
    Marker,
    NewerMarker,
    is_marker_path,
    parse_marker,
)
from golden_hooks.guard.model import Step

_NAMED_IN_ONE_SEARCH = 20


def added_steps(
    change: Change,
    among: Container[str] | None = None,
    *,
    used_among: Callable[[Snapshot, list[Marker]], set[str]] | None = None,
) -> tuple[list[Step], list[Finding]]:
    """The steps of the valid new markers, and warnings about the markers."""
    markers: dict[str, Marker] = {}
    faults: dict[str, InvalidMarker] = {}
    wanted = change.paths if among is None else among
    for path, (old, new) in change.paths.items():
        if is_marker_path(path) and not old and new and new.is_file and path in wanted:
            try:
                markers[path] = parse_marker(path, change.after.content(new))
            except InvalidMarker as error:
                faults[path] = error
            except OversizedBlobError:
                faults[path] = InvalidMarker("it is too large to read")
    used = (used_among or used_seals)(change.before, list(markers.values()))
    steps: list[Step] = []
    warnings: list[Finding] = []
    for path, marker in markers.items():
        if marker.seal in used:
            faults[path] = InvalidMarker("an earlier change already used it")
            continue
        used.add(marker.seal)
        steps += marker.steps
        if is_placeholder(marker.approval.reason):
            message = "this marker's reason is the placeholder, which tells a reviewer nothing"
            hint = "Delete it, and `approve` again with the real reason."
            warnings.append(Finding.of("placeholder-reason", path, message, hint=hint))
    return steps, [*(_invalid(path, fault) for path, fault in faults.items()), *warnings]


def used_seals(tip: Snapshot, markers: list[Marker]) -> set[str]:
    """Those of the markers that a commit holds, or that its history held and has pruned."""
    if not markers or tip.commit is None:
        return set()
    held = {m.seal for m in markers if any(_holders(tip, m.seal))}
    return held | _pruned(tip, tip.commit, {m.seal: m for m in markers if m.seal not in held})


def _holders(tip: Snapshot, seal: str) -> list[str]:
    return [path for path, _ in tip.containing(f"-{seal}.json") if is_marker_path(path)]


def _pruned(tip: Snapshot, commit: str, markers: dict[str, Marker]) -> set[str]:
    """A marker that left together with its update, as in a revert, may return."""
    repo, starts = tip.repo, {marker.after for marker in markers.values()}
    if not markers or starts == {commit}:
        return set()
    since = [] if None in starts else history.common_ancestor(repo, [*filter(None, starts)])
    named = [f":(glob){layout.UPDATES}/*-{seal}.json" for seal in markers]
    within = named if len(named) <= _NAMED_IN_ONE_SEARCH else [layout.UPDATES]
    removers = history.deleting_commits(repo, [commit, *(f"^{it}" for it in since)], within)
    verdicts: dict[str, bool] = {}
    for _, paths in history.with_changes(repo, removers):
        for path, (_, new) in paths.items():
            seal = path.removesuffix(".json").rpartition("-")[2]
            if new is None and is_marker_path(path) and seal in markers:
                undone = all(step.address.path in paths for step in markers[seal].steps)
                verdicts.setdefault(seal, not undone)
    return {seal for seal, was_pruned in verdicts.items() if was_pruned}


def _invalid(path: str, fault: InvalidMarker) -> Finding:
    hint = "Delete it, and let `approve` write a new one."
    if isinstance(fault, NewerMarker):
        hint = "Upgrade golden-hooks here."
    return Finding.of("marker-invalid", path, f"this marker approves nothing: {fault}", hint=hint)


def withdrawn_paths(change: Change) -> set[str]:
    """The files named by the markers that a change removes or edits."""
    markers = ((path, old) for path, (old, _) in change.paths.items())
    return {named for path, old in markers for named in named_paths(change.before, path, old)}


def named_paths(snapshot: Snapshot, path: str, entry: Entry | None) -> set[str]:
    """The files that a marker's steps name; none if this is no valid marker."""
    if not (entry and entry.is_file and is_marker_path(path)):
        return set()
    try:
        steps = parse_marker(path, snapshot.content(entry)).steps
    except (InvalidMarker, OversizedBlobError):
        return set()
    return {address.path for step in steps for address in step.addresses}

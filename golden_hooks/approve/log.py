"""Who changed a guarded file, when and why, as git history tells it."""

from __future__ import annotations

import contextlib
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from golden_hooks import layout
from golden_hooks.baselines import targets
from golden_hooks.errors import MissingHistoryError, UsageError
from golden_hooks.git import history
from golden_hooks.git.change import commit_change
from golden_hooks.git.rawdiff import PathChange, PathChanges
from golden_hooks.git.repository import UNSHALLOW, Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.markers.guard import Guard
from golden_hooks.markers.marker import InvalidMarker, is_marker_path, parse_marker
from golden_hooks.markers.model import Step
from golden_hooks.markers.trailers import trailer_reason
from golden_hooks.markers.versions import FileVersion, VersionStore

_PAGE = 500


class LogEntry(NamedTuple):
    """What one commit did to one baseline or guarded file."""

    commit: history.Commit
    unit: str
    action: str
    reasons: tuple[str, ...]
    origin: str | None = None
    """Where it stood before it was moved."""


def records(repo: Repository, name: str | None, guard: Sequence[str]) -> Iterator[LogEntry]:
    """Newest first, for one baseline or path, or else for everything guarded."""
    head = repo.commit("HEAD")
    if history.crosses_shallow_edge(repo, head):
        raise MissingHistoryError("this shallow clone lacks the history to tell", UNSHALLOW)
    now = commit_change(repo, head, head)
    wanted: Callable[[str], bool] = bool if name else Guard(now, guard).covers
    within = _places(repo, now.after, name) if name else []
    if name and not history.log(repo, "-1", head, "--", *within):
        raise UsageError(f"history has nothing called '{name}'", "see golden-hooks list")
    reasons = _Reasons(repo, head)
    told: set[tuple[str, str]] = set()
    trails = deque([(head, within)])
    while trails:
        tip, places = trails.popleft()
        for record in _trail(now.after, tip, places, wanted, reasons):
            if (record.commit.oid, record.unit) in told:
                continue
            told.add((record.commit.oid, record.unit))
            yield record
            if record.origin and record.commit.parent and record.unit in places:
                trails.append((record.commit.parent, [record.origin]))


def _trail(
    now: Snapshot, tip: str, within: Sequence[str], wanted: Callable[[str], bool], reasons: _Reasons
) -> Iterator[LogEntry]:
    commits = history.log(now.repo, "--topo-order", tip, "--", *within)
    for start in range(0, len(commits), _PAGE):
        for commit, paths in _own_changes(now.repo, commits[start : start + _PAGE], within):
            units = everywhere = _by_unit(paths, wanted)
            if within and any(None in change for change in paths.values()):
                ((_, whole),) = history.with_changes(now.repo, [commit])
                everywhere = _by_unit(whole, wanted)
            origins = _origins(everywhere)
            moved_to = {origin: unit for unit, origin in origins.items()}
            for unit, files in units.items():
                if (target := moved_to.get(unit, unit)) in origins:
                    why = reasons.of(commit, everywhere[origins[target]])  # Out of the guard.
                    yield LogEntry(commit, target, "moved", why, origins[target])
                else:
                    yield LogEntry(commit, unit, _action(now, files), reasons.of(commit, files))


def _by_unit(paths: PathChanges, wanted: Callable[[str], bool]) -> dict[str, PathChanges]:
    units: defaultdict[str, PathChanges] = defaultdict(dict)
    for path in filter(wanted, paths):
        units[targets.unit_of(path)][path] = paths[path]
    return units


def _origins(units: dict[str, PathChanges]) -> dict[str, str]:
    """Where each added unit came from, if the same commit deleted one just like it."""
    gone: defaultdict[frozenset[object], deque[str]] = defaultdict(deque)
    added = {}
    for unit, files in units.items():
        content = frozenset((p[len(unit) :], old or new) for p, (old, new) in files.items())
        if all(new is None for _, new in files.values()):
            gone[content].append(unit)
        elif all(old is None for old, _ in files.values()):
            added[unit] = content
    return {unit: gone[content].popleft() for unit, content in added.items() if gone[content]}


def _places(repo: Repository, snapshot: Snapshot, name: str) -> list[str]:
    found = targets.select(repo, name, [path for path, _ in snapshot.starting_with()])
    # What has been deleted can only be looked for where it would have stood.
    guesses = [place for place in targets.places(repo, name) if ".." not in place.split("/")]
    if not (found or guesses):
        raise UsageError(f"'{name}' is outside the repository", "name a baseline or a path in it")
    return sorted(set(map(targets.unit_of, found))) or guesses


def _own_changes(
    repo: Repository, commits: Sequence[history.Commit], within: Sequence[str]
) -> Iterator[tuple[history.Commit, PathChanges]]:
    """Each commit with its changes. For a merge, only what differs from both parents."""
    merges = [
        commit._replace(parents=commit.parents[1:]) for commit in commits if commit.parents[1:]
    ]
    other = {commit.oid: paths for commit, paths in history.with_changes(repo, merges, *within)}
    for commit, paths in history.with_changes(repo, commits, *within):
        yield commit, {p: entry for p, entry in paths.items() if p in other.get(commit.oid, paths)}


def _action(snapshot: Snapshot, files: PathChanges) -> str:
    if all(old is None for old, _ in files.values()):
        return "added"
    if all(new is None for _, new in files.values()):
        return "deleted"
    for path, change in files.items():
        store = VersionStore(snapshot)
        old, new = (it and store.versions(FileVersion(path, it, False)) for it in change)
        if not (old and new and {it[:2] for it in old} < {it[:2] for it in new}):
            return "rewritten"
    return "extended"


class _Reasons:
    """Every marker that history ever held, pruned ones too."""

    def __init__(self, repo: Repository, head: str) -> None:
        self._steps: defaultdict[str, list[tuple[history.Commit, Step]]] = defaultdict(list)
        self._repo = repo
        commits = history.log(repo, "--full-history", "--reverse", head, "--", layout.UPDATES)
        for commit, paths in _own_changes(repo, commits, [layout.UPDATES]):
            for path, (old, new) in paths.items():
                if is_marker_path(path) and new and new.is_file and not old:
                    with contextlib.suppress(InvalidMarker):
                        for step in parse_marker(path, repo.objects.read(new.oid)).steps:
                            self._steps[step.address.path].append((commit, step))

    def of(self, commit: history.Commit, files: PathChanges) -> tuple[str, ...]:
        found = [reason for path in files for reason in self._of_file(commit, path, files[path])]
        return tuple(dict.fromkeys(found))

    def _of_file(self, commit: history.Commit, path: str, change: PathChange) -> list[str]:
        if change.old is None:
            return []
        steps = self._steps[path]
        own = [step.approval.reason for adder, step in steps if adder.oid == commit.oid]
        if trailer := trailer_reason(commit.message, path):
            own.append(trailer)
        # Else an approval that came later; an earlier one for the same bytes says nothing of this.
        later = (
            step.approval.reason
            for adder, step in steps
            if step.new == (change.new and change.new.oid)
            and step.old != step.new
            and history.find_merge_base(self._repo, commit.oid, adder.oid) == commit.oid
        )
        return own or list(filter(None, [next(later, None)]))

"""Where approvals come from: markers, trailers and reverts. Only this module reads history."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from golden_hooks.common import layout
from golden_hooks.common.errors import MissingHistoryError
from golden_hooks.config import Config
from golden_hooks.git import history
from golden_hooks.git.branches.base import BranchBase, find_base
from golden_hooks.git.branches.main_lines import main_lines
from golden_hooks.git.change import Change
from golden_hooks.git.history import Commit
from golden_hooks.git.merges import incoming_commit
from golden_hooks.git.objects import OversizedBlobError
from golden_hooks.git.rawdiff import PathChange, PathChanges
from golden_hooks.git.repository import UNSHALLOW, Repository
from golden_hooks.git.snapshot import Entry, Snapshot
from golden_hooks.git.trees import Trees
from golden_hooks.guard import edits
from golden_hooks.guard.marker import (
    InvalidMarker,
    Marker,
    RepeatedMarker,
    is_marker_path,
    is_misnamed_marker,
    parse_marker,
    seal_in,
)
from golden_hooks.guard.model import Approval
from golden_hooks.guard.values import FileVersion, ValueStore

# The whole message is scanned: git's trailer parser misses lines that a squash has indented.
_TRAILER = re.compile(r"^[ \t]*(?:\* )?Golden-Update[ \t]*:[ \t]*(.+)$", re.I | re.MULTILINE)
_REVERTS = re.compile(r"reverts commit ([0-9a-f]{7,64})")
_SEALS_IN_ONE_SEARCH = 20


# The checkout


class Checkout(NamedTuple):
    """What a verdict depends on besides the change. Each fact is looked up when it is needed."""

    base: Callable[[], BranchBase | None]
    """What the branch will be merged into."""
    main_lines: Callable[[], Sequence[str]]
    """The tips of the main lines."""
    lower_branch: Callable[[], str | None]
    """In a stack of branches, the tip of the one that this builds on."""
    is_resolving: Callable[[], bool]
    """Whether git is waiting for a conflict to be resolved."""
    may_be_used: Callable[[Marker], bool] = lambda marker: True
    """False for a marker that is known to be new, which spares a search."""


def current_checkout(repo: Repository, config: Config, more_tips: Sequence[str]) -> Checkout:
    base = cache(lambda: find_base(repo, config))
    return Checkout(
        base,
        cache(lambda: [*more_tips, *(line.commit for line in main_lines(repo, config))]),
        cache(lambda: _lower_branch(repo, base())),
        lambda: incoming_commit(repo) is not None,
    )


def _lower_branch(repo: Repository, base: BranchBase | None) -> str | None:
    branches = repo.branches
    tips = {branch.commit for branch in branches.listed if branch.name != branches.current}
    if base is None or not tips - {base.fork}:
        return None
    own = history.log(repo, "--first-parent", f"{base.fork}..{repo.head}", "--")
    return next((commit.oid for commit in own if commit.oid in tips), None)


def fork_of(repo: Repository, one: str | None, other: str | None) -> str | None:
    return history.find_merge_base(repo, one, other) if one and other else None


def parent_of(repo: Repository, commit: str) -> str | None:
    return next(iter(history.recorded_parents(repo, commit)), None)


def present(repo: Repository, commits: Iterable[str]) -> list[str]:
    """Those of the commits that this clone has."""
    return history.present_commits(repo, commits)


def in_history_of(repo: Repository, tips: Collection[str], commits: Collection[str]) -> set[str]:
    """Those of the commits that one of the tips descends from."""
    known = present(repo, commits)
    return set(known) - history.beyond(repo, known, tips) if known else set()


def has_landed(repo: Repository, checkout: Checkout, commit: str) -> bool:
    return history.is_reachable(repo, commit, checkout.main_lines())


def merges_the_base(repo: Repository, checkout: Checkout, theirs: str) -> bool:
    """Whether a merge brings in what the branch will be judged against, as `git pull` does."""
    base = checkout.base()
    if base and base.on_main_line:
        return fork_of(repo, base.ref, theirs) == theirs
    return has_landed(repo, checkout, theirs)


# Markers


class AddedMarkers(NamedTuple):
    valid: list[Marker]
    faults: dict[str, InvalidMarker]
    """Why each of the others approves nothing, by path."""


def added_markers(
    change: Change, may_be_used: Callable[[Marker], bool], among: Container[str] | None = None
) -> AddedMarkers:
    """The markers that a change adds. Old, edited and recycled ones approve nothing."""
    markers, faults = [], {}
    for path, (old, new) in change.paths.items():
        if old or not (new and layout.in_updates(path)) or not (among is None or path in among):
            continue
        if is_marker_path(path):
            try:
                markers.append(_read_marker(change.after, path, new))
            except InvalidMarker as error:
                faults[path] = error
        elif is_misnamed_marker(path):
            faults[path] = InvalidMarker("its name or its folder was changed")
    used = used_seals(change.before, list(filter(may_be_used, markers)))
    valid: dict[str, Marker] = {}
    for marker in markers:
        if marker.seal in used:
            faults[marker.approval.source] = InvalidMarker("an earlier change already used it")
        elif (first := valid.setdefault(marker.seal, marker)) is not marker:
            faults[marker.approval.source] = RepeatedMarker(f"it repeats {first.approval.source}")
    return AddedMarkers(list(valid.values()), faults)


def has_markers(snapshot: Snapshot) -> bool:
    return any(snapshot.starting_with(f"{layout.UPDATES}/"))


def withdrawn_markers(change: Change) -> Iterator[Marker]:
    """The valid markers that a change removes or edits."""
    for path, (old, _) in change.paths.items():
        if old and is_marker_path(path):
            try:
                yield _read_marker(change.before, path, old)
            except InvalidMarker:
                continue


def used_seals(tip: Snapshot, markers: Sequence[Marker]) -> set[str]:
    """The seals of those markers that a commit holds, or that its history held and has pruned."""
    if not markers or tip.commit is None:
        return set()
    by_seal = {marker.seal: marker for marker in markers}
    is_few = len(by_seal) <= _SEALS_IN_ONE_SEARCH
    searches = [f"-{seal}." for seal in by_seal] if is_few else [layout.UPDATES]
    found = (path for text in searches for path, _ in tip.containing(text) if is_marker_path(path))
    held = set(map(seal_in, found)) & by_seal.keys()
    others = {seal: marker for seal, marker in by_seal.items() if seal not in held}
    return held | _pruned(tip.repo, tip.commit, others)


def _pruned(repo: Repository, commit: str, markers: Mapping[str, Marker]) -> set[str]:
    """A marker that left together with its update, as in a revert, is not pruned: it may return."""
    forks = {marker.approval.fork for marker in markers.values()}
    if not markers or forks == {commit}:
        return set()
    since = [] if None in forks else history.common_ancestor(repo, [*filter(None, forks)])
    named = [f"{layout.UPDATES}/*-{seal}.*" for seal in markers]
    within = named if len(named) <= _SEALS_IN_ONE_SEARCH else [layout.UPDATES]
    removers = history.deleting_commits(repo, [commit, *(f"^{oid}" for oid in since)], within)
    is_pruned: dict[str, bool] = {}
    for _, paths in history.with_changes(repo, removers):
        for path, (_, new) in paths.items():
            if new is None and is_marker_path(path) and (marker := markers.get(seal_in(path))):
                is_undone = all(step.address.path in paths for step in marker.steps)
                is_pruned.setdefault(marker.seal, not is_undone)
    return {seal for seal in is_pruned if is_pruned[seal]}


def _read_marker(snapshot: Snapshot, path: str, entry: Entry) -> Marker:
    if not entry.is_file:
        raise InvalidMarker("it is not a regular file")
    try:
        return parse_marker(path, snapshot.content(entry))
    except OversizedBlobError as error:
        raise InvalidMarker("it is too large to read") from error


# Commits


class CommitChange(NamedTuple):
    """One commit, which may not be made yet, as a change from one of its parents."""

    change: Change
    message: str
    parents: tuple[str, ...] = ()


def commits_in(change: Change) -> list[Commit]:
    """The commits from a change's start to its end or HEAD, oldest first."""
    span = _span(change)
    return history.log(change.repo, "--topo-order", "--reverse", span, "--") if span else []


def require_all_commits(change: Change) -> None:
    if (span := _span(change)) and history.crosses_shallow_edge(change.repo, span):
        raise MissingHistoryError("this shallow clone lacks commits of the range", UNSHALLOW)


def _span(change: Change) -> str | None:
    start, end = change.before.commit, change.after.commit or change.repo.head
    return f"{start}..{end}" if start and end and start != end else None


def on_main_lines(change: Change, commits: Sequence[Commit], tips: Sequence[str]) -> list[Commit]:
    """Those of the commits at which a main line has stood."""
    if not (commits and tips):
        return []
    landed = history.first_parent_chain(change.repo, tips, str(change.before.commit))
    return [commit for commit in commits if commit.oid in landed and commit.parents]


def commit_changes(repo: Repository, commits: Sequence[Commit]) -> list[CommitChange]:
    """Each commit as a change from its first parent."""
    trees = Trees(repo)
    return [
        CommitChange(
            Change("range", commit.parent, trees.snapshot(commit.oid), paths),
            commit.message,
            commit.parents,
        )
        for commit, paths in history.with_changes(repo, commits)
    ]


def partial_change(trees: Trees, start: str, end: Snapshot, paths: Iterable[str]) -> Change:
    """These files as a change from a commit to a snapshot. If any differs, it holds them all."""
    sides = {path: PathChange(trees.entry(start, path), end.entry(path)) for path in paths}
    is_changed = any(old != new for old, new in sides.values())
    return Change(
        "range",
        start,
        end,
        {path: sides[path] for path in sides if is_changed and any(sides[path])},
    )


def landed_changes(
    change: Change, landed: Sequence[Commit]
) -> list[tuple[CommitChange, list[Marker]]]:
    """Commits of main lines, each with the markers it adds that the change's base has not used.

    A merge of one of these commits is left out, as it repeats what that line's own commits did.
    """
    oids = {commit.oid for commit in landed}
    own = [commit for commit in landed if oids.isdisjoint(commit.parents[1:])]
    commits = commit_changes(change.repo, own)
    added = [added_markers(commit.change, lambda marker: False).valid for commit in commits]
    used = used_seals(change.before, [marker for markers in added for marker in markers])
    unused = ([marker for marker in markers if marker.seal not in used] for markers in added)
    return list(zip(commits, unused, strict=True))


def pending_commit(change: Change, message: str | None) -> CommitChange:
    """The commit being made. Until it has a message, git's note of a revert stands in for one."""
    if message is None and change.after.commit is None:
        reverted = change.repo.noted_commit("REVERT_HEAD")
        message = reverted and f"This reverts commit {reverted}."
    return CommitChange(change, message or "", (str(change.before.commit), *change.other_parents))


def declares_anything(commit: CommitChange) -> bool:
    """Whether it may hold an approval of any kind."""
    has_marker = any(map(is_marker_path, commit.change.paths))
    return has_marker or bool(_TRAILER.search(commit.message) or _REVERTS.search(commit.message))


def is_plain(commit: Commit, change: Change) -> bool:
    """Whether a commit with this change certainly has no approval: no marker, trailer or revert."""
    says_so = _TRAILER.search(commit.message) or _REVERTS.search(commit.message)
    return len(commit.parents) == 1 and not (says_so or any(map(layout.in_updates, change.paths)))


def possible_claims(repo: Repository, commits: Sequence[Commit]) -> list[CommitChange]:
    """The commits that may be reverts or have trailers. A merge is listed for each parent."""
    plain = [commit for commit in commits if len(commit.parents) == 1]
    removing = {
        commit.oid
        for commit, paths in history.with_changes(repo, plain, layout.UPDATES)
        if any(new is None for _, new in paths.values())
    }
    chosen = [
        commit
        for commit in commits
        if commit.oid in removing
        or _TRAILER.search(commit.message)
        or _REVERTS.search(commit.message)
    ]
    found = []
    for number in range(max((len(commit.parents) for commit in chosen), default=0)):
        own = [commit for commit in chosen if commit.parents[number:]]
        turned = [one._replace(parents=one.parents[number:] + one.parents[:number]) for one in own]
        found += commit_changes(repo, turned)
    return found


# Trailers and reverts


class Claim(NamedTuple):
    """A change that is approved without a marker, and what approves each of its files."""

    change: Change
    approvals: Mapping[str, Approval]


def trailer_claim(commit: CommitChange) -> Claim:
    """The files that the commit's `Golden-Update: <name or path>: <reason>` lines name."""
    lines = _TRAILER.findall(commit.message)
    source = commit.change.after.commit or "this commit"
    approvals = {}
    for path in commit.change.paths if lines else ():
        names = [path]
        if file := layout.baseline_file(path):
            names += [file.name, file.folder, f"{file.folder}/"]
        rests = (line[len(n) + 1 :] for line in lines for n in names if line.startswith(f"{n}:"))
        if reason := next(filter(None, map(str.strip, rests)), None):
            approvals[path] = Approval("trailer", source, reason, fork=commit.change.before.commit)
    return Claim(commit.change, approvals)


def revert_claim(
    commit: CommitChange, base: str | None, store: ValueStore, *, trailers: bool
) -> Claim | None:
    """If the commit is a true revert, the change that undoes what it reverts.

    It must say so, in git's words or by removing the marker, and undo exactly one approved commit
    of `base`. A removed marker alone proves nothing: `reset --soft main` removes one too. Undoing
    the branch's own commit is no revert here, as it may bring back a value nobody approved.
    """
    change, repo = commit.change, commit.change.repo
    if len(commit.parents) > 1 or base is None:
        return None
    suspects, says_so = _reverted_commits(commit)
    for undone, done in history.with_changes(repo, suspects):
        markers = [path for path, (old, _) in done.items() if is_marker_path(path) and not old]
        is_approved = markers or (trailers and _TRAILER.search(undone.message))
        if not (is_approved and _undoes(change, done, markers, store)):
            continue
        if not history.is_reachable(repo, undone.oid, [base]):
            return None
        reverse = {path: PathChange(new, old) for path, (old, new) in done.items()}
        approval = Approval(
            "revert", undone.oid, undone.message.partition("\n")[0], fork=undone.oid
        )
        restored = Trees(repo).snapshot(undone.parents[0])
        return Claim(Change("range", undone.oid, restored, reverse), dict.fromkeys(done, approval))
    if says_so and not suspects and repo.is_shallow:
        raise MissingHistoryError(
            "this looks like a revert, but the shallow clone lacks the commit it undoes", UNSHALLOW
        )
    return None


def _reverted_commits(commit: CommitChange) -> tuple[list[Commit], bool]:
    """The commits that this one says it reverts, and whether it says so at all."""
    change, repo = commit.change, commit.change.repo
    named = _REVERTS.findall(commit.message)[:1]
    found = [history.log(repo, "-1", oid, "--")[0] for oid in map(repo.find_commit, named) if oid]
    undone = (marker for marker in withdrawn_markers(change) if _takes_back(change, marker))
    if marker := next(undone, None):
        # The commit that added the marker, or the merge that brought it in.
        found += history.adding_commits(repo, str(change.before.commit), marker.approval.source)
    return [suspect for suspect in found if suspect.parents], bool(named or marker)


def _takes_back(change: Change, marker: Marker) -> bool:
    """Whether a file that the marker names changes too, and does not just go on from its step."""
    for step in marker.steps:
        if step.end.path in change.paths:
            old, new = (entry and entry.oid for entry in change.paths[step.end.path])
            if old != step.new or new == step.old:
                return True
    return False


def _undoes(change: Change, done: PathChanges, markers: Collection[str], store: ValueStore) -> bool:
    """Whether the change is exactly the opposite of `done`, which added these markers."""
    # A marker may have been pruned since, or rewritten by a formatter.
    if any(map(change.after.entry, markers)):
        return False
    paths = done.keys() - markers
    if paths != change.paths.keys() - markers:
        return False
    return all(_is_opposite(path, change.paths[path], done[path], store) for path in paths)


def _is_opposite(path: str, made: PathChange, done: PathChange, store: ValueStore) -> bool:
    wanted = PathChange(done.new, done.old)
    if made.old == wanted.old or None in (*made, *wanted):
        return made == wanted

    def edit_sum(sides: Iterable[Entry | None]) -> int | None:
        old, new = (store.whole(FileVersion(path, entry, False)) for entry in sides if entry)
        hunks = edits.hunks_between(old, new)
        return None if hunks is None else edits.edit_of(hunks).sum

    found = edit_sum(made)
    return found is not None and found == edit_sum(wanted)

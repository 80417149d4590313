"""The markers that a change adds. Old, edited and recycled ones approve nothing."""

from __future__ import annotations

from golden_hooks import layout
from golden_hooks.findings import Finding
from golden_hooks.git import history
from golden_hooks.git.change import Change
from golden_hooks.git.repository import Repository
from golden_hooks.markers.marker import InvalidMarker, Step, is_marker_path, parse_marker


def added_steps(change: Change) -> tuple[list[Step], list[Finding]]:
    """The steps of the valid new markers, and a warning for each of the others."""
    added = {
        path: new.oid
        for path, (old, new) in change.paths.items()
        if is_marker_path(path) and old is None and new is not None and new.is_file
    }
    if not added:
        return [], []
    held = {entry.oid for _, entry in change.before.starting_with(f"{layout.UPDATES}/")}
    removed = removed_markers(change.repo, change.before.commit)
    steps: list[Step] = []
    warnings: list[Finding] = []
    contents = change.repo.objects.read_many(list(added.values()))
    for (path, oid), data in zip(added.items(), contents, strict=True):
        try:
            found = parse_marker(path, data)
            if oid in held or (oid in removed and not _undone(change.repo, removed[oid], found)):
                raise InvalidMarker("an earlier change already used it")
            steps += found
        except InvalidMarker as error:
            message = f"this marker approves nothing: {error}"
            hint = "Delete it, and let `approve` write a new one."
            warnings.append(Finding.of("marker-invalid", path, message, hint=hint))
    return steps, warnings


def removed_markers(repo: Repository, tip: str | None) -> dict[str, history.Commit]:
    """The blob of each marker that history has dropped, with the last commit to drop it."""
    commits = history.log(repo, "--reverse", tip, "--", layout.UPDATES) if tip else []
    return {
        old.oid: commit
        for commit, paths in history.with_changes(repo, commits, layout.UPDATES)
        for old, new in paths.values()
        if old is not None and new is None
    }


def _undone(repo: Repository, remover: history.Commit, steps: list[Step]) -> bool:
    """Whether the marker left together with its update, as in a revert. It may then return."""
    ((_, paths),) = history.with_changes(repo, [remover])
    return all(step.path in paths for step in steps)

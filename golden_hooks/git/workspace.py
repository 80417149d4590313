"""Provide a folder in which commands see exactly the files that are being judged."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from golden_hooks.common import system
from golden_hooks.common.errors import GitError
from golden_hooks.common.files import is_inside
from golden_hooks.common.text import some
from golden_hooks.git.change import Change
from golden_hooks.git.repository import Repository
from golden_hooks.git.scratch import PRIVATE_INDEX, empty_index
from golden_hooks.git.snapshot import SUBMODULE, Snapshot
from golden_hooks.git.worktree import ignored_paths, untracked_paths

# Python checks cached bytecode only against its source's size and mtime. Two versions of a file can
# share those, so an export could run the work tree's code.
_NEVER_LINKED = ("__pycache__/", ".pyc")


class Workspace(NamedTuple):
    root: str
    note: str
    """A note for the report that says where commands ran, and why."""
    files: Sequence[str] = ()
    """If `root` is the work tree, its files apart from the ignored ones."""


class LazyWorkspace:
    """The work tree if it equals the result of the change, else an export of that result."""

    def __init__(self, change: Change, *, is_needed: bool) -> None:
        """With `is_needed`, git starts now to compare the work tree, so `get` waits less."""
        self._change = change
        self._difference: Callable[[], str | None] = lambda: next(_differences(change), None)
        if is_needed:
            self._difference = change.repo.in_background(self._difference)
        self._lock = threading.Lock()
        self._prepared: Workspace | None = None

    def get(self) -> Workspace:
        with self._lock:
            self._prepared = self._prepared or _prepared(self._change, self._difference())
            return self._prepared


def _prepared(change: Change, difference: str | None) -> Workspace:
    if difference is None:
        return _work_tree(change)
    root = os.path.join(change.repo.scratch_folder(), os.path.basename(change.repo.top))
    export(change.after, root)
    link_ignored(change.repo, root)
    note = f"commands ran in a temporary export, without untracked files, because {difference}"
    return Workspace(root, note)


def export(snapshot: Snapshot, root: str) -> None:
    """Check a commit or an index out into `root`, with the submodules that are checked out."""
    repo = snapshot.repo
    if snapshot.commit is not None:
        repo = empty_index(repo)
        repo.run(*PRIVATE_INDEX, "-c", "index.sparse=false", "read-tree", snapshot.commit)
    os.makedirs(root, exist_ok=True)
    checkout = ("checkout-index", "--all", f"--prefix={root}/")
    # Git before 2.36 has no such flag, and needs none.
    if repo.attempt(*checkout, "--ignore-skip-worktree-bits").returncode:
        repo.run(*checkout, "--force")
    if snapshot.entry(".gitmodules"):
        _export_submodules(snapshot, root)


def _export_submodules(snapshot: Snapshot, root: str) -> None:
    for path, entry in snapshot.starting_with():
        folder = snapshot.repo.absolute(path)
        if entry.mode == SUBMODULE and os.path.exists(os.path.join(folder, ".git")):
            with Repository.discover(folder) as submodule:
                if not submodule.find_commit(entry.oid):
                    raise GitError(
                        f"submodule {path} lacks commit {entry.oid[:12]}",
                        "run: git submodule foreach git fetch",
                    )
                export(Snapshot.of_commit(submodule, entry.oid), os.path.join(root, path))
                link_ignored(submodule, os.path.join(root, path))


def link_ignored(repo: Repository, root: str) -> None:
    """Give an export the work tree's ignored paths, such as `node_modules` and `.venv`."""
    for listed in ignored_paths(repo):
        path = os.path.join(root, listed.rstrip("/"))
        folder = os.path.dirname(path)
        if listed.endswith(_NEVER_LINKED) or os.path.lexists(path) or not is_inside(folder, root):
            continue
        try:
            os.makedirs(folder, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            continue  # The export has a file where the work tree has this folder.
        _link(repo, root, repo.absolute(listed), path)


def _link(repo: Repository, root: str, original: str, path: str) -> None:
    """Link an ignored path, redirecting an npm workspace's own packages to the export."""
    if copy := _exported_target(repo, root, original):
        system.link(copy, path)
    elif _holds_own_packages(repo, root, original):
        os.mkdir(path)
        for name in os.listdir(original):
            _link(repo, root, os.path.join(original, name), os.path.join(path, name))
    else:
        system.link(original, path)


def _holds_own_packages(repo: Repository, root: str, folder: str) -> bool:
    """Whether a folder of `node_modules` has links to packages of this repository."""
    name = os.path.basename(folder)
    if not (name in ("node_modules", ".bin") or name.startswith("@")) or not os.path.isdir(folder):
        return False
    children = (os.path.join(folder, child) for child in os.listdir(folder))
    return not system.is_link(folder) and any(
        _exported_target(repo, root, child) or _holds_own_packages(repo, root, child)
        for child in children
    )


def _exported_target(repo: Repository, root: str, link: str) -> str | None:
    """The export's copy of the target of a link in the work tree."""
    if not (system.is_link(link) and is_inside(link, repo.top)):
        return None
    target = os.path.relpath(os.path.realpath(link), repo.top)
    copy = os.path.normpath(os.path.join(root, target))
    is_own = "node_modules" not in target.split(os.sep) and is_inside(copy, root)
    return copy if is_own and os.path.exists(copy) else None


def _work_tree(change: Change) -> Workspace:
    """The work tree as a workspace.

    Its note names the untracked files, since a command that needs one would fail in other clones.
    """
    untracked = [] if change.kind == "work tree" else untracked_paths(change.repo)
    note = "commands ran in the work tree"
    if untracked:
        note += f", where they could also read the untracked {some(untracked)}"
    return Workspace(change.repo.top, note, [*change.after.paths(), *untracked])


def _differences(change: Change) -> Iterator[str]:
    """Yield each way in which the work tree differs from the files being judged."""
    repo, commit = change.repo, change.after.commit
    if repo.is_bare:
        yield "the repository is bare"
    if commit not in (None, repo.head):
        yield "another commit is checked out"
    # Use `git status`, because `git diff` would rewrite the index file to refresh it.
    flags = ("--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules=untracked")
    watched = repo.in_background(lambda: repo.paths("ls-files", "-z", "-v"))
    for line in repo.paths("status", *flags):
        if commit or line[1] != " ":
            yield f"{line[3:]} differs on disk"
    for line in watched():
        if line[0] != "H":
            yield f"git does not watch {line[2:]} (sparse checkout, or assume-unchanged)"
    # After `git rm --cached`, a command must not pass thanks to the copy left on disk.
    for path, entry in change.paths.items():
        if entry.new is None and os.path.isfile(repo.absolute(path)):
            yield f"{path} is deleted, but still on disk"

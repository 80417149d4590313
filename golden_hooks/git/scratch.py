"""Compute the tree that git would record, without touching the user's index or objects."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Mapping, Sequence

from golden_hooks.git.command import nul_separated
from golden_hooks.git.rawdiff import empty_tree
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Entry, Snapshot

SEARCHED_COMMITS = 50_000


# A split index would write its shared half into the user's git directory.
PRIVATE_INDEX = ("-c", "core.splitIndex=false", "-c", "core.fsmonitor=false")
_ADD = (*PRIVATE_INDEX, "-c", "core.safecrlf=false", "-c", "core.looseCompression=0", "add")


def empty_index(repo: Repository) -> Repository:
    """A view of the repository whose index and new objects go to a scratch folder."""
    folder = repo.scratch_folder()
    os.mkdir(os.path.join(folder, "objects"))
    real = repo.object_folder.replace("\\", "\\\\").replace('"', '\\"')
    alternates = (f'"{real}"', repo.env.get("GIT_ALTERNATE_OBJECT_DIRECTORIES"))
    return repo.with_variables(
        GIT_INDEX_FILE=os.path.join(folder, "index"),
        GIT_OBJECT_DIRECTORY=os.path.join(folder, "objects"),
        GIT_ALTERNATE_OBJECT_DIRECTORIES=os.pathsep.join(filter(None, alternates)),
    )


def copied_index(repo: Repository) -> Repository:
    view = empty_index(repo)
    with contextlib.suppress(FileNotFoundError):
        # Keep the mtime. Git needs it to notice a file edited just after the index was written.
        shutil.copy2(repo.index_file, view.index_file)
    return view


def work_tree_index(repo: Repository) -> Repository:
    """A view of the repository in which `git add --all` has been run."""
    view = copied_index(repo)
    if view.attempt(*_ADD, "--all", "--ignore-errors").returncode:
        # Git could not add some path. An untracked one, such as an empty nested repository, can be
        # left out. Adding only the tracked files again raises if one of those is unreadable.
        view.run(*_ADD, "--update")
    return view


def set_entries(view: Repository, entries: Mapping[str, Entry | None]) -> None:
    """Overwrite entries of a scratch index; None removes one."""
    absent = Entry("0", "0" * len(view.objects.blob_id(0, ())))
    records = (f"{' '.join(entry or absent)}\t{path}" for path, entry in entries.items())
    update = ("update-index", "--replace", "-z", "--index-info")
    view.run(*PRIVATE_INDEX, *update, stdin=nul_separated(records))


def new_repository(folder: str, env: Mapping[str, str]) -> Repository:
    """An empty repository in `folder`, for a self-test."""
    repo = Repository(folder, os.path.join(folder, ".git"), "sha1", None, env)
    repo.run("init", "--quiet", "--object-format=sha1", "--template=")
    return repo


def commit_everything(repo: Repository) -> None:
    repo.run("add", "--all")
    identity = ("-c", "user.name=golden-hooks", "-c", "user.email=canary@example.invalid")
    repo.run(*identity, "commit", "--quiet", "--message", "canary")


def write_tree(view: Repository) -> str:
    """Write a scratch index as a tree, into the scratch object folder, and return its id."""
    return view.text(*PRIVATE_INDEX, "write-tree")


def id_without(repo: Repository, tree: str, name: str) -> str:
    """The id that `tree` would have without its top-level entry `name`."""
    return _id_without(repo.object_format, repo.objects.read(tree), name)


def trees_without(repo: Repository, commits: Sequence[str], name: str) -> list[str]:
    """As `id_without`, for the tree of each commit."""
    trees = [data.split(maxsplit=2)[1].decode() for data in repo.objects.read_many(commits)]
    return [_id_without(repo.object_format, data, name) for data in repo.objects.read_many(trees)]


def find_commit_holding(repo: Repository, wanted: str, without: str) -> str | None:
    """Find a commit whose tree has the id `wanted` once its entry `without` is removed.

    If several consecutive commits match, the oldest of them is returned.
    """
    query = ("rev-list", "--all", f"--max-count={SEARCHED_COMMITS}", "--format=%T")
    words = repo.text(*query).split()
    found = None
    for commit, data in zip(words[1::3], repo.objects.read_many(words[2::3]), strict=True):
        if _id_without(repo.object_format, data, without) == wanted:
            found = commit
        elif found:
            break
    return found


def patch(view: Repository, commit: str | None, without: str) -> bytes:
    """The unified diff from a commit to an index, leaving out the top-level entry `without`."""
    start = commit or empty_tree(view)
    flags = ("--cached", "--patch", "--find-renames", "--full-index")
    spelling = ("-c", "core.quotePath=false")
    return view.run(*spelling, "diff-index", *flags, start, "--", f":(exclude){without}")


def patch_for(snapshot: Snapshot, files: Mapping[str, bytes | None]) -> bytes:
    """The patch that gives these files of a snapshot exactly these bytes; None removes one."""
    view = empty_index(snapshot.repo)
    old = {path: snapshot.entry(path) for path in files}
    set_entries(view, old)
    start = write_tree(view)

    def stored(path: str, data: bytes) -> Entry:
        oid = view.run("hash-object", "-w", "--no-filters", "--stdin", stdin=data).decode().strip()
        return Entry(was.mode if (was := old[path]) and was.is_file else "100644", oid)

    set_entries(
        view, {path: None if data is None else stored(path, data) for path, data in files.items()}
    )
    return view.run("diff-index", "--cached", "--binary", "--full-index", "--no-renames", start)


def hidden_edits(repo: Repository) -> list[str]:
    """The edits that `git add --all` would miss: in submodules, or in files git does not watch."""
    flags = ("--porcelain=v2", "-z", "--no-renames", "-uno", "--ignore-submodules=untracked")
    entries = [line.split(" ", 8) for line in repo.paths("status", *flags) if line[0] == "1"]
    edited = [entry[8] for entry in entries if re.fullmatch("S.M.", entry[2])]
    # Git does not look at files marked assume-unchanged or skip-worktree.
    index = Snapshot.of_index(repo)
    for line in repo.paths("ls-files", "-z", "-v"):
        path = line[2:]
        entry = index.entry(path) if line[0] != "H" else None
        on_disk = entry and entry.is_file and os.path.isfile(repo.absolute(path))
        if entry and on_disk and repo.text("hash-object", "--", path) != entry.oid:
            edited.append(path)
    return edited


def _id_without(object_format: str, tree: bytes, name: str) -> str:
    digest = hashlib.new(object_format)
    entries = re.finditer(rb"\d+ ([^\0]+)\0.{%d}" % digest.digest_size, tree, re.DOTALL)
    kept = b"".join(entry[0] for entry in entries if entry[1] != name.encode())
    digest.update(b"tree %d\0%b" % (len(kept), kept))
    return digest.hexdigest()

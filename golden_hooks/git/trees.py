"""Name the content of a work tree, and find it again in history."""

from __future__ import annotations

import hashlib
import os
import re

from golden_hooks.git.rawdiff import empty_tree
from golden_hooks.git.repository import Repository
from golden_hooks.git.scratch import PRIVATE_INDEX
from golden_hooks.git.snapshot import Snapshot

SEARCHED_COMMITS = 50_000


def write_tree(view: Repository) -> str:
    """The tree of a scratch index. Its objects go to the scratch folder."""
    return view.text(*PRIVATE_INDEX, "write-tree")


def id_without(repo: Repository, tree: str, name: str) -> str:
    """The id that `tree` would have without its entry `name`; its own if it has none."""
    return _id_without(repo.object_format, repo.objects.read(tree), name)


def find_commit_holding(repo: Repository, wanted: str, without: str) -> str | None:
    """Of the newest run of commits whose tree, less one entry, has the id `wanted`, the first."""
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
    """From a commit to an index as a unified diff, leaving out one top-level entry."""
    start = commit or empty_tree(view)
    flags = ("--cached", "--patch", "--find-renames", "--full-index")
    spelling = ("-c", "core.quotePath=false")
    return view.run(*spelling, "diff-index", *flags, start, "--", f":(exclude){without}")


def hidden_edits(repo: Repository) -> list[str]:
    """The paths whose content on disk `git add --all` would not record."""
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

"""Query commits and merge bases."""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from golden_hooks.common.errors import GitError, MissingHistoryError
from golden_hooks.git.rawdiff import PathChanges, commit_changes
from golden_hooks.git.repository import UNSHALLOW, Repository
from golden_hooks.git.snapshot import Entry

_PLAIN_LOG = ("--no-renames", "--no-follow", "--no-show-signature", "--no-color")
"""Whatever the user has configured for `git log`."""


class Commit(NamedTuple):
    oid: str
    parents: tuple[str, ...]
    author: str
    date: str
    message: str

    @property
    def parent(self) -> str | None:
        return self.parents[0] if self.parents else None


def log(repo: Repository, *args: str) -> list[Commit]:
    """The commits that `git rev-list` selects with these arguments."""
    layout = "--format=%x00%H%x00%P%x00%an <%ae>%x00%aI%x00%B%x00"
    output = repo.run("--literal-pathspecs", "rev-list", "--encoding=UTF-8", layout, *args)
    fields = output.decode("utf-8", "replace").split("\0")
    return [
        Commit(fields[at], tuple(fields[at + 1].split()), *fields[at + 2 : at + 5])
        for at in range(1, len(fields), 6)
    ]


def with_changes(
    repo: Repository, commits: Sequence[Commit], *within: str
) -> list[tuple[Commit, PathChanges]]:
    """Each commit with what it changed from its first parent."""
    changes = commit_changes(repo, [(commit.oid, commit.parent) for commit in commits], *within)
    return [(commit, changes[commit.oid]) for commit in commits]


def deleting_commits(
    repo: Repository, revisions: Sequence[str], pathspecs: Iterable[str]
) -> list[Commit]:
    """The commits that delete a file which the pathspecs match, newest first."""
    request = os.fsencode("\n".join([*revisions, "--", *pathspecs, ""]))
    flags = (*_PLAIN_LOG, "--diff-filter=D", "--no-patch")
    oids = repo.run("log", *flags, "--format=%H", "--stdin", stdin=request).decode().split()
    return log(repo, "--no-walk=unsorted", *oids, "--") if oids else []


class Addition(NamedTuple):
    commit: str
    path: str
    entry: Entry


class Survey:
    """A whole history, from one walk that git starts now and ends when the repository closes."""

    def __init__(self, repo: Repository, tip: str, folder: str) -> None:
        self.tip = tip
        walk = ("--topo-order", "--full-history", "--sparse", "--format=%H %P", tip, "--", folder)
        diffs = ("--root", "-c", "--raw", "-z", "--no-abbrev")
        # Or git would write to the pipe, and wake its reader, once for every commit.
        buffered = repo.with_variables(GIT_FLUSH="0")
        self._found = buffered.speculate(_surveyed, "log", *_PLAIN_LOG, *diffs, *walk)

    @property
    def parents(self) -> dict[str, list[str]]:
        """Those of every commit. Children come before their parents."""
        return self._found()[0]

    @property
    def additions(self) -> list[Addition]:
        """Each file that was ever added to the folder. A merge adds only what no parent has."""
        return self._found()[1]

    @property
    def edits(self) -> list[Addition]:
        """Each later version of those files, newest first."""
        return self._found()[2]


def _surveyed(output: bytes) -> tuple[dict[str, list[str]], list[Addition], list[Addition]]:
    parents, commit = {}, ""
    versions: dict[str, list[Addition]] = {"A": [], "M": []}
    fields = iter(os.fsdecode(output).split("\0"))
    for words in filter(None, map(str.split, fields)):
        if sides := words[0].count(":"):
            path = next(fields)
            if words[-1] in ("A" * sides, "M" * sides):
                entry = Entry(words[sides], words[-2])
                versions[words[-1][0]].append(Addition(commit, path, entry))
        else:
            commit = words[0]
            parents[commit] = words[1:]
    return parents, versions["A"], versions["M"]


def adding_commits(repo: Repository, tip: str, path: str) -> list[Commit]:
    """The commit that last added a file, and the one that brought it to the first-parent line."""
    walks = (("--diff-filter=A",), ("--diff-filter=A", "--first-parent", "-m"))
    query = ("--literal-pathspecs", "log", *_PLAIN_LOG, "--no-patch", "--format=%H", "-1")
    found = [oid for walk in walks for oid in repo.text(*query, *walk, tip, "--", path).split()]
    return log(repo, "--no-walk=unsorted", *found, "--") if found else []


def first_parent_chain(repo: Repository, tips: Collection[str], since: str) -> set[str]:
    """The commits at which these branches have stood, apart from `since` and its ancestors."""
    request = "".join(f"{revision}\n" for revision in (*tips, f"^{since}")).encode()
    return set(
        repo.attempt("rev-list", "--first-parent", "--stdin", stdin=request).stdout.decode().split()
    )


def beyond(repo: Repository, tips: Collection[str], others: Collection[str]) -> set[str]:
    """The commits that the tips descend from, and the others do not."""
    request = "".join([*(f"{oid}\n" for oid in tips), *(f"^{oid}\n" for oid in others)]).encode()
    return set(repo.run("rev-list", "--stdin", stdin=request).decode().split())


def common_ancestor(repo: Repository, commits: Sequence[str]) -> list[str]:
    """The newest commit that all of these descend from; none if one of them is not in the clone."""
    if len(commits) == 1:
        return list(commits) if repo.objects.find(f"{commits[0]}^{{commit}}") else []
    return repo.recall("merge-base", "--octopus", *commits, may_fail=True).split()


def present_commits(repo: Repository, oids: Iterable[str]) -> list[str]:
    """Those of the commits that the clone has."""
    request = "".join(f"{oid}\n" for oid in oids).encode()
    query = ("rev-list", "--no-walk", "--ignore-missing", "--stdin")
    return repo.run(*query, stdin=request).decode().split()


def recorded_parents(repo: Repository, commit: str) -> tuple[str, ...]:
    """A commit's parents, even at the edge of a shallow clone, where git reports none."""
    header = repo.objects.read(commit).partition(b"\n\n")[0]
    return tuple(line[7:].decode() for line in header.split(b"\n") if line.startswith(b"parent "))


def merged_head(repo: Repository, base: str | None, merge: str) -> str | None:
    """If a commit merges one branch into `base`, as CI's trial merge does, that branch's tip."""
    parents = recorded_parents(repo, merge)
    return parents[1] if len(parents) == 2 and parents[0] == base else None


def find_merge_base(repo: Repository, one: str, *others: str) -> str | None:
    """The newest commit that `one` shares with any of the others."""
    if one == repo.head and one in others:
        return one
    return repo.recall("merge-base", one, *others, may_fail=True) or None


def is_certain_merge_base(repo: Repository, found: str, one: str, other: str) -> bool:
    """At a shallow boundary git may return an older ancestor than the real merge base."""
    return found in (one, other) or not crosses_shallow_edge(repo, f"{one}...{other}")


def is_reachable(repo: Repository, commit: str, tips: Collection[str]) -> bool:
    """Whether one of the tips is `commit`, or descends from it."""
    if not tips or commit in tips:
        return bool(tips)
    request = "".join(f"^{tip}\n" for tip in tips).encode()
    beyond = repo.attempt("rev-list", "-1", commit, "--stdin", "--", stdin=request)
    return not (beyond.returncode or beyond.stdout)


def merge_base(repo: Repository, base_ref: str, head_ref: str) -> str:
    head, base = repo.commit(head_ref), repo.commit(base_ref)
    return require_merge_base(repo, base, head, f"{base_ref} and {head_ref}")


def require_merge_base(repo: Repository, base: str, head: str, names: str) -> str:
    """The merge base of two commit ids. An error calls them `names`."""
    found = find_merge_base(repo, base, head)
    if found and is_certain_merge_base(repo, found, base, head):
        return found
    if repo.is_shallow:
        raise MissingHistoryError(f"this shallow clone lacks the merge base of {names}", UNSHALLOW)
    raise GitError(f"{names} share no history", "choose another base")


def crosses_shallow_edge(repo: Repository, *revisions: str) -> bool:
    """Whether a range holds a commit whose parents were never fetched."""
    if not repo.is_shallow:
        return False
    roots = repo.text("rev-list", "--max-parents=0", *revisions, "--").split()
    return any(recorded_parents(repo, root) for root in roots)


def merge_heads(repo: Repository) -> tuple[str, ...]:
    """The other parents of the merge that is being committed."""
    try:
        with open(repo.git_path("MERGE_HEAD"), encoding="ascii") as stream:
            return tuple(stream.read().split())
    except FileNotFoundError:
        return ()

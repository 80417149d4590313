"""List the local and remote-tracking branches of a clone."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from golden_hooks.common.files import read_if_present
from golden_hooks.git.command import Git

HEADS = "refs/heads/"
REMOTES = "refs/remotes/"


class Branch(NamedTuple):
    name: str
    """Without the remote, such as `release/1`."""
    remote: str | None
    """None for a local branch."""
    ref: str
    commit: str
    upstream: str
    """The full ref that a local branch tracks; empty if there is none."""


class Branches(NamedTuple):
    listed: tuple[Branch, ...]
    """Local branches first, then those of `origin`, then those of other remotes."""
    remote_heads: tuple[str, ...]
    """The default branch of each remote, as its HEAD names it, with `origin` first."""
    current: str | None
    """The name of the branch that is checked out, or is being rebased."""
    aliases: Mapping[str, str]
    """The ref that each symbolic ref stands for."""

    def upstream_of(self, name: str | None) -> Branch | None:
        ref = next(
            (
                branch.upstream
                for branch in self.listed
                if (branch.name, branch.remote) == (name, None)
            ),
            "",
        )
        return next((branch for branch in self.listed if branch.ref == ref), None)


def list_branches(git: Git) -> Branches:
    layout = "--format=%(refname)%00%(objectname)%00%(upstream)%00%(symref)%00%(HEAD)"
    lines = git.text("for-each-ref", layout, HEADS, REMOTES).split("\n")
    rows = [line.split("\0") for line in lines if line]
    # In `refs/remotes/a/b/c` the remote may be `a` or `a/b`. Only the list of remotes can tell.
    is_nested = any(row[0].startswith(REMOTES) and row[0].count("/") > 3 for row in rows)
    remotes = git.text("remote").split("\n") if is_nested else []
    rows.sort(key=lambda row: not row[0].startswith((HEADS, f"{REMOTES}origin/")))
    listed, remote_heads, current = [], [], None
    for ref, commit, upstream, target, mark in rows:
        name, remote = _split(ref, remotes)
        if not target:
            listed.append(Branch(name, remote, ref, commit, upstream))
        elif remote and name == "HEAD":
            remote_heads.append(_split(target, remotes)[0])
        if mark == "*":
            current = name
    aliases = {ref: target for ref, _, _, target, _ in rows if target}
    return Branches(tuple(listed), tuple(remote_heads), current or _being_rebased(git), aliases)


def containing(git: Git, commit: str) -> set[str]:
    """The full refs of the branches that descend from a commit."""
    query = ("for-each-ref", "--format=%(refname)", f"--contains={commit}", HEADS, REMOTES)
    return set(git.text(*query).split("\n"))


def short_name(git: Git, ref: str) -> str:
    """The shortest name of a branch that no other branch or tag makes ambiguous."""
    return git.text("rev-parse", "--abbrev-ref=strict", ref)


def advertised_tips(git: Git, remote: str) -> set[str]:
    """Ask a remote for the commits of its branches."""
    listing = git.text("ls-remote", "--heads", "--end-of-options", remote)
    return {line.partition("\t")[0] for line in listing.split("\n") if line}


def _split(ref: str, remotes: Sequence[str]) -> tuple[str, str | None]:
    if not ref.startswith(REMOTES):
        return ref.removeprefix(HEADS), None
    path = ref.removeprefix(REMOTES)
    owners = (remote for remote in remotes if path.startswith(f"{remote}/"))
    remote = max(owners, key=len, default=path.partition("/")[0])
    return path[len(remote) + 1 :], remote


def _being_rebased(git: Git) -> str | None:
    for folder in ("rebase-merge", "rebase-apply"):
        noted = read_if_present(os.path.join(git.git_dir, folder, "head-name"), 4096) or b""
        if (ref := os.fsdecode(noted).strip()).startswith(HEADS):
            return ref.removeprefix(HEADS)
    return None

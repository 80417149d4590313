"""Add a commit to a branch of a remote repository, without checking out any of its files."""

from __future__ import annotations

import os
from collections.abc import Mapping

from golden_hooks.common.errors import GitError
from golden_hooks.git import staging
from golden_hooks.git.command import error_message
from golden_hooks.git.fetch import REMOTE, signed_in
from golden_hooks.git.repository import Repository, git_environment

_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "golden-hooks"), ("EMAIL", "golden-hooks@noreply.invalid"))
}


def clone(url: str, folder: str, server: str, token: str) -> Repository:
    """Clone the history into an empty folder. Git fetches a file's content when it is read."""
    env = git_environment() | {"GIT_TERMINAL_PROMPT": "0"}
    with Repository(folder, os.path.join(folder, ".git"), "", None, env) as empty:
        login = signed_in(empty, server, token)
        flags = ("--quiet", "--no-checkout", "--no-tags", "--filter=blob:none", "--template=")
        login.run("clone", *flags, f"--origin={REMOTE}", "--", url, ".")
        return Repository.discover(folder, **login.env)


def detached_at(repo: Repository, commit: str) -> Repository:
    """Point HEAD and the index of such a clone at a commit. The work tree stays empty."""
    repo.run("update-ref", "--no-deref", "HEAD", commit)
    repo.run("read-tree", commit)
    view = repo.with_variables()
    view.head = commit
    return view


def commit_files(repo: Repository, files: Mapping[str, bytes], message: str) -> str:
    """Make a child of HEAD that adds these files, and return its id."""
    staging.stage(repo, (), new=files)
    tree = repo.text("write-tree", "--missing-ok")
    command = ("commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", message, tree)
    return repo.with_variables(**_IDENTITY).text(*command)


def advance(repo: Repository, ref: str, expected: str, commit: str) -> bool:
    """Move the remote's ref to `commit`. False if it is no longer at `expected`.

    A plain push would also bring back a branch that was rewound or deleted meanwhile.
    """
    pushed = repo.attempt("push", f"--force-with-lease={ref}:{expected}", REMOTE, f"{commit}:{ref}")
    if not pushed.returncode:
        return True
    listed = repo.attempt("ls-remote", REMOTE, ref)
    if listed.returncode or f"{expected}\t{ref}" in os.fsdecode(listed.stdout).split("\n"):
        fix = "the token needs contents: write, and the branch's rules must let it push"
        raise GitError(f"the push was refused ({error_message(pushed.stderr)})", fix)
    return False

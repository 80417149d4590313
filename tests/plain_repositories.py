"""Create a repository, commit and branch without starting git, where git would do the same.

Most tests begin so, and a process takes longer than the work. Whatever has a hook, a setting or an
unfinished merge is left to git.
"""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

import pygit2

_PLAIN = {"HEAD", "config", "objects", "refs", "index", "logs", "COMMIT_EDITMSG", "ORIG_HEAD"}
_AUTHOR = ("Test", "test@example.invalid")

for _level in ("SYSTEM", "XDG", "GLOBAL"):
    pygit2.settings.search_path[pygit2.enums.ConfigLevel[_level]] = ""


@functools.cache
def _new_git_folder():
    """What `git init` writes, with None for a folder."""
    with tempfile.TemporaryDirectory() as top:
        subprocess.run(("git", "init", "--quiet"), cwd=top, check=True)
        paths = sorted(Path(top).rglob("*"))
        return {it.relative_to(top): None if it.is_dir() else it.read_bytes() for it in paths}


def create(top):
    for name, data in _new_git_folder().items():
        (top / name).mkdir() if data is None else (top / name).write_bytes(data)


def is_plain(top):
    return (
        (top / ".git").is_dir()
        and _PLAIN.issuperset(os.listdir(top / ".git"))
        and (top / ".git/config").read_bytes() == _new_git_folder()[Path(".git/config")]
        and not (top / ".gitattributes").exists()
    )


def commit_everything(top, message):
    repo = pygit2.Repository(top)
    repo.index.add_all()
    tree, author = repo.index.write_tree(), pygit2.Signature(*_AUTHOR)
    repo.index.write()
    parents = [] if repo.head_is_unborn else [repo.head.target]
    return str(repo.create_commit("HEAD", author, author, f"{message.strip()}\n", tree, parents))


def start_branch(top, name):
    repo = pygit2.Repository(top)
    repo.set_head(repo.branches.create(name, repo[repo.head.target]).name)

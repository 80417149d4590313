"""Ask git what it would record, without touching the user's index or objects."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Mapping

from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Entry

# A split index would write its shared half into the user's git directory.
PRIVATE_INDEX = ("-c", "core.splitIndex=false", "-c", "core.fsmonitor=false")
_ADD = (*PRIVATE_INDEX, "-c", "core.safecrlf=false", "-c", "core.looseCompression=0", "add")


def empty_index(repo: Repository) -> Repository:
    """A view of the repository whose index and new objects go to a scratch folder."""
    folder = repo.scratch_folder()
    os.mkdir(os.path.join(folder, "objects"))
    real = repo.git_path("objects").replace("\\", "\\\\").replace('"', '\\"')
    alternates = (f'"{real}"', repo.env.get("GIT_ALTERNATE_OBJECT_DIRECTORIES"))
    return repo.with_variables(
        GIT_INDEX_FILE=os.path.join(folder, "index"),
        GIT_OBJECT_DIRECTORY=os.path.join(folder, "objects"),
        GIT_ALTERNATE_OBJECT_DIRECTORIES=os.pathsep.join(filter(None, alternates)),
    )


def copied_index(repo: Repository) -> Repository:
    view = empty_index(repo)
    with contextlib.suppress(FileNotFoundError):
        # With its mtime, which git needs to notice files edited in the second it was written.
        shutil.copy2(repo.git_path("index"), view.env["GIT_INDEX_FILE"])
    return view


def work_tree_index(repo: Repository) -> Repository:
    """A view of the repository in which `git add --all` has been run."""
    view = copied_index(repo)
    if view.attempt(*_ADD, "--all", "--ignore-errors").returncode:
        # An untracked path that git cannot add (an empty nested repository) is no part of the
        # change. A tracked one that it cannot read must be an error.
        view.run(*_ADD, "--update")
    return view


def set_entries(view: Repository, entries: Mapping[str, Entry | None]) -> None:
    """Overwrite entries of a scratch index; None removes one."""
    absent = Entry("0", "0" * len(view.objects.blob_id(0, ())))
    records = (f"{' '.join(entry or absent)}\t{path}\0" for path, entry in entries.items())
    update = ("update-index", "--replace", "-z", "--index-info")
    view.run(*PRIVATE_INDEX, *update, stdin=os.fsencode("".join(records)))


def new_repository(folder: str, env: Mapping[str, str]) -> Repository:
    """An empty repository in `folder`, for a self-test."""
    repo = Repository(folder, os.path.join(folder, ".git"), "sha1", None, env)
    repo.run("init", "--quiet", "--object-format=sha1", "--template=")
    return repo


def commit_everything(repo: Repository) -> None:
    repo.run("add", "--all")
    identity = ("-c", "user.name=golden-hooks", "-c", "user.email=canary@example.invalid")
    repo.run(*identity, "commit", "--quiet", "--message", "canary")

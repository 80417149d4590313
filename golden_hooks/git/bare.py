"""Open a repository that has no work tree, to judge a range of its commits."""

from __future__ import annotations

import os
import tempfile

from golden_hooks.git.command import nul_separated
from golden_hooks.git.repository import Repository, git_environment, look_up
from golden_hooks.git.snapshot import Snapshot


def open_bare(path: str | os.PathLike[str] = ".") -> Repository:
    """Open the git directory that holds `path`, with an empty folder in place of a work tree.

    In a server's hook, git's variables stay in force, so the objects in quarantine are seen.
    """
    folder, env = os.path.abspath(path), git_environment()
    if not os.path.samefile(folder, "."):
        env.pop("GIT_DIR", None)
    is_bare, git_dir, common_dir, object_format, head = look_up("--is-bare-repository", folder, env)
    empty = tempfile.TemporaryDirectory(prefix="golden-hooks-", ignore_cleanup_errors=True)
    # Reports call a repository by the name of its work tree.
    name = os.path.basename(git_dir.removesuffix(".git").rstrip("/\\")) or "repository"
    os.mkdir(top := os.path.join(os.path.realpath(empty.name), name))
    env |= {"GIT_DIR": git_dir, "GIT_WORK_TREE": top}
    repo = Repository(top, git_dir, object_format, head, env, common_dir)
    repo.is_bare = is_bare == "true"
    repo.cleanup.enter_context(empty)
    return repo


def check_out_attributes(snapshot: Snapshot) -> None:
    """Put a commit's `.gitattributes` files into the empty folder, the only place git reads them.

    Without them, line ends are not converted and LFS pointers are not resolved as in a clone.
    """
    from golden_hooks.git.scratch import PRIVATE_INDEX, empty_index  # A push needs none of it.

    repo = empty_index(snapshot.repo)
    repo.run(*PRIVATE_INDEX, "read-tree", str(snapshot.commit))
    paths = nul_separated(snapshot.matching("**/.gitattributes"))
    repo.run("checkout-index", "--force", "-z", "--stdin", stdin=paths)

"""Open a git repository, and look up its commits, settings and paths."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from golden_hooks.common import system
from golden_hooks.common.errors import (
    GitError,
    MissingHistoryError,
    NoRepositoryError,
    NoWorkTreeError,
)
from golden_hooks.common.files import read_if_present, require_inside
from golden_hooks.common.text import file_text
from golden_hooks.git.command import Git, error_message, run_git
from golden_hooks.git.objects import ObjectStore

if TYPE_CHECKING:
    from golden_hooks.git.refs import Branches

UNSHALLOW = "run: git fetch --unshallow"
# These would change what our own pathspecs and diffs mean.
_IGNORED_VARIABLES = ("_PATHSPECS", "GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF")


class Opening(NamedTuple):
    """What one run of `git rev-parse` tells about a repository."""

    answer: str
    """The line for the caller's own option."""
    git_dir: str
    common_dir: str
    object_format: str
    head: str | None = None


class Repository(Git):
    """An open repository.

    Use it in a `with` block, whose end stops its git processes and removes its scratch folders.
    """

    def __init__(
        self,
        top: str,
        git_dir: str,
        object_format: str,
        head: str | None,
        env: Mapping[str, str],
        common_dir: str | None = None,
    ) -> None:
        super().__init__(top, git_dir, object_format, env)
        self.common_dir = common_dir or git_dir
        """The git directory that all linked worktrees share."""
        self.head = head
        """The commit that HEAD named when the repository was opened; None if it is unborn."""
        self.is_bare = False
        """If it is, `top` is an empty scratch folder."""

    @classmethod
    def discover(cls, path: str | os.PathLike[str] = ".", **variables: str) -> Self:
        """Open the repository that holds `path`. `variables` are added to git's environment."""
        folder = os.path.abspath(path)
        if not os.path.isdir(folder):
            raise NoRepositoryError(f"{folder} is not a folder", "name a folder of the repository")
        env = git_environment() | variables
        here = os.path.samefile(folder, ".")
        if here and "GIT_WORK_TREE" in env:
            env |= {k: os.path.abspath(env[k]) for k in ("GIT_DIR", "GIT_WORK_TREE") if k in env}
        else:
            # Hooks of a linked worktree get GIT_DIR without GIT_WORK_TREE. Git would then take the
            # current folder for the top of the work tree.
            env.pop("GIT_DIR", None)
            env.pop("GIT_WORK_TREE", None)
        top, git_dir, common_dir, object_format, head = look_up("--show-toplevel", folder, env)
        top = os.path.normpath(top)
        index = os.path.join(top, env.get("GIT_INDEX_FILE", ""))
        if not here and os.path.realpath(os.path.dirname(index)) != git_dir:
            env.pop("GIT_INDEX_FILE", None)  # It belongs to the repository whose hook called us.
        return cls(top, git_dir, object_format, head, env, common_dir)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()

    @cached_property
    def objects(self) -> ObjectStore:
        return self.cleanup.enter_context(contextlib.closing(ObjectStore(self)))

    @cached_property
    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    @cached_property
    def is_partial(self) -> bool:
        """Whether the clone left out files, as a filter or a sparse checkout does."""
        keys = r"^(remote\..*\.promisor|extensions\.partialclone)$"
        return not self.attempt("config", "--get-regexp", keys).returncode

    @property
    def index_file(self) -> str:
        return self.absolute(self.env.get("GIT_INDEX_FILE") or self.git_path("index"))

    @property
    def object_folder(self) -> str:
        usual = os.path.join(self.common_dir, "objects")
        return self.absolute(self.env.get("GIT_OBJECT_DIRECTORY") or usual)

    @cached_property
    def skipped_paths(self) -> list[str]:
        """The tracked files that are marked skip-worktree, as a sparse checkout marks them."""
        return [line[2:] for line in self.paths("ls-files", "-z", "-t") if line[0] == "S"]

    @cached_property
    def branches(self) -> Branches:
        from golden_hooks.git.refs import list_branches  # An idle hook does not need it.

        return list_branches(self)

    def find_commit(self, ref: str) -> str | None:
        """The id of the commit that `ref` names; None if there is none."""
        found = self.attempt("rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        return None if found.returncode else found.stdout.decode().strip()

    def noted_commit(self, name: str) -> str | None:
        """As `find_commit`, for a ref such as REVERT_HEAD. Its usual absence costs no process."""
        return self.find_commit(name) if self.objects.find(name) else None

    def commit(self, ref: str) -> str:
        """The id of the commit that `ref` names. Raises GitError if it is unknown or ambiguous."""
        if ref == "HEAD" and self.head:
            return self.head
        warn = ("-c", "core.warnAmbiguousRefs=true")
        found = self.attempt(
            *warn, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}"
        )
        if b"refname" in found.stderr and b"ambiguous" in found.stderr:
            raise GitError(
                f"'{ref}' names more than one branch or tag",
                "delete the stray one, or write the full name, such as refs/remotes/origin/main",
            )
        if not found.returncode:
            return found.stdout.decode().strip()
        if self.head is None and ref == "HEAD":
            raise GitError("HEAD has no commit yet", "make a commit first")
        if ".." in ref:
            raise GitError(f"'{ref}' is not a commit but a range", "write --base A --head B")
        if self.is_shallow:
            raise MissingHistoryError(
                f"'{ref}' is not a commit of this shallow clone",
                f"check the name, or {UNSHALLOW} origin '+refs/heads/*:refs/remotes/origin/*'",
            )
        raise GitError(f"'{ref}' is not a commit here", "check the name, or run: git fetch")

    def shares_history(self, checkout: str) -> bool:
        """Whether that folder is a linked worktree or another clone of the same project."""
        env = {name: value for name, value in self.env.items() if not name.startswith("GIT_")}
        recent = run_git(("rev-list", "--max-count=1000", "HEAD"), checkout, env).stdout
        # This does not fetch what a partial clone lacks.
        query = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
        return bool(recent and self.attempt(*query, stdin=recent).stdout)

    def git_path(self, name: str) -> str:
        """The path of a file that each work tree has in its git directory, such as MERGE_MSG."""
        return os.path.join(self.git_dir, name)

    def settings(self, key: str) -> list[str]:
        """Every value of a git config key."""
        return os.fsdecode(self.attempt("config", "-z", "--get-all", key).stdout).split("\0")[:-1]

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.top, path))

    def relative(self, path: str) -> str:
        """Convert a disk path to git's form: empty for the top, starting with `..` if outside."""
        folder, name = os.path.split(os.path.abspath(path))
        resolved = os.path.join(os.path.realpath(folder), name)
        if os.path.realpath(resolved) == self.top:
            return ""
        return system.relative_path(resolved, self.top)

    def read_text(self, path: str) -> str:
        """As `read_bytes`, decoded and with LF line ends."""
        return file_text(self.read_bytes(path), "replace").replace("\r\n", "\n")

    def read_bytes(self, path: str) -> bytes:
        """Read a small settings file or script from disk; empty if it is missing.

        A relative path is resolved from the top of the repository, and must stay inside it.
        """
        if not os.path.isabs(path):
            require_inside(self.absolute(path), self.top)
        return read_if_present(self.absolute(path), 1 << 20) or b""

    def scratch_folder(self) -> str:
        """A temporary folder that lasts until the repository is closed."""
        import tempfile  # Slow to import, and an idle hook does not need it.

        folder = tempfile.TemporaryDirectory(prefix="golden-hooks-", ignore_cleanup_errors=True)
        return os.path.realpath(self.cleanup.enter_context(folder))

    def with_variables(self, **variables: str) -> Repository:
        """A copy of this repository with other environment variables. It closes with this one."""
        env = {**self.env, **variables}
        view = Repository(
            self.top, self.git_dir, self.object_format, self.head, env, self.common_dir
        )
        view.is_bare = self.is_bare
        return self.cleanup.enter_context(view)


def git_environment() -> dict[str, str]:
    env = {k: v for k, v in os.environ.items() if not k.endswith(_IGNORED_VARIABLES)}
    return env | {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_REPLACE_OBJECTS": "1", "LANGUAGE": "C"}


def look_up(option: str, folder: str, env: Mapping[str, str]) -> Opening:
    """Find the repository that holds `folder`, and the answer to one option of `git rev-parse`."""
    places = ("--absolute-git-dir", "--git-common-dir", "--show-object-format")
    result = run_git(("rev-parse", option, *places, "-q", "--verify", "HEAD^{commit}"), folder, env)
    # The last line is missing if HEAD is unborn.
    lines = os.fsdecode(result.stdout).split("\n")[:-1]
    if len(lines) <= len(places):
        raise _not_a_repository(folder, result.stderr)
    answer, git_dir, common_dir, object_format, *head = lines
    common_dir = os.path.normpath(os.path.join(os.path.realpath(folder), common_dir))
    return Opening(answer, os.path.normpath(git_dir), common_dir, object_format, *head[:1])


def _not_a_repository(folder: str, stderr: bytes) -> GitError:
    if b"work tree" in stderr:
        return NoWorkTreeError(
            f"{folder} is a git directory, with no work tree",
            "change to a clone; only `verify` with --base or --from runs here",
        )
    if b"not a git repository" in stderr:
        return NoRepositoryError(
            f"{folder} is not inside a git repository", "change to one, or run: git init"
        )
    return GitError(f"git cannot open the repository: {error_message(stderr)}")

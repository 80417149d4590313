"""The revisions that are compared: resolve them, export them and build them."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from golden_hooks.baselines.capture import last_words
from golden_hooks.baselines.format.pins import pinned_environment
from golden_hooks.common import process, tree
from golden_hooks.common.errors import GitError, UsageError
from golden_hooks.common.files import is_inside
from golden_hooks.compare.settings import Settings
from golden_hooks.git.change import work_tree_change
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import SUBMODULE, Entry, Snapshot
from golden_hooks.git.workspace import export
from golden_hooks.secrets.redaction import Redactor

WORK_TREE = "work tree"
SETUP_SECONDS = 3600.0


class Revision:
    def __init__(
        self,
        name: str,
        commit: str | None,
        snapshot: Snapshot,
        uncommitted: Mapping[str, Entry | None],
    ) -> None:
        self.name = name
        self.commit = commit
        """For the work tree, the commit that `uncommitted` starts from."""
        self.snapshot = snapshot
        self.uncommitted = uncommitted

    @cached_property
    def files(self) -> dict[str, Entry]:
        return dict(self.snapshot.starting_with())

    @cached_property
    def digest(self) -> str:
        listing = "".join(f"{e.mode} {e.oid} {path}\0" for path, e in sorted(self.files.items()))
        return hashlib.sha256(os.fsencode(listing)).hexdigest()


class Side(NamedTuple):
    label: str
    """Its name in messages, such as "the reference main"."""
    revision: Revision
    command: str
    build: str
    """The folder of the built revision. Cases run in copies of it."""
    redactor: Redactor
    """Hides credentials in what a report quotes. The comparison uses the unredacted output."""

    def last_words(self, stream: bytes) -> str:
        return last_words(self.redactor.data(stream))


class ComparedSides(NamedTuple):
    references: list[Side]
    candidate: Side

    @property
    def all(self) -> list[Side]:
        return [*self.references, self.candidate]


def commit_revision(repo: Repository, name: str) -> Revision:
    commit = repo.commit(name)
    return Revision(name, commit, Snapshot.of_commit(repo, commit), {})


def work_tree_revision(repo: Repository) -> Revision:
    change = work_tree_change(repo)
    uncommitted = {path: entry.new for path, entry in change.paths.items()}
    revision = Revision(WORK_TREE, repo.head, change.after, uncommitted)
    for path, entry in revision.files.items():
        if entry.mode == SUBMODULE and os.path.exists(repo.absolute(f"{path}/.git")):
            with Repository.discover(repo.absolute(path)) as submodule:
                if any(old for old, _ in work_tree_change(submodule).paths.values()):
                    raise GitError(
                        f"submodule {path} has uncommitted edits, which an export would leave out",
                        "commit them there",
                    )
    return revision


def resolve_sides(repo: Repository, settings: Settings) -> ComparedSides:
    named = [commit_revision(repo, name) for name in settings.references]
    chosen = settings.candidate
    candidate = work_tree_revision(repo) if chosen is None else commit_revision(repo, chosen)
    scratch, builds = repo.scratch_folder(), dict[Revision, str]()
    commands = [settings.command, *settings.reference_commands, settings.setup or ""]
    redactor = Redactor(commands, dict(settings.variables))

    def side(label: str, revision: Revision, command: str) -> Side:
        # All builds have paths of one length, for programs that align or clip a path.
        place = os.path.join(scratch, f"{len(builds):03}", os.path.basename(repo.top))
        return Side(label, revision, command, builds.setdefault(revision, place), redactor)

    references = []
    for revision in named or [candidate]:
        for command in settings.reference_commands or [settings.command]:
            names = [revision.name] if named else []
            names += [f"`{redactor.text(command)}`"] if settings.reference_commands[1:] else []
            references.append(side(" ".join(["the reference", *names]), revision, command))
    return ComparedSides(references, side("the candidate", candidate, settings.command))


def export_side(repo: Repository, side: Side, settings: Settings) -> None:
    """Export the side's revision, and copy in the git-ignored paths that --copy names.

    They are not linked, because a build could then write into the checkout, and every side would
    share one stale binary.
    """
    export(side.revision.snapshot, side.build)
    for name in settings.copies:
        source = os.path.normpath(os.path.join(repo.absolute(settings.folder), name))
        if not (os.path.exists(source) and is_inside(source, repo.top)):
            raise UsageError(f"{name} is no path in the repository", "check what --copy names")
        target = os.path.join(side.build, repo.relative(source))
        if os.path.lexists(target) or not is_inside(os.path.dirname(target), side.build):
            raise UsageError(
                f"{side.label} has its own {name}", "--copy is for paths that git ignores"
            )
        os.makedirs(os.path.dirname(target), exist_ok=True)
        tree.copy(os.path.realpath(source), target)
    _turn_links_inward(side.build, repo.top)
    home = os.path.join(side.build, settings.folder)
    if not is_inside(home, side.build):
        raise UsageError(f"{settings.folder} is a link in {side.label}", "run compare elsewhere")
    os.makedirs(home, exist_ok=True)


def _turn_links_inward(build: str, checkout: str) -> None:
    """Repoint each link into the checkout at the export's own version of that path."""
    for name, stamp in tree.scan(build).items():
        path = os.path.join(build, name)
        if stat.S_ISLNK(stamp.mode) and is_inside(path, checkout) and not is_inside(path, build):
            own = os.path.join(build, os.path.relpath(os.path.realpath(path), checkout))
            os.unlink(path)
            if os.path.normpath(own) != os.path.normpath(path):
                os.symlink(os.path.relpath(own, os.path.dirname(path)), path)


def set_up(side: Side, settings: Settings) -> str:
    """Run the setup command. Returns what went wrong, or "" on success."""
    if settings.setup is None:
        return ""
    home = os.path.normpath(os.path.join(side.build, settings.folder))
    env = pinned_environment(settings.variables, home)
    seconds = max(SETUP_SECONDS, settings.timeout)
    outcome = process.run(settings.setup, home, env=env, timeout=seconds)
    if outcome.timed_out:
        return f"timed out after {seconds:g} s"
    said = side.last_words(outcome.stderr) or side.last_words(outcome.stdout)
    return f"exited with {outcome.exit_code}{said}" if outcome.exit_code else ""

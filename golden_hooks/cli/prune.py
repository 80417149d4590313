"""Remove the update markers and accepted differences that the main line already holds.

History keeps their reasons.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import posixpath

from golden_hooks.cli import arguments
from golden_hooks.cli.console import say
from golden_hooks.common import layout
from golden_hooks.common.files import require_inside
from golden_hooks.common.text import counted
from golden_hooks.compare.accepted_file import acceptance_files
from golden_hooks.config import disk_config
from golden_hooks.git import staging
from golden_hooks.git.branches.base import require_base
from golden_hooks.git.repository import Repository
from golden_hooks.git.snapshot import Snapshot
from golden_hooks.guard.marker import is_marker_path

EXAMPLE = "golden-hooks prune && git commit -m 'Prune update markers'"


def configure(parser: arguments.Parser) -> None:
    arguments.add_dry_run(parser)


def run(args: argparse.Namespace) -> int:
    with Repository.discover() as repo:
        branch, paths = _merged_files(repo)
        if not args.dry_run:
            _remove(repo, paths)
    for path in paths:
        say(f"{'WOULD REMOVE' if args.dry_run else 'REMOVED'} {path}")
    staged = "; the removal is staged" if paths and not args.dry_run else ""
    accepted = sum(map(layout.in_accepted, paths))
    found = counted(len(paths) - accepted, "marker")
    found += f" and {counted(accepted, 'file')} of accepted differences" if accepted else ""
    say(f"{found} already on {branch}{staged}.")
    return 0


def _merged_files(repo: Repository) -> tuple[str, list[str]]:
    """The base's name, and the markers and accepted differences that the merge base has too."""
    found = require_base(repo, disk_config(repo))
    # Use the merge base and not the tip: after a squash, the branch still needs its own markers.
    base = Snapshot.of_commit(repo, found.fork)
    index = Snapshot.of_index(repo)
    updates = index.starting_with(f"{layout.UPDATES}/")
    markers = ((path, entry) for path, entry in updates if is_marker_path(path))
    indexed = (*markers, *acceptance_files(index))
    return found.name(repo), [path for path, entry in indexed if base.entry(path) == entry]


def _remove(repo: Repository, paths: list[str]) -> None:
    for folder in {layout.UPDATES, layout.ACCEPTED, *map(posixpath.dirname, paths)}:
        require_inside(repo.absolute(folder), repo.top)
    staging.require_unlocked(repo)
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(repo.absolute(path))
    staging.stage(repo, paths)

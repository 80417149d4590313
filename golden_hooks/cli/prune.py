"""Remove the update markers and accepted differences that the main line already holds.

History keeps their reasons.
"""

from __future__ import annotations

import argparse

from golden_hooks.cli import arguments
from golden_hooks.cli.console import say
from golden_hooks.common import layout
from golden_hooks.common.text import counted
from golden_hooks.git.repository import Repository
from golden_hooks.guard.approve import prune

EXAMPLE = "golden-hooks prune && git commit -m 'Prune update markers'"


def configure(parser: arguments.Parser) -> None:
    arguments.add_dry_run(parser)


def run(args: argparse.Namespace) -> int:
    with Repository.discover() as repo:
        branch, paths = prune.spent_files(repo)
        if not args.dry_run:
            prune.remove(repo, paths)
    for path in paths:
        say(f"{'WOULD REMOVE' if args.dry_run else 'REMOVED'} {path}")
    staged = "; the removal is staged" if paths and not args.dry_run else ""
    accepted = sum(map(layout.in_accepted, paths))
    found = counted(len(paths) - accepted, "marker")
    found += f" and {counted(accepted, 'file')} of accepted differences" if accepted else ""
    say(f"{found} already on {branch}{staged}.")
    return 0

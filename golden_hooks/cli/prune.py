"""Remove the update markers that the main line already holds. History keeps their reasons."""

from __future__ import annotations

import argparse

from golden_hooks.approve import prune
from golden_hooks.cli import arguments
from golden_hooks.cli.console import say
from golden_hooks.git.repository import Repository
from golden_hooks.text import counted

EXAMPLE = "golden-hooks prune && git commit -m 'Prune update markers'"


def configure(parser: arguments.Parser) -> None:
    arguments.add_dry_run(parser)


def run(args: argparse.Namespace) -> int:
    with Repository.discover() as repo:
        branch, paths = prune.spent_markers(repo)
        if not args.dry_run:
            prune.remove(repo, paths)
    for path in paths:
        say(f"{'WOULD REMOVE' if args.dry_run else 'REMOVED'} {path}")
    staged = "; the removal is staged" if paths and not args.dry_run else ""
    say(f"{counted(len(paths), 'marker')} already on {branch}{staged}.")
    return 0

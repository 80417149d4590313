"""Take out what `init` added: hooks, formatters' exclusions, the CI job and code owners' lines.

Everything else in those files stays, and so do the config and all that golden-hooks stored.
"""

from __future__ import annotations

import argparse

from golden_hooks.cli import arguments
from golden_hooks.cli.init import carry_out
from golden_hooks.git.repository import Repository
from golden_hooks.setup.commands import plan_uninstall

EXAMPLE = "golden-hooks uninstall --dry-run"
_CLOSING = "Commit the changes. Hooks in .git/ belong to one clone: run this in the others too."


def configure(parser: arguments.Parser) -> None:
    arguments.add_dry_run(parser)


def run(args: argparse.Namespace) -> int:
    with Repository.discover() as repo:
        plan = plan_uninstall(repo)
    return carry_out(plan, _CLOSING, dry_run=args.dry_run)

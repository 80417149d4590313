"""Protect this repository: write the config, .gitattributes, the hook and a GitHub workflow.

Snapshot layouts are detected. It is safe to repeat, and keeps your comments and settings.
"""

from __future__ import annotations

import argparse

from golden_hooks import process
from golden_hooks.cli import arguments
from golden_hooks.cli.console import say
from golden_hooks.errors import GoldenHooksError
from golden_hooks.git.repository import Repository
from golden_hooks.setup.init import plan_init
from golden_hooks.setup.plan import Plan
from golden_hooks.setup.source import find_source
from golden_hooks.text import decode

EXAMPLE = """\
golden-hooks init --dry-run
golden-hooks init --source https://github.com/YOUR-ORG/golden-hooks --rev v0.1.0"""


def configure(parser: arguments.Parser) -> None:
    arguments.add_dry_run(parser)
    parser.add_argument(
        "--pre-commit",
        action="store_true",
        help="use pre-commit although the repository has no config for it yet",
    )
    parser.add_argument(
        "--source",
        metavar="URL",
        help="the git URL from which pre-commit and the workflow get golden-hooks "
        "(default: the one this copy was installed from)",
    )
    parser.add_argument("--rev", metavar="REF", help="the tag or commit of --source")


def run(args: argparse.Namespace) -> int:
    source = find_source(args.source, args.rev)
    with Repository.discover() as repo:
        plan = plan_init(repo, source, pre_commit=args.pre_commit or args.source is not None)
    if not args.dry_run:
        plan.apply()
    for name in plan.kept:
        say(f"KEPT {name}")
    for edit in plan.edits:
        verb = "WOULD WRITE" if args.dry_run else "WROTE"
        say(f"{verb} {repo.relative(edit.location)}: {edit.summary}")
    for command in plan.commands:
        if not args.dry_run:
            _install(plan, command)
        say(f"{'WOULD RUN' if args.dry_run else 'RAN'} {' '.join(command)}")
    for advice in plan.advice:
        say(f"\n{advice.rstrip()}", lines=True)
    if not (plan.edits or plan.commands or plan.advice):
        say("Nothing to do.")
    elif not args.dry_run:
        say(
            "\nCommit the new files. `golden-hooks doctor` tells whether the guard is on.",
            lines=True,
        )
    return 0


def _install(plan: Plan, command: list[str]) -> None:
    outcome = process.run(command, plan.repo.top)
    if outcome.exit_code:
        complaint = " ".join(decode(outcome.stdout + outcome.stderr).split())
        raise GoldenHooksError(f"{' '.join(command)} failed: {complaint}", "mend that; repeat init")

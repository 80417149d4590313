"""Protect this repository: write the config, the hook for its runner and the job for its forge.

Snapshot layouts are detected. It is safe to repeat, and keeps your comments and settings.
"""

from __future__ import annotations

import argparse
import os
import sys

from golden_hooks.cli import arguments
from golden_hooks.cli.console import say
from golden_hooks.common import process
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.common.text import decode, did_you_mean, visible_lines
from golden_hooks.git.repository import Repository
from golden_hooks.setup.commands import plan_init
from golden_hooks.setup.parts.ci import FORGES
from golden_hooks.setup.plan import InitRequest, SetupPlan
from golden_hooks.setup.source import find_source
from golden_hooks.setup.tools.agents import AGENT_SETTINGS

EXAMPLE = """\
golden-hooks init --dry-run
golden-hooks init --suggested --ci gitlab
golden-hooks init --ci gitea --comment-approvals
golden-hooks init --agents claude,codex --owners @YOUR-ORG/reviewers
golden-hooks init --source https://github.com/YOUR-ORG/golden-hooks --rev v0.3.0"""
_CLOSING = "Commit the new files. `golden-hooks doctor` tells whether the guard is on."


def configure(parser: arguments.Parser) -> None:
    arguments.add_dry_run(parser)
    parser.add_argument(
        "--suggested",
        action="store_true",
        help="guard all likely expected outputs, and turn on the newer settings, without asking",
    )
    parser.add_argument(
        "--ci",
        choices=tuple(FORGES),
        help="where to add the job (default: told from remotes and files)",
    )
    parser.add_argument(
        "--agents",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help=f"add hooks that make coding agents ask first: {', '.join(AGENT_SETTINGS)}",
    )
    parser.add_argument(
        "--owners",
        nargs="+",
        action="extend",
        default=[],
        metavar="WHO",
        help="make these code owners answer for markers: @user, @org/team or an email address",
    )
    parser.add_argument(
        "--comment-approvals",
        action="store_true",
        help="add a workflow that answers `/golden approve ID... REASON` on a pull request",
    )
    parser.add_argument(
        "--pre-commit",
        action="store_true",
        help="use pre-commit although the repository has no config for it yet",
    )
    parser.add_argument(
        "--source",
        metavar="URL",
        help="the git URL from which teammates and CI get golden-hooks "
        "(default: the one this copy was installed from)",
    )
    parser.add_argument("--rev", metavar="REF", help="the tag or commit of --source")


def run(args: argparse.Namespace) -> int:
    interactive = sys.stdin.isatty() and sys.stdout.isatty() and not args.dry_run
    request = InitRequest(
        source=find_source(args.source, args.rev),
        pre_commit=args.pre_commit,
        source_given=args.source is not None,
        ci=args.ci,
        agents=_hosts(args.agents),
        owners=_items(args.owners),
        comment_approvals=args.comment_approvals,
        suggested=args.suggested,
        ask=_ask if interactive else None,
    )
    with Repository.discover() as repo:
        plan = plan_init(repo, request)
    return carry_out(plan, _CLOSING, dry_run=args.dry_run)


def _items(words: list[str]) -> tuple[str, ...]:
    """Split a list written with commas or spaces. A blank word is kept, to be refused later."""
    lists = (word.replace(",", " ").split() or [word] for word in words)
    return tuple(dict.fromkeys(item for items in lists for item in items))


def _hosts(words: list[str]) -> tuple[str, ...]:
    names = _items([word.lower() for word in words])
    for name in names:
        if name not in AGENT_SETTINGS:
            fix = did_you_mean(name, AGENT_SETTINGS, f"choose from {','.join(AGENT_SETTINGS)}")
            raise UsageError(f"'{name}' is not a coding agent that golden-hooks knows", fix)
    return names


def _ask(question: str) -> str:
    try:
        return input(visible_lines(question))
    except EOFError:
        return "n"


def carry_out(plan: SetupPlan, closing: str, *, dry_run: bool) -> int:
    """Apply a plan of `init` or `uninstall`, and print each step.

    `closing` is printed last if files that the team shares were changed.
    """
    if not dry_run:
        plan.apply()
    edited = [plan.repo.relative(edit.location) for edit in plan.edits]
    for name in dict.fromkeys(plan.kept):
        if not any(f"{path}/".startswith(f"{name}/") for path in edited):
            say(f"KEPT {name}")
    for path, edit in zip(edited, plan.edits, strict=True):
        planned, done = ("DELETE", "DELETED") if edit.data is None else ("WRITE", "WROTE")
        say(f"{f'WOULD {planned}' if dry_run else done} {path}: {edit.summary}")
    for command in plan.commands:
        shown = " ".join([os.path.basename(command[0]), *command[1:]])
        if not dry_run and (outcome := process.run(command, plan.repo.top)).exit_code:
            complaint = " ".join(decode(outcome.stdout + outcome.stderr).split())
            raise GoldenHooksError(f"{shown} failed: {complaint}", "mend that, and run it again")
        say(f"{'WOULD RUN' if dry_run else 'RAN'} {shown}")
    for advice in dict.fromkeys(plan.advice):
        say(f"\n{advice.rstrip()}", lines=True)
    if not (plan.edits or plan.commands):
        say("\nNothing was changed." if plan.advice else "Nothing to do.", lines=True)
    elif plan.team_files and not dry_run:
        say(f"\n{closing}", lines=True)
    return 0

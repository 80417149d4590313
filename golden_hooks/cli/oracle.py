"""Replace the expected output of baselines with that of an independent implementation.

DIR holds a file NAME or NAME.EXTENSION for each baseline to replace; a folder for a --dir baseline.
For a member of a family, the file may be named after its input, with any extension.
"""

from __future__ import annotations

import argparse

from golden_hooks.baselines.locate import open_project
from golden_hooks.baselines.oracle import plan_swap
from golden_hooks.cli import rewriting
from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.capture_flags import filled
from golden_hooks.cli.console import complain, say

EXAMPLE = "golden-hooks oracle reference/ --source 'SciPy 1.14' --reason 'independent results'"


def configure(parser: Parser) -> None:
    parser.add_argument("folder", metavar="DIR")
    parser.add_argument(
        "--source", required=True, type=filled, metavar="TEXT", help="which implementation wrote it"
    )
    parser.add_argument("--allow-empty", action="store_true", help="accept empty output")
    parser.add_argument(
        "--allow-secret", action="store_true", help="accept output that seems to hold a credential"
    )
    rewriting.add_reason(parser)


def run(args: argparse.Namespace) -> int:
    with open_project() as project:
        rewriting.require_approvable(project, args.reason)
        plan = plan_swap(
            project,
            args.folder,
            args.source,
            allow_empty=args.allow_empty,
            allow_secret=args.allow_secret,
        )
        for baseline, meta, changes in plan.swaps:
            written = baseline.write(changes)
            say(rewriting.headline("ORACLE", baseline, meta))
            rewriting.say_written(project, written)
        for baseline in plan.uncovered:
            say(f"UNCHANGED {baseline.label}: {args.folder} holds nothing for it")
        for path in plan.unused:
            complain(f"warning: {path} matches no baseline")
        declared = [swap.baseline for swap in plan.swaps if swap.changes or args.reason is not None]
        rewriting.declare(project, declared, args.reason)
    return 0

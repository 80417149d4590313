"""Print an incident and all that is known about it as JSON, for a coding agent.

It writes nothing and runs no recorded command. The whole ledger is audited first.
"""

from __future__ import annotations

import argparse

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.progress import shown_progress
from golden_hooks.cli.rewind._console import print_success
from golden_hooks.rewind.context import context

EXAMPLE = "rewind context latest --json"


def configure(parser: Parser) -> None:
    parser.add_argument("id", nargs="?", default="latest", metavar="ID", help="default: latest")


def run(args: argparse.Namespace) -> int:
    with shown_progress():
        view = context(args.root, args.id)
    print_success(**view)
    return 0

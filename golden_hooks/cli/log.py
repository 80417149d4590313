"""Tell from git history who changed an expectation, who approved that, and why."""

from __future__ import annotations

import argparse
import sys
from itertools import islice

from golden_hooks.cli import arguments
from golden_hooks.cli.console import say, show
from golden_hooks.cli.output import reporting_failure
from golden_hooks.git.repository import UNSHALLOW, Repository
from golden_hooks.guard.log.past import Past
from golden_hooks.guard.log.selection import find_selection, require_known_entry
from golden_hooks.guard.log.walk import records
from golden_hooks.report import log

EXAMPLE = """\
golden-hooks log tests/__snapshots__
golden-hooks log --entry 'invoice total 1' --patch
golden-hooks log src/invoice.test.js:12"""


def configure(parser: arguments.Parser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME_OR_PATH[:LINE]", help="default: everything that is guarded"
    )
    parser.add_argument("--entry", metavar="NAME", help="one snapshot of a file that holds several")
    parser.add_argument("-p", "--patch", action="store_true", help="show the old and new values")
    parser.add_argument(
        "-n", "--limit", type=arguments.positive_integer, metavar="N", help="only the newest N"
    )
    arguments.add_guard(parser)
    arguments.add_text_or_json(parser)


def run(args: argparse.Namespace) -> int:
    with reporting_failure(args.format), Repository.discover() as repo:
        past = Past(repo, args.guard)
        selection = find_selection(past, args.name, args.entry)
        every = require_known_entry(past, selection, records(past, selection))
        found = log.without_secrets(islice(every, args.limit))
        if args.format == "json":
            from golden_hooks.report.formats.json import VERSION, dumps

            changes = [log.document(record, patch=args.patch) for record in found]
            edges = [commit.oid for commit in past.shallow_edges]
            sys.stdout.write(dumps({"version": VERSION, "changes": changes, "shallow": edges}))
            return 0
        count = 0
        for record in found:
            show(log.lines(record, selection, patch=args.patch))
            count += 1
        for edge in past.shallow_edges:
            where = f"{edge.oid[:12]} of {edge.date[:10]}"
            say(f"This shallow clone cannot tell what happened up to {where}; {UNSHALLOW}")
        if not (count or past.shallow_edges):
            say(f"No commit has changed a guarded expectation{' there' * bool(args.name)}.")
    return 0

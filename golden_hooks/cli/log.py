"""Tell from git history who changed a baseline or guarded file, when and why."""

from __future__ import annotations

import argparse
import sys
from itertools import islice

from golden_hooks.approve.log import LogEntry, records
from golden_hooks.cli import arguments
from golden_hooks.cli.console import say
from golden_hooks.cli.output import reporting_failure
from golden_hooks.git.repository import Repository
from golden_hooks.report.formats.json import VERSION, dumps

EXAMPLE = "golden-hooks log report"


def configure(parser: arguments.Parser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME_OR_PATH", help="default: everything that is guarded"
    )
    parser.add_argument(
        "-n", "--limit", type=arguments.positive_integer, metavar="N", help="only the newest N"
    )
    arguments.add_guard(parser)
    arguments.add_text_or_json(parser)


def run(args: argparse.Namespace) -> int:
    with reporting_failure(args.format), Repository.discover() as repo:
        found = list(islice(records(repo, args.name, args.guard), args.limit))
    if args.format == "json":
        sys.stdout.write(dumps({"version": VERSION, "changes": list(map(_document, found))}))
        return 0
    for record in found:
        commit = record.commit
        say(
            f"{commit.oid[:12]}  {commit.date[:10]}  {commit.author}  {record.action} {record.unit}"
        )
        if record.origin:
            say(f"    from: {record.origin}")
        say(f"    commit: {_subject(record)}")
        for reason in record.reasons:
            say(f"    reason: {reason}")
        if not record.reasons and record.action in ("rewritten", "deleted"):
            say("    no marker")
    if not found:
        say("No commit has touched a guarded file.")
    return 0


def _subject(record: LogEntry) -> str:
    return record.commit.message.partition("\n")[0]


def _document(record: LogEntry) -> dict[str, object]:
    return {
        "commit": record.commit.oid,
        "date": record.commit.date,
        "author": record.commit.author,
        "subject": _subject(record),
        "path": record.unit,
        "action": record.action,
        "reasons": record.reasons,
    } | ({"from": record.origin} if record.origin else {})

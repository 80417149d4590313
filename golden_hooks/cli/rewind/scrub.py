"""Redact the credentials in events and evidence, and seal the journal again.

Events keep their ids and timestamps. Redacting one that is already committed is a rewrite, which
takes a marker.
"""

from __future__ import annotations

import argparse
import os

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import say
from golden_hooks.cli.rewind._console import print_json
from golden_hooks.common.environment import program
from golden_hooks.common.text import counted, shell_word
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.format import names
from golden_hooks.ledger.scrub import plan_scrub, rewrites_committed_events, scrub_ledger

EXAMPLE = """\
rewind scrub --dry-run
rewind scrub"""


def configure(parser: Parser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="only say what would be redacted")


def run(args: argparse.Namespace) -> int:
    folder = LedgerFolder(args.root)
    scrub = plan_scrub(folder) if args.dry_run else scrub_ledger(folder)
    needs_marker = bool(scrub.events) and rewrites_committed_events(folder, scrub)
    if args.json:
        found = {"lines": list(scrub.events), "files": list(scrub.files)}
        print_json(
            {"status": "success", "dryRun": args.dry_run, **found, "needsMarker": needs_marker}
        )
        return 0
    if not (scrub.events or scrub.files):
        say("no credential found")
        return 0
    verb = "would redact" if args.dry_run else "redacted"
    for place in (*(f"{names.JOURNAL}:{line}" for line in scrub.events), *scrub.files):
        say(f"{verb} {place}")
    say(f"{verb} {counted(len(scrub.events), 'event')} and {counted(len(scrub.files), 'file')}")
    if not args.dry_run:
        _say_next_steps(os.path.relpath(folder.location), needs_marker)
    return 0


def _say_next_steps(ledger: str, needs_marker: bool) -> None:
    say("Revoke each credential: earlier commits and other clones still hold it.")
    say("If you commit the ledger, run:")
    say(f"  git add --all -- {shell_word(ledger)}")
    if needs_marker:
        journal = shell_word(os.path.join(ledger, names.JOURNAL))
        say(f"  {program()} approve {journal} --reason 'Scrub a leaked credential'")

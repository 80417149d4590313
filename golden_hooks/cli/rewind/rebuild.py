"""Derive the records and the checkpoint from the journal again.

It refuses a broken chain, and a checkpoint that contradicts the journal. A torn last line and
records without an incident are moved to quarantine.
"""

from __future__ import annotations

import argparse

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import say
from golden_hooks.cli.rewind._console import print_json
from golden_hooks.common.text import counted
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.ledger.disk.rebuild import rebuild_ledger
from golden_hooks.ledger.format import names

EXAMPLE = "rewind rebuild"


def configure(parser: Parser) -> None:
    """The command has no options of its own."""


def run(args: argparse.Namespace) -> int:
    repairs = rebuild_ledger(LedgerFolder(args.root))
    events = repairs.state.position.head.sequence
    if args.json:
        counts = {"events": events, "incidents": repairs.incidents}
        files = {"written": repairs.written, "quarantined": repairs.quarantined}
        print_json({"status": "success", **counts, **files})
        return 0
    for name in repairs.quarantined:
        say(f"set aside as {name}")
    if names.CHECKPOINT in repairs.written:
        say(f"wrote {names.CHECKPOINT}, at event {events}")
    rewritten = counted(sum(map(names.is_record, repairs.written)), "record")
    replayed = f"{counted(events, 'event')} into {counted(repairs.incidents, 'incident')}"
    say(f"replayed {replayed}; wrote {rewritten}")
    return 0

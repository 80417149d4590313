"""Resolve a ledger's merge or rebase conflict, keeping the events of both sides.

The side that the default branch holds stays first, byte for byte. The other side's events follow,
renumbered. The journal, the checkpoint and the records are staged.
"""

from __future__ import annotations

import argparse

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import say
from golden_hooks.cli.rewind._console import print_json
from golden_hooks.common.text import counted
from golden_hooks.git.repository import Repository
from golden_hooks.ledger.merge import Merged, merge_ledgers

EXAMPLE = """\
git merge main
rewind merge
git commit"""


def configure(parser: Parser) -> None:
    parser.add_argument(
        "--onto",
        choices=("ours", "theirs"),
        help="the side that stays first, as git names them: in a rebase, ours is the upstream",
    )


def run(args: argparse.Namespace) -> int:
    with Repository.discover(args.root) as repo:
        results = merge_ledgers(repo, args.onto)
    if args.json:
        print_json({"status": "success", "ledgers": list(map(_as_json, results))})
        return 0
    for merged in results:
        kept, added = counted(merged.kept, "event"), counted(merged.added, "event")
        say(f"{merged.folder}: kept {kept} of '{merged.first}', then added {added}; staged")
        for old, new in merged.renumbered.items():
            say(f"  incident {old} is now {new}")
        for name in merged.quarantined:
            say(f"  set aside as {name}: it belongs to neither side")
    return 0


def _as_json(merged: Merged) -> dict[str, object]:
    return {
        "path": merged.folder,
        "onto": merged.first,
        "kept": merged.kept,
        "added": merged.added,
        "renumbered": merged.renumbered,
        "quarantined": merged.quarantined,
    }

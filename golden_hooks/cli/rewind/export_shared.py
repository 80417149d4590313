"""Write the verified fixes to a bundle, redacted and without local paths."""

from __future__ import annotations

import argparse
import os

from golden_hooks import __version__
from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import say
from golden_hooks.cli.progress import shown_progress
from golden_hooks.cli.rewind._console import print_json, print_success
from golden_hooks.common import files
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import counted
from golden_hooks.ledger.format.canonical import stringify
from golden_hooks.rewind.bundles import DEFAULT_FILE, INCIDENT_LIMIT, SIZE_LIMIT
from golden_hooks.rewind.bundles.exporting import bundle_of
from golden_hooks.rewind.memory import Memory

EXAMPLE = "rewind export-shared -o fixes.json"


def configure(parser: Parser) -> None:
    add = parser.add_argument
    default = f"default: {DEFAULT_FILE} in the project's root"
    add("-o", "--output", metavar="FILE", help=f"- for stdout; {default}")
    add("--include-unverified", action="store_true", help="export every incident")


def run(args: argparse.Namespace) -> int:
    path = os.path.abspath(args.output or os.path.join(args.root, DEFAULT_FILE))
    with shown_progress(), Memory(args.root) as memory:
        is_special = os.path.exists(path) and not os.path.isfile(path)
        if is_special or files.is_inside(path, memory.folder.location):
            raise UsageError(f"a bundle cannot be written to {path}", "name another file with -o")
        incidents = memory.newest(args.limit)
        bundle = bundle_of(incidents, args.root, __version__, unverified=args.include_unverified)
    if not bundle["incidents"]:
        # An empty bundle must not replace the one that a teammate wrote.
        fix = "verify a fix first, or add --include-unverified"
        raise UsageError("no incident to export", fix)
    data, counts = f"{stringify(bundle, indent=True)}\n".encode(), bundle["metadata"]
    if len(data) > SIZE_LIMIT or counts["totalIncidents"] > INCIDENT_LIMIT:
        raise UsageError("the bundle would be too large to import", "take the newest with --limit")
    if args.output == "-":
        print_json(bundle)
        return 0
    files.write_atomically(path, data)
    if args.json:
        print_success(path=path, bundleFingerprint=bundle["bundleFingerprint"], metadata=counts)
    else:
        fixes = counted(counts["totalVerifiedRecoveries"], "verified fix", "verified fixes")
        say(f"wrote {counted(counts['totalIncidents'], 'incident')} with {fixes} to {path}")
    return 0

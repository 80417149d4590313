"""Add a bundle's incidents, as external evidence until verified here."""

from __future__ import annotations

import argparse
import os

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import complain, say
from golden_hooks.cli.progress import shown_progress
from golden_hooks.cli.rewind._console import print_success
from golden_hooks.common import files
from golden_hooks.common.text import counted
from golden_hooks.rewind.bundles import DEFAULT_FILE, SIZE_LIMIT
from golden_hooks.rewind.bundles.importing import BundleError, import_incidents, read_bundle
from golden_hooks.rewind.memory import Memory

EXAMPLE = "rewind import-shared fixes.json"


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help=f"default: {DEFAULT_FILE} in the project's root")
    add("--overwrite", action="store_true", help="also add what the ledger already knows")


def run(args: argparse.Namespace) -> int:
    path = args.file or os.path.join(args.root, DEFAULT_FILE)
    if not args.file:
        files.require_inside(path, args.root)
    try:
        with open(path, "rb") as stream:
            bundle = read_bundle(stream.read(SIZE_LIMIT + 1), path)
    except OSError as error:
        raise BundleError(path, f"cannot be read: {error.strerror}", "name the bundle") from error
    if bundle.is_edited:
        complain(f"rewind: warning: {path} has been edited since it was exported")
    with shown_progress(), Memory(args.root) as memory:
        ids = import_incidents(memory, bundle.incidents, again=args.overwrite)
    skipped = len(bundle.incidents) - len(ids)
    if args.json:
        print_success(importedCount=len(ids), skippedCount=skipped, incidentIds=ids)
        return 0
    say(f"imported {counted(len(ids), 'incident')}, skipped {skipped:,}")
    if ids:
        say(f"their fixes are external evidence until verified here; see: rewind show {ids[0]}")
    return 0

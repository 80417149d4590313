"""Print a shell hook that records failed commands. No profile is edited.

The hook calls `rewind hook record`, which exits with 0 even if nothing could be recorded.
"""

from __future__ import annotations

import argparse
import contextlib
import sys

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import say
from golden_hooks.cli.rewind._console import print_json
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.common.text import file_text
from golden_hooks.rewind import shells
from golden_hooks.rewind.passthrough import CommandOutcome

EXAMPLE = """\
eval "$(rewind hook bash)"
rewind hook powershell | Out-String | Invoke-Expression
rewind hook record --exit 2 --cmd 'make test'"""


def configure(parser: Parser) -> None:
    parser.add_argument("what", choices=(*shells.SHELLS, "record"))
    add = parser.add_argument_group("options of record").add_argument
    add("--exit", type=int, metavar="N", help="the command's exit code")
    add("--cmd", metavar="TEXT", help="the command line (default: read from stdin)")
    add("--stderr", default="", metavar="TEXT", help="what the command said")
    add("--duration", type=int, default=0, metavar="MS", help="how long it ran")
    add(
        "--passive",
        action="store_true",
        help="only in a project, not after Ctrl-C or Ctrl-Z; print the incident's number",
    )


def run(args: argparse.Namespace) -> int:
    if args.what != "record":
        script = shells.script(args.what)
        if args.json:
            print_json({"status": "success", "shell": args.what, "script": script})
        else:
            sys.stdout.write(script)
        return 0
    if args.exit is None:
        raise UsageError("record needs the command's exit code", "add --exit N")
    outcome = CommandOutcome(args.exit, stderr=args.stderr, duration_ms=max(args.duration, 0))
    incident = None
    with contextlib.suppress(GoldenHooksError, OSError):
        line = _typed_line() if args.cmd is None else args.cmd
        incident = shells.record(args.root, line, outcome, passive=args.passive)
    if args.json:
        print_json({"status": "success", "data": incident and incident.to_json()})
    elif incident and args.passive:
        # On stdout, so that the hooks can discard whatever a broken installation prints.
        say(f"rewind: recorded incident {incident.id}")
    return 0


def _typed_line() -> str:
    with open(0, "rb", closefd=False) as stream:
        return file_text(stream.read(shells.COMMAND_LIMIT), "replace")

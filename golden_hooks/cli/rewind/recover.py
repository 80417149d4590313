"""Record an attempt to fix an incident. Only rewind verify proves it."""

from __future__ import annotations

import argparse

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import complain, say
from golden_hooks.cli.progress import shown_progress
from golden_hooks.cli.rewind._console import STANDINGS, print_success
from golden_hooks.cli.rewind._options import rewind_for
from golden_hooks.common.exit_status import hides_failure
from golden_hooks.rewind import attempts
from golden_hooks.rewind.incidents import Incident
from golden_hooks.rewind.memory import Memory

EXAMPLE = """\
rewind recover 3 --cause 'The pool was too small' --change 'Raise it to 20' \\
    --verify-cmd 'npm test'"""


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("id", metavar="ID", help="an incident's number, or latest")
    add("--cause", default="", metavar="TEXT", help="why you think it failed")
    add("--change", default="", metavar="TEXT", help="what you changed")
    add("--verify-cmd", default="", metavar="COMMAND", help="exits with 0 if the fix works")
    add("--fixed", action="store_true", help="claim that it is fixed, which proves nothing")


def run(args: argparse.Namespace) -> int:
    payload = attempts.proposal(args.cause, args.change, args.verify_cmd, fixed=args.fixed)
    with shown_progress(), Memory(args.root) as memory:
        incident = attempts.propose(memory, args.id, payload)
    if announce(incident, as_json=args.json):
        if warning := attempts.shell_warning(incident.attempts[-1]):
            complain(warning)
        if not args.json:
            shell = " --shell" if warning or args.shell else ""
            say(f"next: {rewind_for(args.root)} verify {incident.id}{shell}")
    return 0


def announce(incident: Incident, *, as_json: bool) -> bool:
    """Print the newest attempt and its warnings. Return whether it has a command that can run."""
    attempt = incident.attempts[-1]
    if as_json:
        print_success(attemptId=attempt.fields["id"], data=incident.to_json())
    else:
        standing = STANDINGS[attempt.standing][0]
        say(f"recorded attempt {attempt.id} of incident {incident.id} ({standing})")
    if warning := attempts.exit_code_warning(attempt):
        complain(warning)
    if attempts.lost_a_credential(attempt):
        complain(
            "rewind: warning: a credential was redacted from the command, so it cannot be run; "
            "record one that reads it from the environment"
        )
        return False
    return bool(attempt.verify_command) and not hides_failure(attempt.verify_command)

"""Record an attempt by answering questions, then verify it if you wish."""

from __future__ import annotations

import argparse

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import complain
from golden_hooks.cli.rewind._console import ask, brief, confirm, error_summary, if_elsewhere
from golden_hooks.cli.rewind.recover import announce
from golden_hooks.cli.rewind.verify import verify
from golden_hooks.common.errors import UsageError
from golden_hooks.rewind import attempts
from golden_hooks.rewind.commands import runnable, unexpanded
from golden_hooks.rewind.experience import experience
from golden_hooks.rewind.incidents import Incident
from golden_hooks.rewind.memory import Memory

EXAMPLE = "rewind triage"
_LISTED = 5


def configure(parser: Parser) -> None:
    parser.add_argument(
        "id", nargs="?", metavar="ID", help="an incident (default: the newest that is unrecovered)"
    )


def run(args: argparse.Namespace) -> int:
    with Memory(args.root) as memory:
        incident = attempts.require_open(memory.find(args.id)) if args.id else _newest_open(memory)
        _introduce(memory, incident)
        cause, change = _answer("What caused it?"), _answer("What did you change?")
        command = _verify_command()
        if not (cause or change or command):
            raise UsageError("nothing to record", "answer at least one question")
        incident = attempts.propose(memory, incident.id, attempts.proposal(cause, change, command))
        args.shell = args.shell or bool(command and unexpanded(command))
        offer = "Verify it now, in a shell?" if args.shell else "Verify it now?"
        # With --json only one object is printed: the verification's, or else the attempt's.
        if args.json and command and confirm(offer):
            return verify(memory, incident, args, confirmed=True)
        if announce(incident, as_json=args.json) and not args.json and confirm(offer):
            return verify(memory, incident, args, confirmed=True)
    return 0


def _newest_open(memory: Memory) -> Incident:
    for incident in memory.newest():
        if incident.status not in ("RECOVERED", "RESOLVED"):
            return incident
    raise UsageError("no incident is waiting for a fix", "record one with: rewind run COMMAND")


def _introduce(memory: Memory, incident: Incident) -> None:
    complain(f"Incident {incident.id}: {brief(incident.command_line)}")
    complain(f"  {brief(error_summary(incident))}")
    known = experience(memory.relatives(incident.fingerprint))
    for label, group in (("verified before", known.verified), ("already failed", known.failed)):
        for attempt in group[:_LISTED]:
            complain(f"  {label}{if_elsewhere(attempt, incident)}: {brief(attempt.summary)}")
    complain("Press Enter to skip a question.")


def _answer(question: str) -> str:
    if (answer := ask(question)) is None:
        raise UsageError(
            "the input ended, so nothing is recorded", "in a script use rewind recover"
        )
    return answer


def _verify_command() -> str:
    while command := _answer("Which command proves the fix?"):
        try:
            runnable(command)
            break
        except UsageError as error:
            complain(str(error))
    return command

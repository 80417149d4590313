"""Show and run an incident's verify command, and record the result.

A pass seals the incident. A failure stays for good as a failed approach. The command is that of
the newest attempt that has one. It runs in the folder where the failure was recorded, for 60 s
unless --timeout is given.
"""

from __future__ import annotations

import argparse

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import complain
from golden_hooks.cli.rewind import _console
from golden_hooks.cli.rewind._console import brief, confirm, span
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.rewind import attempts
from golden_hooks.rewind.commands import redact_command, runnable
from golden_hooks.rewind.incidents import Incident
from golden_hooks.rewind.memory import Memory
from golden_hooks.rewind.passthrough import run_attached
from golden_hooks.rewind.surroundings import folder_to_verify_in, from_root

EXAMPLE = "rewind verify 3 --timeout 120000"
_DEFAULT_TIMEOUT_MS = 60_000


class DisturbedError(GoldenHooksError):
    exit_code = 130
    code = "ERR_INTERRUPTED"


def configure(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="an incident's number, or latest")
    parser.add_argument(
        "-y", "--yes", action="store_true", help="run a command from a bundle without asking"
    )


def run(args: argparse.Namespace) -> int:
    with Memory(args.root) as memory:
        return verify(memory, memory.find(args.id), args, confirmed=args.yes)


def verify(memory: Memory, incident: Incident, args: argparse.Namespace, *, confirmed: bool) -> int:
    """Run the verify command and return its exit code. `confirmed` allows an imported one."""
    attempt = attempts.attempt_to_verify(incident)
    folder = folder_to_verify_in(incident, args.root)
    line = attempts.command_of(attempt, root=from_root(args.root, folder))
    command = runnable(line, shell=args.shell)
    if not args.shell:
        attempts.require_no_shell_needed(attempt)
    asks = attempts.may_be_imported(incident, attempt) and not confirmed
    place = from_root(folder, args.root)
    where = "" if place == "." else f" in {place}"
    complain(
        f"rewind: verifying attempt {brief(attempt.id)} of incident {incident.id}{where} with:"
    )
    # When asking for permission, show the command unredacted: the user must see all of it.
    complain(f"  {line if asks else redact_command(line)}")
    if not args.shell and (warning := attempts.shell_warning(attempt)):
        complain(warning)
    if warning := attempts.exit_code_warning(attempt):
        complain(warning)
    if asks and not confirm("This command came with an imported incident. Run it?"):
        raise UsageError("the imported command was not run", "read it, then answer y or add --yes")
    limit = args.timeout or _DEFAULT_TIMEOUT_MS
    outcome = run_attached(command, folder, limit, stdout_to=2 if args.json else 1)
    if outcome.disturbed:
        raise DisturbedError("the command was interrupted, so nothing is recorded", "run it again")
    incident = attempts.record_run(memory, attempt, line, folder, outcome)
    if args.json:
        _console.print_success(
            status="failure" if outcome.exit_code else "success",
            result="FAILED" if outcome.exit_code else "PASSED",
            exitCode=outcome.exit_code,
            timedOut=outcome.timed_out,
            data=incident.to_json(),
        )
    elif outcome.exit_code:
        why = f"ended after {limit} ms" if outcome.timed_out else f"exit code {outcome.exit_code}"
        said = f" ({why}): kept as a failed approach; incident {incident.id} is still open"
        _console.print_lines(args, [[span("FAILED", "error"), span(said)]])
    else:
        said = f": incident {incident.id} is recovered"
        _console.print_lines(args, [[span("VERIFIED", "ok"), span(said)]])
    return outcome.exit_code

"""Run a command, and record it if it fails.

It runs in the current folder. Its output, signals and exit code pass through. If the same failure
was recovered before, the verified fix and the failed approaches are shown, and none is run.
"""

from __future__ import annotations

import argparse
import os

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import complain
from golden_hooks.cli.rewind._console import print_success
from golden_hooks.cli.rewind._notices import record_and_report
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.rewind.commands import has_operator, shell_line
from golden_hooks.rewind.incidents import Incident
from golden_hooks.rewind.passes import PassCount
from golden_hooks.rewind.passthrough import CommandOutcome, run_attached
from golden_hooks.rewind.recording import observed_failure

EXAMPLE = """\
rewind run python -m pytest
rewind run --timeout 60000 'make && ./app'"""
TAKES_WORDS = True


def configure(parser: Parser) -> None:
    """The command has no options of its own."""


def run(args: argparse.Namespace) -> int:
    if not (args.words and args.words[0].strip()):
        raise UsageError("no command to run", "write it after run, as in: rewind run npm test")
    folder = os.getcwd()
    command = args.words
    if args.shell or _is_compound(args.words):
        command = shell_line(args.words)
    outcome = run_attached(command, folder, args.timeout, stdout_to=2 if args.json else 1)
    if outcome.timed_out:
        complain(f"rewind: the command was ended after {args.timeout} ms")
    # After `rewind run ... | head`, the closed pipe is not the command's failure.
    is_failure = outcome.exit_code and not (outcome.disturbed and outcome.signal == "SIGPIPE")
    incident = _record(args, outcome, folder) if is_failure else None
    if not outcome.exit_code:
        PassCount(args.root, args.words, folder).add_pass()
    if outcome.write_error and not is_failure:
        # The command wrote to our pipe and never saw this error, so we must report it.
        cause = f"the command's output could not be written: {outcome.write_error}"
        raise GoldenHooksError(cause, "send it elsewhere, and run the command again")
    if args.json:
        print_success(
            status="failure" if outcome.exit_code else "success",
            exitCode=outcome.exit_code,
            signal=outcome.signal,
            timedOut=outcome.timed_out,
            durationMs=outcome.duration_ms,
            data=incident and incident.to_json(),
        )
    return outcome.exit_code


def _is_compound(words: list[str]) -> bool:
    """Whether the command is one quoted shell line, such as `'make && ./app'`."""
    return len(words) == 1 and not os.path.exists(words[0]) and has_operator(words[0])


def _record(args: argparse.Namespace, outcome: CommandOutcome, folder: str) -> Incident | None:
    if (outcome.stderr or outcome.stdout or "\n")[-1] != "\n":
        complain("")  # End the command's last line.
    failure = observed_failure(args.words, outcome, args.root, folder)
    passes = PassCount(args.root, args.words, folder)
    if count := passes.read():
        failure.payload["passesBefore"] = count
    if recorded := record_and_report(args.root, failure):
        passes.restart()
    return recorded and recorded.incident

"""Run one case on one side, and record its stdout, stderr, exit code and written files."""

from __future__ import annotations

import re
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from golden_hooks.baselines.output.folders import masked_folder, pack
from golden_hooks.baselines.output.masks import Masked, Masker, masked, normalized
from golden_hooks.common import process, system, template
from golden_hooks.common.pipes import OutputReader
from golden_hooks.compare.corpus import Case
from golden_hooks.compare.sandbox import Sandbox, Stage, TimedOut, Unobserved
from golden_hooks.compare.settings import Rules, Settings
from golden_hooks.compare.sides import Side

STDOUT, STDERR, EXIT_CODE, FILES = "stdout", "stderr", "exit code", "files"
# How a shell reports SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGKILL and SIGSEGV.
_SHELL_SIGNALS = (132, 134, 135, 136, 137, 139)
_NOT_FOUND = (
    rb"(?m)^\S*(?:sh: .*: (?:command )?not found"
    rb"|: line \d+: .*: (?:command not found|No such file or directory))$"
)
INTERRUPTING = ("restart", "timeout")
"""The scenarios that stop a first run, and then run again."""
_POLL_SECONDS = 0.02
_FRAMES = re.compile(
    rb"""(?mx)
      (?:^\ \ File\ "[^\n]*",\ line\ \d+,\ in\ .*\n (?:\ {4}.*\n)*)+  # Python
    | (?:^\tat\ [\w.$/<>@]+\(.*\)\r?\n)+  # The JVM
    | (?:^\ {4}at\ .{0,999}(?:\.[cm]?[jt]s:\d|node:|<anonymous>).*\n)+  # Node
    | ^(?:/|file://)\S+\.[cm]?[jt]s:\d+\n .*\n [\ \t]*\^+\n  # The line that Node quotes
    """
)


class Reading(NamedTuple):
    """One observed part of a run, at each stage of its processing."""

    raw: bytes
    normalized: bytes
    masked: Masked


class Observation(NamedTuple):
    parts: Mapping[str, Reading]
    """By what was observed, such as `stdout` or `second exit code`."""
    exit_code: int
    killed: bool = False
    """Whether an interrupting scenario stopped the first run before it ended by itself."""
    silent: bool = False
    """Whether the run exited with 0, printed nothing and wrote no file."""

    @property
    def crashed(self) -> bool:
        return self.exit_code < 0 or self.exit_code in _SHELL_SIGNALS

    def missing_program(self, side: Side) -> bytes | None:
        """Find a shell's `not found` message, which a pipeline's exit code would hide."""
        found = re.search(_NOT_FOUND, self.parts[STDOUT if "2>&1" in side.command else STDERR].raw)
        return found and found[0]


def observe(
    sandbox: Sandbox,
    side: Side,
    case: Case,
    settings: Settings,
    pins: Mapping[str, str],
    corrupt: Callable[[str], None] | None = None,
) -> Observation:
    """Run the case. Raises Unobserved if the run gives nothing to compare."""
    rules = settings.rules

    def normalize(data: bytes) -> bytes:
        return normalized(data, strip_ansi=rules.strip_ansi, normalize_eol=rules.normalize_eol)

    with sandbox.staged(side, case, corrupt) as stage:
        env = stage.environment(pins)
        killed = case.scenario in INTERRUPTING and _interrupt(stage, env, settings.timeout)
        written = {f"interrupted {FILES}": stage.files()} if case.scenario == "timeout" else {}
        outcomes = _play(stage, env, settings)
        written[FILES] = files = stage.files()
    silent = files == stage.untouched_input() and not any(
        outcome.stdout or outcome.stderr or outcome.exit_code for outcome in outcomes
    )
    parts = {
        name: _reading(pack(found, bytes), pack(found, normalize), rules, masked_folder)
        for name, found in written.items()
    }
    for prefix, outcome in zip(("", "second "), outcomes, strict=False):
        parts[prefix + STDOUT] = _reading(outcome.stdout, normalize(outcome.stdout), rules)
        said = normalize(outcome.stderr)
        said = without_frames(said) if outcome.exit_code else said
        parts[prefix + STDERR] = _reading(outcome.stderr, said, rules)
        code = b"%d\n" % outcome.exit_code
        parts[prefix + EXIT_CODE] = _reading(code, code, Rules())
    return Observation(parts, outcomes[0].exit_code, killed, silent)


def _reading(raw: bytes, normal: bytes, rules: Rules, hide: Masker = masked) -> Reading:
    return Reading(raw, normal, hide(normal, rules.masks, ()))


def _play(stage: Stage, env: Mapping[str, str], settings: Settings) -> list[process.Outcome]:
    """Run the command once, or twice for the `duplicate` and `concurrent` scenarios."""

    def once(_: int) -> process.Outcome:
        return _run(stage, env, settings.timeout)

    def unordered(outcome: process.Outcome) -> tuple[int, list[bytes]]:
        streams = (outcome.stdout, outcome.stderr)
        return outcome.exit_code, [masked(data, settings.rules.masks).data for data in streams]

    if stage.case.scenario == "concurrent":
        # Sort the two outcomes, because it is chance which run wins the race.
        return sorted(process.parallel(once, range(2), jobs=2), key=unordered)
    return list(map(once, range(2 if stage.case.scenario == "duplicate" else 1)))


def _run(stage: Stage, env: Mapping[str, str], timeout: float) -> process.Outcome:
    label, command = stage.side.label, stage.side.command
    stdin = stage.case.read() if template.reads_stdin(command) else b""
    line = template.filled(command, stage.case.argument)
    try:
        outcome = process.run(
            line, stage.cwd, env=env, stdin=stdin, timeout=timeout, end_strays=True
        )
    except OSError as error:
        raise Unobserved(f"{label} could not start: {error.strerror}") from None
    stdout, stderr = map(stage.without_scratch_paths, (outcome.stdout, outcome.stderr))
    if outcome.timed_out:
        raise TimedOut(stage.side, timeout)
    if outcome.overflowed:
        raise Unobserved(f"{label} printed more than 256 MiB")
    code = _echoed_exit_code(command, stdout) or outcome.exit_code
    if code in process.CANNOT_START:
        cause = f"(exit code {code}){stage.side.last_words(stderr)}"
        raise Unobserved(f"{label} could not start {cause}", stderr)
    return outcome._replace(stdout=stdout, stderr=stderr)


def _echoed_exit_code(command: str, stdout: bytes) -> int | None:
    """Return 126 or 127 if a command that ends in `; echo $?` printed that code.

    The suffix lets a linter pass its control, but must not hide that the linter is missing.
    """
    echoed = re.search(r'echo "?\$\?"?\s*$', command) and re.search(
        rb"(?m)^12[67]\n\Z", stdout[-5:]
    )
    return int(echoed[0]) if echoed else None


def _interrupt(stage: Stage, env: Mapping[str, str], timeout: float) -> bool:
    """Stop a run at its first pause after it has written a file. False if it ended sooner.

    A signal after a fixed time would hit a fast side and a slow one at different steps.
    """
    command, nowhere = stage.side.command, subprocess.DEVNULL
    line = template.filled(command, stage.case.argument)
    deadline, earlier = time.monotonic() + timeout, None
    with open(stage.case.saved, "rb") as source:
        stdin = source if template.reads_stdin(command) else nowhere
        with process.started(
            line, stage.cwd, env=env, stdin=stdin, stdout=nowhere, stderr=subprocess.PIPE
        ) as child:
            # Wait on the pipe, not the shell, which may exit before the program has cleaned up.
            running = OutputReader(child.stderr, lambda _: True)
            while child.poll() is None:
                if time.monotonic() > deadline:
                    raise TimedOut(stage.side, timeout)
                if (written := stage.has_written()) is not None and written == earlier:
                    if stage.case.scenario == "timeout":
                        system.signal_group(child.pid, signal.SIGTERM)
                        running.join(timeout)
                        if running.is_alive():
                            raise TimedOut(stage.side, timeout)
                    return True
                earlier = written
                time.sleep(_POLL_SECONDS)
            system.kill_group(child.pid)
    return False


def without_frames(stderr: bytes) -> bytes:
    """Remove the frames of stack traces, keeping each error's type and message.

    Frames quote the source, so they change with any refactoring.
    """
    return _FRAMES.sub(b"  <stack frames>\n", stderr)

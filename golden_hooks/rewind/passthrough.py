"""Run a command in the foreground, passing its output and signals through."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from typing import IO, NamedTuple

from golden_hooks.common import system
from golden_hooks.common.errors import GoldenHooksError
from golden_hooks.common.pipes import OutputReader

CAPTURE_LIMIT = 10 * 1024 * 1024
_GRACE = 1.0
"""Seconds for a command to exit after a signal, and for its children to close its output."""
_FROM_KEYBOARD = ("SIGINT", "SIGQUIT")
_INTERRUPTS = (*_FROM_KEYBOARD, "SIGTERM", "SIGHUP")
_FORWARDED = (*_INTERRUPTS, "SIGUSR1", "SIGUSR2")
_SIGNAL_CODES = {
    "SIGHUP": 129, "SIGINT": 130, "SIGQUIT": 131, "SIGKILL": 137,
    "SIGUSR1": 138, "SIGUSR2": 140, "SIGALRM": 142, "SIGTERM": 143,
}  # fmt: skip


class NotStartedError(GoldenHooksError):
    exit_code = 127
    code = "ERR_SPAWN"


class CommandOutcome(NamedTuple):
    exit_code: int
    """The exit code as a shell would report it."""
    stdout: str = ""
    stderr: str = ""
    duration_ms: int = 0
    signal: str | None = None
    timed_out: bool = False
    disturbed: bool = False
    """We forwarded an interrupt to it, or its output could not be written."""
    write_error: str | None = None
    """Why its output could not be written; None for a closed pipe."""

    @property
    def stored_code(self) -> int:
        """The exit code with Rewind's signal numbers, which fingerprints depend on."""
        return _SIGNAL_CODES.get(self.signal, 128) if self.signal else self.exit_code


def run_attached(
    command: str | Sequence[str], cwd: str, timeout_ms: int | None, *, stdout_to: int = 1
) -> CommandOutcome:
    """Run a command; a string goes to the shell. A timeout is a failure, whatever the code."""
    # A command can prompt on the terminal and be suspended with Ctrl-Z only if it stays in our
    # process group. Otherwise it gets its own group, so that its children can be killed too.
    attended = timeout_ms is None and os.isatty(0)
    began, child = time.monotonic(), None

    def send(number: int) -> None:
        if child and attended:
            child.send_signal(number)
        elif child:
            system.signal_group(child.pid, number)

    with _forwarding(send, _FROM_KEYBOARD if attended else ()) as received:
        child = _start(command, cwd, attended)
        for number in list(received):
            send(number)
        pumps = _Pump(child.stdout, stdout_to), _Pump(child.stderr, 2)
        timed_out = not _ends_within(child, timeout_ms and min(timeout_ms, 10**12) / 1000)
        if timed_out:
            send(signal.SIGTERM)
            _ends_within(child, _GRACE)
        interrupted = any(_signal_name(number) in _INTERRUPTS for number in received)
        if timed_out or (interrupted and not attended):
            system.kill_group(child.pid)
        code = child.wait()
    duration_ms = round((time.monotonic() - began) * 1000)
    stdout, stderr = (pump.finish() for pump in pumps)
    code = -signal.SIGTERM if timed_out else code
    name = _signal_name(-code) if code < 0 else None
    disturbed = interrupted or any(pump.is_cut_off for pump in pumps)
    code = 128 - code if code < 0 else code
    write_error = pumps[0].write_error or pumps[1].write_error
    return CommandOutcome(
        code, stdout, stderr, duration_ms, name, timed_out, disturbed, write_error
    )


def _start(command: str | Sequence[str], cwd: str, attended: bool) -> subprocess.Popen[bytes]:
    try:
        line = system.startable(command, cwd, os.environ)
        return subprocess.Popen(
            line,
            shell=isinstance(line, str),
            cwd=cwd,
            env=_environment_in(cwd),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            **({} if attended else system.OWN_GROUP),
        )
    except (OSError, ValueError) as error:
        name = command if isinstance(command, str) else command[0]
        cause = f"cannot start '{name}' in {cwd}: {getattr(error, 'strerror', error)}"
        raise NotStartedError(cause, "check the name, or add --shell for shell syntax") from error


def _environment_in(cwd: str) -> dict[str, str]:
    """Our environment, with `PWD` updated as `cd` would do: programs such as make rely on it."""
    inherited = os.environ.get("PWD", cwd)
    has_moved = os.path.realpath(inherited) != os.path.realpath(cwd)
    return {**os.environ, "PWD": cwd} if has_moved else dict(os.environ)


@contextlib.contextmanager
def _forwarding(send: Callable[[int], None], delivered: Sequence[str]) -> Iterator[list[int]]:
    """Forward signals, except those that the terminal has already `delivered` to the command.

    Yields the list of all the signals received.
    """
    received: list[int] = []

    def forward(number: int, _frame: object) -> None:
        received.append(number)
        if _signal_name(number) not in delivered:
            send(number)

    numbers = [getattr(signal, name) for name in _FORWARDED if hasattr(signal, name)]
    # A signal that we ignore, as under `nohup`, stays ignored for the command.
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, forward) for number in heeded}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _signal_name(number: int) -> str:
    return next((known.name for known in signal.Signals if known == number), f"SIG{number}")


def _ends_within(child: subprocess.Popen[bytes], seconds: float | None) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(seconds)
    return child.returncode is not None


class _Pump:
    """Copies a pipe to our stdout or stderr, and keeps the first `CAPTURE_LIMIT` bytes."""

    def __init__(self, pipe: IO[bytes] | None, target: int) -> None:
        self._target = target
        self._kept = bytearray()
        self._is_writing = False
        self._total = 0
        self.is_cut_off = False
        self.write_error: str | None = None
        self._reader = OutputReader(pipe, self._consume)

    def _consume(self, chunk: bytes) -> bool:
        self._kept += chunk[: CAPTURE_LIMIT - len(self._kept)]
        self._total += len(chunk)
        self._pass_on(chunk)
        # If our reader goes away, closing the pipe tells the command so, as in any pipeline.
        return not self.is_cut_off

    def _pass_on(self, chunk: bytes) -> None:
        self._is_writing = True
        while chunk and not self.is_cut_off:
            try:
                chunk = chunk[os.write(self._target, chunk) :]
            except BlockingIOError:
                time.sleep(0.01)
            except OSError as error:
                self.is_cut_off = True
                self.write_error = None if isinstance(error, BrokenPipeError) else error.strerror
        self._is_writing = False

    def finish(self) -> str:
        """Drain the pipe, and return the captured text.

        The wait is limited, because a daemon may have inherited the pipe and never close it. Time
        spent waiting for a slow reader of our own output, such as a pager, does not count.
        """
        patience, step, most_left = _GRACE, 0.02, self._total + (1 << 20)
        while self._reader.is_alive() and patience > 0:
            self._reader.join(step)
            patience -= 0 if self._is_writing and self._total <= most_left else step
        output = bytes(self._kept).decode("utf-8", "replace")
        if self._total > CAPTURE_LIMIT:
            output += f"\n[rewind: output truncated after {CAPTURE_LIMIT} bytes limit]\n"
        return output

"""Run a user's command with limits on time and output, and kill it if we are interrupted."""

from __future__ import annotations

import contextlib
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from queue import Empty, SimpleQueue
from typing import IO, NamedTuple, TypeVar, cast

from golden_hooks.common import system
from golden_hooks.common.environment import user_environment
from golden_hooks.common.pipes import Collector, collector

OUTPUT_LIMIT = 256 * 1024 * 1024
DEFAULT_TIMEOUT = 600.0
CANNOT_START = system.CANNOT_START
"""The shell's exit codes for a program that is not executable, or not found."""
_LINGER = 0.5
"""Seconds to keep reading after a command exits, for filters like `exec > >(tee log)`."""
_EXIT_POLL = 0.05
_RESULT_POLL = 0.02
"""Seconds between looks for results. To be woken for each would slow short commands by 4%."""

Item = TypeVar("Item")
Returned = TypeVar("Returned")


class Outcome(NamedTuple):
    stdout: bytes
    stderr: bytes
    exit_code: int
    """Negative when a signal ended the command: minus the signal's number."""
    timed_out: bool = False
    overflowed: bool = False
    """The command was killed because stdout or stderr grew past OUTPUT_LIMIT."""
    has_strays: bool = False
    """The command left a background process that keeps its stdout or stderr open."""


class _Failure(NamedTuple):
    error: BaseException


class _Pool:
    """The children of one `parallel` call, so that an interrupt can end them all."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pids: set[int] = set()
        self._cancelled = False

    @contextlib.contextmanager
    def holding(self, pid: int) -> Iterator[None]:
        with self._lock:
            if self._cancelled:
                raise KeyboardInterrupt
            self._pids.add(pid)
        try:
            yield
        finally:
            with self._lock:
                self._pids.discard(pid)

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
            for pid in self._pids:
                system.kill_group(pid)


_worker = threading.local()


@contextlib.contextmanager
def started(
    command: str | Sequence[str],
    cwd: str,
    *,
    env: Mapping[str, str] | None = None,
    stdin: int | IO[bytes] = subprocess.DEVNULL,
    stdout: int | IO[bytes] = subprocess.PIPE,
    stderr: int | IO[bytes] = subprocess.PIPE,
    pipesize: int = -1,
) -> Iterator[subprocess.Popen[bytes]]:
    """Start a command in a process group of its own. A string is run by the shell.

    When the block ends the group is killed, unless the caller waited for the command and no
    exception was raised.
    """
    child, finished = None, False
    env = user_environment() if env is None else env
    command = system.startable(command, cwd, env)
    try:
        # An interrupt inside Popen would leave an orphaned child.
        with system.interrupts_deferred():
            child = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=cwd,
                env=env,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                bufsize=0,
                pipesize=pipesize,
                **system.OWN_GROUP,
            )
        with getattr(_worker, "pool", _Pool()).holding(child.pid):
            yield child
        finished = child.returncode is not None
    finally:
        if child and not finished:
            system.kill_group(child.pid)
            child.wait()


def run(
    command: str | Sequence[str],
    cwd: str,
    *,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float = DEFAULT_TIMEOUT,
    end_strays: bool = False,
    await_strays: bool = False,
) -> Outcome:
    """Run a command until it exits. Raises OSError if not even the shell could be started.

    Processes that it leaves in the background, such as a build daemon, are killed only with
    `end_strays`. If one keeps the output open, we read for a moment longer, or with `await_strays`
    until the output is closed.
    """
    deadline = time.monotonic() + timeout
    source = subprocess.PIPE if stdin else subprocess.DEVNULL
    with started(command, cwd, env=env, stdin=source) as child:
        pipes = cast(list[IO[bytes]], [child.stdout, child.stderr])
        output = collector(pipes, OUTPUT_LIMIT, lambda: system.kill_group(child.pid))
        with contextlib.closing(output):
            if stdin:
                threading.Thread(target=_feed, args=(child.stdin, stdin), daemon=True).start()
            timed_out = not _exits_by(deadline, child, output)
            if not timed_out:
                output.read_until(deadline if await_strays else time.monotonic() + _LINGER)
                timed_out = await_strays and output.is_open
            has_strays = output.is_open and not timed_out
            if timed_out or end_strays:
                system.kill_group(child.pid)
                child.wait()
                output.read_until(time.monotonic() + 1)
    stdout, stderr = (buffer.getvalue() for buffer in output.buffers)
    return Outcome(stdout, stderr, child.returncode, timed_out, output.overflowed, has_strays)


def _feed(pipe: IO[bytes], data: bytes) -> None:
    # A command may finish without reading its input.
    with contextlib.suppress(OSError), pipe:
        rest = memoryview(data)
        while rest:
            rest = rest[pipe.write(rest) :]


def _exits_by(deadline: float, child: subprocess.Popen[bytes], output: Collector) -> bool:
    while output.is_open and child.poll() is None:
        if (left := deadline - time.monotonic()) <= 0:
            return False
        output.read(min(left, _EXIT_POLL))
    # The pipes close just before the process exits, so poll with very short pauses. `Popen.wait`
    # with a timeout would sleep for a whole millisecond.
    pause = 2e-5
    while child.poll() is None:
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 2, _EXIT_POLL)
    return True


def parallel(
    work: Callable[[Item], Returned], items: Sequence[Item], jobs: int | None = None
) -> Generator[Returned, None, None]:
    """Run `work` on each item in threads, and yield the results in the order of the items.

    Closing the generator early kills every command that `work` has started.
    """
    # Not ThreadPoolExecutor: it imports logging, and its futures cost a tenth of a short command.
    pool, waiting = _Pool(), deque(enumerate(items))
    ready: dict[int, Returned | _Failure] = {}
    retired: SimpleQueue[None] = SimpleQueue()

    def serve() -> None:
        _worker.pool = pool
        with contextlib.suppress(IndexError):
            while True:
                position, item = waiting.popleft()
                try:
                    ready[position] = work(item)
                except BaseException as error:
                    ready[position] = _Failure(error)
        retired.put(None)

    count = min(jobs or system.cpu_count(), len(items))
    threads: list[threading.Thread] = []
    try:
        with system.interrupts_deferred():
            for _ in range(count):
                (thread := threading.Thread(target=serve)).start()
                threads.append(thread)
        for position in range(len(items)):
            while position not in ready:
                with contextlib.suppress(Empty):
                    retired.get(timeout=_RESULT_POLL)
            result = ready.pop(position)
            if isinstance(result, _Failure):
                raise result.error
            yield result
    finally:
        waiting.clear()
        pool.cancel()
        for thread in threads:
            thread.join()

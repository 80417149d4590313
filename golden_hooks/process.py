"""Run a user's command with limits on time and output, and kill it if we are interrupted."""

from __future__ import annotations

import contextlib
import io
import subprocess
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from typing import IO, NamedTuple, TypeVar, cast

from golden_hooks import system
from golden_hooks.environment import user_environment

OUTPUT_LIMIT = 256 * 1024 * 1024
DEFAULT_TIMEOUT = 600.0
CANNOT_START = (126, 127)
"""The shell's exit codes for a program that is not executable, or not found."""

Item = TypeVar("Item")
Result = TypeVar("Result")


class Outcome(NamedTuple):
    stdout: bytes
    stderr: bytes
    exit_code: int
    """Negative when a signal ended the command: minus the signal's number."""
    timed_out: bool = False
    overflowed: bool = False
    """A stream passed OUTPUT_LIMIT, so the command was ended."""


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
    """Start a command in a process group of its own; a string goes to the shell.

    The group is killed on leaving, unless the command has been waited for and nothing was raised.
    """
    child, finished = None, False
    try:
        # An interrupt inside Popen would leave an orphaned child.
        with system.interrupts_deferred():
            child = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=cwd,
                env=user_environment() if env is None else env,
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
) -> Outcome:
    """Run a command to its end. Raises OSError if not even the shell could be started.

    What it leaves running in the background, such as a build daemon, lives on unless `end_strays`.
    """
    deadline = time.monotonic() + timeout
    source = subprocess.PIPE if stdin else subprocess.DEVNULL
    with started(command, cwd, env=env, stdin=source) as child:
        out, err = _Capture(child.pid), _Capture(child.pid)
        # Threads, because Windows cannot select on pipes.
        readers = OutputReader(child.stdout, out.add), OutputReader(child.stderr, err.add)
        if stdin:
            threading.Thread(target=_feed, args=(child.stdin, stdin), daemon=True).start()
        timed_out = not _ends_by(deadline, child, readers)
        if timed_out or end_strays:
            system.kill_group(child.pid)
            child.wait()
            _ends_by(time.monotonic() + 1, child, readers)
    overflowed = out.overflowed or err.overflowed
    return Outcome(
        out.buffer.getvalue(), err.buffer.getvalue(), child.returncode, timed_out, overflowed
    )


class OutputReader(threading.Thread):
    """Reads a child's pipe in the background and passes each chunk to `consume`.

    The pipe is closed when it ends, or when `consume` returns False.
    """

    def __init__(self, pipe: IO[bytes] | None, consume: Callable[[bytes], bool]) -> None:
        super().__init__(daemon=True)
        self._pipe = cast(IO[bytes], pipe)
        self._consume = consume
        self.start()

    def run(self) -> None:
        with self._pipe:
            while (chunk := self._pipe.read(1 << 16)) and self._consume(chunk):
                pass


class _Capture:
    """Collects one stream, and kills the command if it exceeds OUTPUT_LIMIT."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self.buffer = io.BytesIO()
        self.overflowed = False

    def add(self, chunk: bytes) -> bool:
        if self.buffer.tell() + len(chunk) > OUTPUT_LIMIT:
            self.overflowed = True
            system.kill_group(self._pid)
            return False
        self.buffer.write(chunk)
        return True


def _feed(pipe: IO[bytes], data: bytes) -> None:
    # A command may finish without reading its input.
    with contextlib.suppress(OSError), pipe:
        rest = memoryview(data)
        while rest:
            rest = rest[pipe.write(rest) :]


def _ends_by(
    deadline: float, child: subprocess.Popen[bytes], readers: Sequence[OutputReader]
) -> bool:
    def remaining() -> float:
        return min(max(deadline - time.monotonic(), 0), threading.TIMEOUT_MAX)

    for reader in readers:
        reader.join(remaining())
        if reader.is_alive():
            return False
    try:
        child.wait(remaining())
    except subprocess.TimeoutExpired:
        return False
    return True


def parallel(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int | None = None
) -> Generator[Result, None, None]:
    """Run `work` on each item in threads, yielding in order. Closing early kills every child."""
    from concurrent.futures import ThreadPoolExecutor

    pool = _Pool()
    threads = ThreadPoolExecutor(
        jobs or system.cpu_count(), initializer=setattr, initargs=(_worker, "pool", pool)
    )
    try:
        yield from threads.map(work, items)
    finally:
        pool.cancel()
        threads.shutdown(cancel_futures=True)

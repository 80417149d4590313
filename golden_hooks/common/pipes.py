"""Read a child's stdout and stderr together, so that it never blocks on a full pipe."""

from __future__ import annotations

import io
import select
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import IO, cast

from golden_hooks.common import system

_CHUNK = 1 << 16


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
            while (chunk := self._pipe.read(_CHUNK)) and self._consume(chunk):
                pass


class Collector(ABC):
    """Collects what arrives on each pipe, and calls `on_overflow` if one passes the limit."""

    def __init__(self, pipes: Sequence[IO[bytes]], limit: int, on_overflow: Callable[[], None]):
        self.buffers = [io.BytesIO() for _ in pipes]
        self.overflowed = False
        self._limit = limit
        self._on_overflow = on_overflow
        self._begin(pipes)

    @property
    @abstractmethod
    def is_open(self) -> bool:
        """Whether any pipe is still open."""

    @abstractmethod
    def read(self, seconds: float) -> None:
        """Collect the output that is available, waiting at most `seconds` for some."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _begin(self, pipes: Sequence[IO[bytes]]) -> None: ...

    def read_until(self, deadline: float) -> None:
        """Read until the pipes close or the deadline passes, and once more for late output."""
        is_late = False
        while self.is_open and not is_late:
            left = deadline - time.monotonic()
            is_late = left <= 0
            self.read(min(max(left, 0), 60))

    def _add(self, buffer: io.BytesIO, chunk: bytes) -> bool:
        if buffer.tell() + len(chunk) > self._limit:
            self.overflowed = True
            self._on_overflow()
            return False
        buffer.write(chunk)
        return True


class PollingCollector(Collector):
    """Polls the pipes, on POSIX. Starting two threads would take longer than many commands do."""

    def _begin(self, pipes: Sequence[IO[bytes]]) -> None:
        self._open = {
            pipe.fileno(): (pipe, buffer) for pipe, buffer in zip(pipes, self.buffers, strict=True)
        }
        self._poll = select.poll()
        for descriptor in self._open:
            self._poll.register(descriptor, select.POLLIN)

    @property
    def is_open(self) -> bool:
        return bool(self._open)

    def read(self, seconds: float) -> None:
        for descriptor, events in self._poll.poll(seconds * 1000):
            pipe, buffer = self._open[descriptor]
            chunk = b"" if events == select.POLLHUP else pipe.read(_CHUNK)
            if not (chunk and self._add(buffer, chunk)):
                self._poll.unregister(descriptor)
                self._open.pop(descriptor)[0].close()

    def close(self) -> None:
        for pipe, _ in self._open.values():
            pipe.close()


class ThreadedCollector(Collector):
    """Reads each pipe in a thread, on Windows, which cannot poll a pipe."""

    def _begin(self, pipes: Sequence[IO[bytes]]) -> None:
        self._is_closed = False
        self._readers = [
            OutputReader(pipe, partial(self._consume, buffer))
            for pipe, buffer in zip(pipes, self.buffers, strict=True)
        ]

    @property
    def is_open(self) -> bool:
        return any(reader.is_alive() for reader in self._readers)

    def read(self, seconds: float) -> None:
        if reader := next((thread for thread in self._readers if thread.is_alive()), None):
            reader.join(seconds)

    def close(self) -> None:
        self._is_closed = True

    def _consume(self, buffer: io.BytesIO, chunk: bytes) -> bool:
        return not self._is_closed and self._add(buffer, chunk)


collector: type[Collector] = ThreadedCollector if system.IS_WINDOWS else PollingCollector

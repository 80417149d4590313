"""Read the inline snapshots of many files in other processes, one for each core.

This only saves time. The caller itself reads any file for which a worker has no answer.
"""

from __future__ import annotations

import contextlib
import gc
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from typing import IO, TypeVar, cast

from golden_hooks.common import process
from golden_hooks.expectations.inline.table import Readers, inline_expectations
from golden_hooks.expectations.model import Expectation, UnreadableFile

_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as worker; worker.main()"

Batch = list[tuple[str, bytes, Readers]]
"""The arguments of `inline_expectations` for some files."""
Answers = list[list[Expectation] | None]
_Fields = list[tuple[object, ...]] | None
"""A file's expectations as plain tuples, which pickle several times faster than named ones."""
Tag = TypeVar("Tag")
_Worker = subprocess.Popen[bytes]


def read_batches(batches: Iterable[tuple[Tag, Batch]], count: int) -> Iterator[tuple[Tag, Answers]]:
    """Yield each batch's tag with its answers, in order. A worker that failed gives none."""
    command = (sys.executable, "-I", "-c", _START, *sys.path)
    busy: deque[tuple[Tag, _Worker]] = deque()
    with contextlib.ExitStack() as stack:
        for tag, batch in batches:
            done = []
            if len(busy) < count:
                started = process.started(
                    command, ".", stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
                )
                worker = stack.enter_context(started)
            else:
                earlier, worker = busy.popleft()
                done.append((earlier, _receive(worker)))
            # A worker has one batch at a time, so that neither side can block the other.
            _send(worker, batch)
            busy.append((tag, worker))
            yield from done
        yield from ((tag, _receive(worker)) for tag, worker in busy)


def _send(worker: _Worker, batch: Batch) -> None:
    data = memoryview(pickle.dumps(batch))
    with contextlib.suppress(OSError):
        while data:
            data = data[cast(IO[bytes], worker.stdin).write(data) :]


def _receive(worker: _Worker) -> Answers:
    try:
        stream = cast(IO[bytes], worker.stdout)
        size, data = int.from_bytes(stream.read(8)), bytearray()
        while len(data) < size and (part := stream.read(size - len(data))):
            data += part
        files: list[_Fields] = pickle.loads(data)
    except (OSError, EOFError, pickle.UnpicklingError):
        return []
    return [None if found is None else list(map(Expectation._make, found)) for found in files]


def main() -> None:
    gc.set_threshold(500_000)
    with contextlib.suppress(EOFError), open(0, "rb") as given, open(1, "wb") as out:
        while True:
            data = pickle.dumps([_answer(*file) for file in pickle.load(given)])
            out.write(len(data).to_bytes(8) + data)
            out.flush()


def _answer(path: str, data: bytes, readers: Readers) -> _Fields:
    try:
        return list(map(tuple, inline_expectations(path, data, readers)))
    except UnreadableFile:
        return None

"""Check the chain of a long journal in a second process, while this one replays it.

The worker forwards each valid line, and stops at the first invalid one.
"""

from __future__ import annotations

import io
import subprocess
import sys
from collections.abc import Iterable, Iterator
from typing import IO, cast

import orjson

from golden_hooks.common import process
from golden_hooks.ledger.audit.chain import Chain
from golden_hooks.ledger.format import parsing
from golden_hooks.ledger.format.events import Head
from golden_hooks.ledger.format.values import Event

_START = (
    f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as worker; sys.exit(worker.main())"
)
_BUFFER = 1 << 16
_PIPE = 1 << 20
"""The pipe's size. With the usual 64 KiB, each process stalls whenever the other is slow."""


class WorkerError(Exception):
    """The journal has a fault, or the worker failed. The caller audits again in one process."""


class PrecheckedChain(Chain):
    """A walk over the lines from `prechecked`, which are not checked again.

    `head` is set only at the end.
    """

    def walk(self, lines: Iterable[bytes]) -> Iterator[tuple[Event, bytes]]:
        event = None
        for line in lines:
            self.line += 1
            if line == b"\n":
                continue
            try:
                event = orjson.loads(line)
            except orjson.JSONDecodeError:
                event = parsing.parse(line)
            yield event, line
        if event:
            self.head = Head.of(event)
            self.examined = self.valid = self.head.sequence


def prechecked(journal: IO[bytes]) -> Iterator[bytes]:
    """Yield the journal's lines as the worker checks them. The stream must be at its start.

    On a fault, WorkerError is raised in place of the remaining lines.
    """
    command = (sys.executable, "-I", "-c", _START, *sys.path)
    try:
        with process.started(
            command, ".", stdin=journal, stderr=subprocess.DEVNULL, pipesize=_PIPE
        ) as child:
            with io.BufferedReader(cast(io.RawIOBase, child.stdout), _BUFFER) as passed:
                yield from (line for line in passed if line.endswith(b"\n"))
            if child.wait():
                raise WorkerError
    except OSError as error:
        raise WorkerError from error


def main() -> int:
    chain, sent = Chain(), 0
    with open(0, "rb", _BUFFER) as journal, open(1, "wb", _BUFFER) as out:
        for _, line in chain.walk(parsing.lines(journal)):
            if chain.faults:
                break
            # Forward blank lines too, so that line numbers agree.
            if blanks := chain.line - sent - 1:
                out.write(b"\n" * blanks)
            out.write(line if line.endswith(b"\n") else line + b"\n")
            sent = chain.line
    return len(chain.faults)

"""Run a check, a server or a journey, log its output, and stop every process that it started."""

from __future__ import annotations

import contextlib
import re
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from golden_hooks.common import process, system
from golden_hooks.common.pipes import OutputReader
from golden_hooks.gate.decision import one_line
from golden_hooks.secrets.redaction import COLOUR, Redactor

LOG_LIMIT = 1024 * 1024
"""Only this many bytes from the end of the output are kept."""
_GRACE = 5.0


class Log(NamedTuple):
    name: str
    """The name of the log's file in the pack."""
    title: str
    outcome: str
    failed: bool
    text: str

    @property
    def last_words(self) -> str:
        """The last line of the output, to append to a reason."""
        line = self.text.strip().rpartition("\n")[2]
        return f" ({one_line(line, 120)})" if line else ""


class Running:
    def __init__(self, child: subprocess.Popen[bytes], redactor: Redactor) -> None:
        self.child = child
        self._redactor = redactor
        self._began = time.monotonic()
        self._output = bytearray()
        self._dropped = 0
        self._reader = OutputReader(child.stdout, self._keep_tail)

    def wait(self, timeout: float) -> int | None:
        """Return the exit code, or None if the program is still running after `timeout`."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.child.wait(timeout)
        return self.child.returncode

    def stop(self) -> None:
        """Send SIGTERM so that a server can clean up, then kill what is left of the group."""
        system.signal_group(self.child.pid, signal.SIGTERM)
        deadline = time.monotonic() + _GRACE
        self._reader.join(_GRACE)
        self.wait(max(deadline - time.monotonic(), 0))
        system.kill_group(self.child.pid)
        self.child.wait()

    def log(self, name: str, title: str, outcome: str, *, failed: bool) -> Log:
        text = re.sub(COLOUR, "", self._output.decode(errors="replace")).replace("\r\n", "\n")
        if self._dropped:
            # Drop the partial first line: a credential that is cut in half would not be redacted.
            text = "[earlier output left out]\n" + text.partition("\n")[2]
        took = f"{time.monotonic() - self._began:.1f} s"
        redact = self._redactor.text
        return Log(name, redact(title), f"{outcome}, {took}", failed, redact(text))

    def _keep_tail(self, chunk: bytes) -> bool:
        self._output += chunk
        if (excess := len(self._output) - LOG_LIMIT) > 0:
            self._dropped += excess
            del self._output[:excess]
        return True


@contextlib.contextmanager
def running(
    command: str | Sequence[str], cwd: str, env: Mapping[str, str] | None = None
) -> Iterator[Running]:
    with process.started(command, cwd, env=env, stderr=subprocess.STDOUT) as child:
        program = Running(child, Redactor(command, env))
        try:
            yield program
        finally:
            program.stop()


def ending(code: int) -> str:
    return f"was ended by signal {-code}" if code < 0 else f"exited with {code}"

"""Start the app, wait for it, and make sure that what answers is what was started."""

from __future__ import annotations

import contextlib
import http.client
import socket
import ssl
import time
from collections.abc import Iterator
from urllib.parse import urlsplit

from golden_hooks.common import process
from golden_hooks.common.environment import user_environment
from golden_hooks.gate.config_table import PORT
from golden_hooks.gate.decision import Status
from golden_hooks.gate.processes import Log, Running, ending, running

_STILL_STARTING = (502, 503, 504)


class NoVisitError(Exception):
    """The app could not be visited. Both browser checks get this status and reason."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Server:
    def __init__(self, command: str, url: str, timeout: float) -> None:
        self.url = url.replace(PORT, str(_free_port())) if PORT in url else url
        self.log: Log | None = None
        self._parts = urlsplit(self.url)
        self._host = self._parts.hostname or ""
        self._port = port_of(self.url)
        self._command = command.replace(PORT, str(self._port))
        self._timeout = timeout

    @contextlib.contextmanager
    def serving(self, top: str) -> Iterator[None]:
        """Run the server. The port must be free before and after, or another program answered."""
        if self._is_listening():
            fix = f"stop it, or put {PORT} in serve and url"
            raise NoVisitError("amber", f"something else already listens at {self.url}; {fix}")
        env = user_environment() | {"PORT": str(self._port)}
        with running(self._command, top, env) as program:
            ready = self._await(program)
            if ready:
                yield
            code = program.child.poll()
        outcome = "was stopped by the gate" if code is None else ending(code)
        failed = code is not None or not ready
        self.log = program.log("server.log", self._command, outcome, failed=failed)
        self._require_clean_end(ready, code, self.log.last_words)

    def _require_clean_end(self, ready: bool, code: int | None, last_words: str) -> None:
        if code in process.CANNOT_START:
            raise NoVisitError("amber", f"the server could not be started{last_words}")
        if code is not None:
            when = "during the journey" if ready else "before the app answered"
            fix = "" if code else "; it must stay in the foreground"
            raise NoVisitError("red", f"the server {ending(code)} {when}{last_words}{fix}")
        if not ready:
            late = f"{self.url} did not answer within {self._timeout:g} s (serve_timeout)"
            raise NoVisitError("red", f"{late}{last_words}")
        if not self._falls_silent():
            doubt = "so it may be another program; serve must not detach"
            raise NoVisitError("amber", f"{self.url} answers with the server stopped, {doubt}")

    def _await(self, program: Running) -> bool:
        deadline = time.monotonic() + self._timeout
        while program.wait(0.05) is None and (left := deadline - time.monotonic()) > 0:
            if self._answers(left):
                return True
        return False

    def _answers(self, timeout: float) -> bool:
        # Any status will do: whether the page is an error is for the browser to see.
        connection = http.client.HTTPConnection(self._host, self._port, timeout)
        if self._parts.scheme == "https":
            context = ssl.create_default_context()
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            connection = http.client.HTTPSConnection(
                self._host, self._port, timeout=timeout, context=context
            )
        with contextlib.closing(connection):
            try:
                connection.request("GET", self._parts.path or "/")
                return connection.getresponse().status not in _STILL_STARTING
            except (OSError, http.client.HTTPException):
                return False

    def _falls_silent(self) -> bool:
        for _ in range(20):
            if not self._is_listening():
                return True
            time.sleep(0.05)
        return False

    def _is_listening(self) -> bool:
        try:
            socket.create_connection((self._host, self._port), 2).close()
        except OSError:
            return False
        return True


def port_of(url: str) -> int:
    parts = urlsplit(url)
    return parts.port or (443 if parts.scheme == "https" else 80)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])

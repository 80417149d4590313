"""Run the git command.

The command is used instead of libgit2, which is slow to import, and misreads or cannot open many
real repositories (reftable, SHA-256, split and sparse indexes, partial clones).
"""

from __future__ import annotations

import contextlib
import os
import subprocess
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from golden_hooks.common.errors import GitError

Answer = TypeVar("Answer")


class Git:
    """Runs git commands in one work tree, with fixed environment variables."""

    def __init__(self, top: str, git_dir: str, object_format: str, env: Mapping[str, str]) -> None:
        self.top = top
        self.git_dir = git_dir
        self.object_format = object_format
        self.env = env
        self.cleanup = contextlib.ExitStack()
        self._answers: dict[tuple[str, ...], str] = {}

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Run git at the top of the work tree, and leave checking the exit code to the caller."""
        return run_git(args, self.top, self.env, stdin)

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        """Run git and return its stdout. Raises GitError if it fails."""
        result = self.attempt(*args, stdin=stdin)
        if result.returncode:
            command = next(arg for arg in args if arg[0] != "-" and "=" not in arg)
            raise GitError(f"git {command} failed: {error_message(result.stderr)}")
        return result.stdout

    def speculate(self, parse: Callable[[bytes], Answer], *args: str) -> Callable[[], Answer]:
        """As `begin`, but also parse the output, and kill git if it still runs at cleanup.

        This suits a long query whose answer may never be needed.
        """
        child = self._start(args)
        wait = self.in_background(lambda: parse(_output_of(child, args[0])))
        self.cleanup.callback(child.kill)
        return wait

    def begin(self, *args: str) -> Callable[[], bytes]:
        """Start git in the background. Returns a function that waits for its output."""
        child = self._start(args)
        return self.in_background(lambda: _output_of(child, args[0]))

    def _start(self, args: tuple[str, ...]) -> subprocess.Popen[bytes]:
        pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
        return subprocess.Popen(
            ("git", *args), cwd=self.top, env=self.env, stdin=nothing, stdout=pipe, stderr=pipe
        )

    def in_background(self, query: Callable[[], Answer]) -> Callable[[], Answer]:
        """Call `query` in a thread. Returns a function that waits for its result."""
        outputs: list[Answer | Exception] = []

        def work() -> None:
            try:
                outputs.append(query())
            except (GitError, OSError) as error:
                outputs.append(error)

        def wait() -> Answer:
            thread.join()
            if isinstance(outputs[0], Exception):
                raise outputs[0]
            return outputs[0]

        thread = threading.Thread(target=work)
        thread.start()
        self.cleanup.callback(thread.join)
        return wait

    def text(self, *args: str) -> str:
        return os.fsdecode(self.run(*args)).removesuffix("\n")

    def recall(self, *args: str, may_fail: bool = False) -> str:
        """As `text`, but git is asked only once. With `may_fail`, a failure gives an empty answer.

        This suits a query whose answer does not change while the repository is open.
        """
        if args not in self._answers:
            try:
                self._answers[args] = self.text(*args)
            except GitError:
                if not may_fail:
                    raise
                self._answers[args] = ""
        return self._answers[args]

    def paths(self, *args: str) -> list[str]:
        """Run a command that was given `-z`, and split its output."""
        return os.fsdecode(self.run(*args)).split("\0")[:-1]


def run_git(
    args: tuple[str, ...], cwd: str, env: Mapping[str, str], stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ("git", *args), cwd=cwd, env=env, input=stdin, capture_output=True, check=False
        )
    except FileNotFoundError as error:
        raise GitError("git was not found on PATH", "install git 2.30 or newer") from error


def nul_separated(records: Iterable[str]) -> bytes:
    """The input for a git command that was given `-z --stdin`."""
    return os.fsencode("".join(f"{record}\0" for record in records))


def _output_of(child: subprocess.Popen[bytes], command: str) -> bytes:
    found, errors = child.communicate()
    if child.returncode:
        raise GitError(f"git {command} failed: {error_message(errors)}")
    return found


def error_message(stderr: bytes) -> str:
    return " ".join(os.fsdecode(stderr).removeprefix("fatal: ").split())

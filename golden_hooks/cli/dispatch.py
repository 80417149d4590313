"""The dispatcher and the error handling that `golden-hooks` and `rewind` share."""

from __future__ import annotations

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import complain, prepare_streams
from golden_hooks.common import system
from golden_hooks.common.errors import GoldenHooksError, UsageError
from golden_hooks.common.text import did_you_mean

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

Parse = Callable[[Parser, Sequence[str]], argparse.Namespace]


class Dispatcher:
    """Finds a program's subcommand, parses its arguments and runs it.

    A subcommand is a module with a docstring, `EXAMPLE`, `configure(parser)` and `run(args)`, or
    with `dispatch(words)` if it has subcommands of its own. Only the one that runs is imported.
    `aliases` maps words that users may try, such as `accept`, to the command to suggest for them.
    """

    def __init__(
        self,
        program: str,
        package: str,
        names: Collection[str],
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self.names = names
        self._program = program
        self._package = package
        self._aliases = aliases or {}

    def load(self, name: str) -> ModuleType:
        """Import a subcommand: `verify-integrity` is `verify_integrity.py`."""
        if name not in self.names:
            kind = "option" if name.startswith("-") else "command"
            otherwise = f"see {self._program} --help"
            fix = did_you_mean(name, self.names, otherwise, aliases=self._aliases)
            raise UsageError(f"unknown {kind} '{name}'", fix)
        return importlib.import_module(f"{self._package}.{name.lstrip('-').replace('-', '_')}")

    def run(self, name: str, words: Sequence[str], parse: Parse = Parser.parse_words) -> int:
        module = self.load(name)
        if hasattr(module, "dispatch"):
            return int(module.dispatch(words))
        parser = Parser(f"{self._program} {name}", module.__doc__, module.EXAMPLE)
        module.configure(parser)
        return int(module.run(parse(parser, words)))


def guarded(program: str, work: Callable[[], int]) -> int:
    """Run a program, and turn any expected exception into a one-line error and an exit code."""
    # A short-lived process makes few reference cycles, so look for them rarely, and not at exit.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    _secure_streams()
    prepare_streams()
    system.interrupt_on_termination()
    try:
        code = work()
        sys.stdout.flush()
        return code
    except GoldenHooksError as error:
        _report_error(f"{program}: error: {error}")
    except BrokenPipeError:
        _discard(sys.stdout.fileno())
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        _report_error(f"{program}: error: {where}{error.strerror or error}")
    except UnicodeError as error:
        _report_error(f"{program}: error: {error}; use a UTF-8 locale, or set PYTHONUTF8=1")
    except KeyboardInterrupt:
        _report_error(f"{program}: interrupted")
        return 130
    except Exception:
        # This is a bug in golden-hooks. Exit with 2, because Python's own 1 would mean a finding.
        sys.excepthook(*sys.exc_info())
    return 2


class _BestEffortStderr(io.FileIO):
    """stderr that ignores write errors, so they cannot stop the work or change the exit code."""

    def write(self, data: ReadableBuffer, /) -> int:
        try:
            return super().write(data)
        except OSError:
            return memoryview(data).nbytes


def _secure_streams() -> None:
    """Reopen closed standard streams on the null device, so no file reuses their descriptors."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            _discard(number)
            setattr(sys, name, os.fdopen(number, "w" if number else "r", closefd=False))
    # Leave stderr alone if a caller replaced it, or if it is a terminal: a Windows console only
    # works with Python's own stream.
    if (own := sys.__stderr__) and own is sys.stderr and not own.isatty():
        buffer = io.BufferedWriter(_BestEffortStderr(2, "w", closefd=False))
        sys.stderr = io.TextIOWrapper(buffer, own.encoding, line_buffering=True)


def _discard(number: int) -> None:
    """Point a file descriptor at the null device."""
    os.dup2(os.open(os.devnull, os.O_RDWR), number)
    os.set_inheritable(number, True)


def _report_error(text: str) -> None:
    try:
        sys.stdout.flush()
    except OSError:
        _discard(sys.stdout.fileno())
    complain(text)

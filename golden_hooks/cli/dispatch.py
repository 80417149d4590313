"""Find a program's subcommand, parse its arguments and run it.

A subcommand is a module with a docstring, `EXAMPLE`, `configure(parser)` and `run(args) -> int`,
or with `dispatch(words) -> int` if it has subcommands of its own. Only the one that runs is
imported.
"""

from __future__ import annotations

import argparse
import importlib
from collections.abc import Callable, Collection, Mapping, Sequence
from types import ModuleType

from golden_hooks.cli.arguments import Parser
from golden_hooks.errors import UsageError
from golden_hooks.text import did_you_mean

Parse = Callable[[Parser, Sequence[str]], argparse.Namespace]


class Dispatcher:
    """`aliases` maps words that are no subcommand to what the error message should suggest."""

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
            meant = self._aliases.get(name, name)
            fix = did_you_mean(meant, [*self.names, *self._aliases.values()], otherwise)
            raise UsageError(f"unknown {kind} '{name}'", fix)
        return importlib.import_module(f"{self._package}.{name.lstrip('-').replace('-', '_')}")

    def run(
        self, name: str, words: Sequence[str], parse: Parse = Parser.parse_intermixed_args
    ) -> int:
        module = self.load(name)
        if hasattr(module, "dispatch"):
            return int(module.dispatch(words))
        parser = Parser(f"{self._program} {name}", module.__doc__, module.EXAMPLE)
        module.configure(parser)
        return int(module.run(parse(parser, words)))

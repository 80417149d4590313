"""The argument parser, and the arguments that several commands share."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NoReturn

from golden_hooks.common.errors import UsageError
from golden_hooks.options import Shard, parse_shard

_LITERAL = "\0"
"""A prefix that stops argparse from taking a word for an option. No real argument holds NUL."""


class Parser(argparse.ArgumentParser):
    """An argument parser that raises one-line usage errors and ends its help with an example."""

    def __init__(self, prog: str, description: str | None, example: str) -> None:
        super().__init__(
            prog=prog,
            description=description,
            epilog="\n  ".join(["example:", *example.split("\n")]),
            # A fixed width: measuring the terminal would import shutil on every start.
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=100),
            allow_abbrev=False,
        )
        self._pair_options: set[str] = set()

    def add_pairs(self, option: str, metavar: tuple[str, str], help: str) -> None:
        """Add a repeatable option that takes the next two words, even if they start with a dash."""
        self._pair_options.add(option)
        self.add_argument(
            option,
            nargs=2,
            type=lambda word: word.removeprefix(_LITERAL),
            action="append",
            default=[],
            metavar=metavar,
            help=help,
        )

    def parse_words(self, words: Sequence[str]) -> argparse.Namespace:
        """Parse arguments, allowing options between the positional ones."""
        words = list(self._with_literal_pairs(words))
        if {"-h", "--help"}.isdisjoint(words):
            # Otherwise `parse_intermixed_args` formats the usage text on every run.
            self.usage = argparse.SUPPRESS
        return self.parse_intermixed_args(words)

    def _with_literal_pairs(self, words: Sequence[str]) -> Iterator[str]:
        remaining = iter(words)
        for word in remaining:
            yield word
            if word == "--":
                yield from remaining
            elif word in self._pair_options:
                yield from (_LITERAL + value for value in islice(remaining, 2))

    def error(self, message: str) -> NoReturn:
        takes_globs = any(action.metavar == "GLOB" for action in self._actions)
        if takes_globs and os.path.lexists(message.rpartition(" ")[2]):
            raise UsageError(message, "if the shell expanded a glob, put it in quotes")
        raise UsageError(message, f"see {self.prog} --help")


Section = Parser | argparse._ArgumentGroup
"""A parser, or a part of its options that has its own heading."""


def positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def add_jobs(parser: Section) -> None:
    parser.add_argument(
        "--jobs",
        type=positive_integer,
        metavar="N",
        help="how many commands run at once (default: one for each CPU)",
    )


def add_shard(parser: Section) -> None:
    parser.add_argument(
        "--shard",
        type=parse_shard,
        default=Shard(),
        metavar="I/N",
        help="do only the Ith of N slices of the work",
    )


def add_guard(parser: Parser) -> None:
    parser.add_argument(
        "--guard",
        action="append",
        default=[],
        metavar="GLOB",
        help="guard these files as well as the configured ones; repeatable",
    )


def add_allow_outside(parser: Section) -> None:
    parser.add_argument(
        "--allow-outside",
        action="store_true",
        help="let baselines read source files outside the repository",
    )


def add_revisions(parser: Parser) -> None:
    """Add the flags that choose a change."""
    parser.add_argument("--staged", action="store_true", help="compare the index with HEAD")
    parser.add_argument("--base", metavar="REF", help="compare a commit with its merge base")
    parser.add_argument(
        "--from",
        dest="replaced",
        metavar="COMMIT",
        help="compare a commit with this very one, as a push over it is judged",
    )
    parser.add_argument("--head", metavar="REF", help="the commit to judge (default: HEAD)")


def revisions(args: argparse.Namespace) -> dict[str, Any]:
    """The values of those flags, as keyword arguments of `select_change`."""
    return {name: getattr(args, name) for name in ("staged", "base", "head", "replaced")}


def add_names(parser: Parser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME_OR_PATH", help="a file, a folder or a pinned command"
    )


def add_text_or_json(parser: Parser) -> None:
    parser.add_argument(
        "--format", choices=("text", "json"), default="text", help="how to print (default: text)"
    )


def add_dry_run(parser: Parser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="say what would be done; do nothing")

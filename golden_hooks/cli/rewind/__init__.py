"""Record a failure, prove the fix, recall it when the failure returns.

Each public module of this package is a command, as `Dispatcher` describes. If it sets
`TAKES_WORDS = True`, everything from its first positional argument on is the user's command line,
and arrives unparsed as `args.words`.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence

from golden_hooks.cli.arguments import Parser
from golden_hooks.cli.console import complain
from golden_hooks.cli.dispatch import Dispatcher, guarded
from golden_hooks.cli.rewind import _options
from golden_hooks.cli.rewind._console import print_json
from golden_hooks.common.errors import GoldenHooksError, UsageError

_EXAMPLE = """\
rewind run python -m pytest
rewind verify-integrity --json"""
_EXIT_CODES = "exit codes: 0 fine, 1 an untrusted ledger or an error, 2 wrong usage"
_DISPATCHER = Dispatcher(
    "rewind",
    __name__,
    sorted(
        file.removesuffix(".py").replace("_", "-")
        for file in os.listdir(__path__[0])
        if file.endswith(".py") and file[0].isalpha()
    ),
)


def main(argv: Sequence[str] | None = None) -> int:
    return guarded("rewind", lambda: dispatch(sys.argv[1:] if argv is None else argv))


def dispatch(argv: Sequence[str]) -> int:
    """Run a command. An error may carry its own `exit_code`, and a `code` for `--json`."""
    leading, rest = _options.split_at_first_word(argv)
    own_words = [*leading, *rest[1:]]
    try:
        if not rest or rest[0] == "help":
            return _run_without_command(leading, rest)
        words = None
        if getattr(_DISPATCHER.load(rest[0]), "TAKES_WORDS", False):
            options, words = _options.split_at_first_word(rest[1:])
            own_words = [*leading, *options]
        return _DISPATCHER.run(rest[0], own_words, lambda parser, own: _parse(parser, own, words))
    except BrokenPipeError:
        raise
    except (GoldenHooksError, OSError) as error:
        return _fail(error, as_json="--json" in own_words)


def _parse(parser: Parser, own_words: Sequence[str], words: list[str] | None) -> argparse.Namespace:
    _options.add_global_options(parser)
    if words is not None:
        parser.usage = "%(prog)s [OPTIONS] [--] COMMAND..."
    # Intermixed parsing loses the meaning of `--` in some versions of Python.
    parse = parser.parse_args if "--" in own_words else parser.parse_intermixed_args
    args = parse(own_words)
    args.root = _options.project_root(args.root)
    if words is not None:
        args.words = words
    return args


def _run_without_command(leading: list[str], rest: list[str]) -> int:
    if rest[1:]:
        return dispatch([rest[1], "--help"])
    rows = "\n".join(f"  {name:17} {_summary(name)}" for name in _DISPATCHER.names)
    about = f"{(__doc__ or '').splitlines()[0]}\n\ncommands:\n{rows}\n\n{_EXIT_CODES}"
    parser = Parser("rewind", about, _EXAMPLE)
    parser.usage = "%(prog)s [OPTIONS] COMMAND [ARGUMENTS]"
    _options.add_global_options(parser)
    parser.parse_args([*leading, *(["--help"] if rest else [])])
    raise UsageError("no command given", "see rewind --help")


def _summary(name: str) -> str:
    return (_DISPATCHER.load(name).__doc__ or "").partition("\n")[0]


def _fail(error: GoldenHooksError | OSError, *, as_json: bool) -> int:
    message, is_usage = str(error), isinstance(error, UsageError)
    if isinstance(error, OSError):
        message = f"{error.filename}: " * bool(error.filename) + (error.strerror or message)
    exit_code: int = getattr(error, "exit_code", 2 if is_usage else 1)
    if as_json:
        code = getattr(error, "code", "ERR_USAGE" if is_usage else "ERR_FAILED")
        fields = {"name": type(error).__name__, "code": code, "message": message}
        print_json({"status": "error", "error": fields | {"exitCode": exit_code}})
    else:
        complain(f"rewind: error: {message}")
    return exit_code

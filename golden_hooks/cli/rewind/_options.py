"""The options that every `rewind` command takes, before or after its name."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence

from golden_hooks import __version__
from golden_hooks.cli.arguments import Parser, positive_integer
from golden_hooks.common import layout
from golden_hooks.common.errors import UsageError
from golden_hooks.common.text import shell_word
from golden_hooks.ledger.disk.folder import find_root
from golden_hooks.ledger.format.names import CHECKPOINT, JOURNAL

_WITH_VALUE = ("--root", "--limit", "-n", "--timeout", "-t")


def add_global_options(parser: Parser) -> None:
    add = parser.add_argument_group("options of every command").add_argument
    add("--json", action="store_true", help="print one JSON object, errors included")
    add("--no-color", dest="color", action="store_false", help="plain text; also set by NO_COLOR")
    add("--root", metavar="FOLDER", help=f"the project, or its {layout.LEDGER}; or REWIND_ROOT")
    add("-n", "--limit", type=positive_integer, metavar="N", help="list at most N entries")
    add("-t", "--timeout", type=positive_integer, metavar="MS", help="time limit for a command")
    add("--shell", action="store_true", help="hand a command to the shell")
    add("-v", "--version", action="version", version=f"rewind (golden-hooks) {__version__}")


def split_at_first_word(argv: Sequence[str]) -> tuple[list[str], list[str]]:
    """Split `argv` into the leading options and the rest, dropping a `--` between them."""
    at = 0
    while at < len(argv) and argv[at].startswith("-"):
        if argv[at] == "--":
            return list(argv[:at]), list(argv[at + 1 :])
        at += 2 if argv[at] in _WITH_VALUE else 1
    return list(argv[:at]), list(argv[at:])


def project_root(option: str | None) -> str:
    """The project that `--root` or `REWIND_ROOT` names, or else the nearest one upwards."""
    named = option or os.environ.get("REWIND_ROOT")
    if not named:
        return find_root(os.getcwd())
    source = "--root" if option else "REWIND_ROOT"
    if not os.path.isdir(named):
        raise UsageError(f"{source} names {named}, which is not a folder", "correct the path")
    root = os.path.abspath(named)
    if os.path.basename(root) == layout.LEDGER:
        return os.path.dirname(root)
    if _is_a_ledger(root):
        # Taken for a project, this folder would have no ledger inside, and so pass every audit.
        cause = f"{source} names {named}, which is a ledger itself"
        raise UsageError(cause, f"name a folder that holds it as {layout.LEDGER}")
    return root


def rewind_for(root: str) -> str:
    """The start of a suggested command, with `--root` if it would otherwise use another ledger."""
    with contextlib.suppress(UsageError, OSError):
        if os.path.samefile(project_root(None), root):
            return "rewind"
    return f"rewind --root {shell_word(root)}"


def _is_a_ledger(folder: str) -> bool:
    held = {
        name
        for name in (layout.LEDGER, JOURNAL, CHECKPOINT)
        if os.path.exists(os.path.join(folder, name))
    }
    return held == {JOURNAL, CHECKPOINT}

"""The shell hooks, and what they record: a command line and its exit code."""

from __future__ import annotations

import os
import re
import shlex
import sys
from importlib import resources

from golden_hooks.common import layout
from golden_hooks.ledger.disk.folder import LedgerFolder
from golden_hooks.rewind.commands import words_of
from golden_hooks.rewind.incidents import Incident
from golden_hooks.rewind.memory import Memory
from golden_hooks.rewind.output import program_name
from golden_hooks.rewind.passthrough import CommandOutcome
from golden_hooks.rewind.recording import observed_failure, record_failure

SHELLS = ("bash", "zsh", "powershell")
COMMAND_LIMIT = 64 * 1024
# With -P, a folder named like our package in the user's project is not imported.
_RECORD = ("-P", "-m", "golden_hooks", "rewind", "hook", "record", "--passive")
# Ctrl-C, a closed pipe, and Ctrl-Z on macOS and on Linux.
_NO_FAILURES = (130, 141, 146, 148)


def script(shell: str) -> str:
    """The hook for a shell. It calls this Python by its path, so it works in any virtualenv."""
    if shell == "powershell":
        program = "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", sys.executable) + "'"
    else:
        program = shlex.quote(sys.executable)
    template = resources.files(__name__).joinpath(f"hook.{shell}").read_text("utf-8")
    values = {"@PROGRAM@": program, "@RECORD@": " ".join((program, *_RECORD))}
    return re.sub("|".join(values), lambda match: values[match[0]], template)


def record(root: str, line: str, outcome: CommandOutcome, *, passive: bool) -> Incident | None:
    """Record a failed command. `passive` skips interrupts, and folders outside a project."""
    words = words_of(line[:COMMAND_LIMIT].strip())
    if not (outcome.exit_code and words and words[0]) or _is_rewind(words):
        return None
    if passive and (outcome.exit_code in _NO_FAILURES or not _open_private_ledger(root)):
        return None
    with Memory(root) as memory:
        return record_failure(memory, observed_failure(words, outcome, root, os.getcwd())).incident


def _is_rewind(words: list[str]) -> bool:
    """Whether the command is `rewind` itself, which records its own failures."""
    names = [program_name(word) for word in words[:2]]
    return names[0] == "rewind" or names == ["golden-hooks", "rewind"]


def _open_private_ledger(root: str) -> bool:
    """Create the ledger if needed; return False outside a project.

    A new ledger is git-ignored, to keep shell history private.
    """
    if os.path.isdir(os.path.join(root, layout.LEDGER)):
        return True
    if not (os.path.exists(os.path.join(root, ".git")) or os.environ.get("REWIND_ROOT")):
        return False
    LedgerFolder(root).write(".gitignore", b"*\n")
    return True

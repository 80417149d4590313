"""What a baseline's command is given: its stdin, and the arguments of a family's member."""

from __future__ import annotations

import os
import shlex

from golden_hooks.baselines.faults import BaselineFault, too_large
from golden_hooks.baselines.format.family import command_for
from golden_hooks.baselines.format.meta import ARGUMENTS, Meta
from golden_hooks.common import system
from golden_hooks.common.errors import UsageError
from golden_hooks.common.process import OUTPUT_LIMIT
from golden_hooks.common.text import file_text


def stdin_of(meta: Meta, home: str) -> bytes:
    if (path := meta.stdin_path) is None:
        return (meta.stdin_text or "").encode("utf-8", "surrogateescape")
    if (data := _read(home, path)) is None:
        cause = f"{path}, which is the command's stdin, does not exist"
        raise BaselineFault("source-missing", cause, "restore or stage it, or amend --stdin")
    return data


def command_of(meta: Meta, home: str) -> str:
    """The command, with the words of the member's own file, if it has one, in place of `{args}`."""
    if (path := meta.arguments_path) is None or meta.family is None:
        return meta.command or ""
    try:
        words = shlex.split(file_text(_read(home, path) or b""), comments=True)
        if any("\0" in word for word in words):
            raise ValueError("it holds a NUL byte")
        quoted = " ".join(map(system.quote_argument, words))
        return command_for(
            meta.family._replace(command=meta.family.command.replace(ARGUMENTS, quoted))
        )
    except (ValueError, UsageError) as error:
        cause = f"the arguments in {path} cannot be read: {error}"
        raise BaselineFault("command-not-started", cause, "write them as for a shell") from error


def _read(home: str, path: str) -> bytes | None:
    file = os.path.join(home, path)
    if not os.path.isfile(file):
        return None
    if os.path.getsize(file) > OUTPUT_LIMIT:
        raise too_large(path)
    with open(file, "rb") as stream:
        return stream.read()

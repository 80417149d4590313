"""Read the command in a comment."""

from __future__ import annotations

import re
from typing import NamedTuple

from golden_hooks.common.environment import is_placeholder
from golden_hooks.common.errors import UsageError
from golden_hooks.common.ids import is_id
from golden_hooks.common.text import is_blank

USAGE = "write `/golden approve ID... REASON`, with ids from the report"
_WORD = re.compile(r"[\s,]*(?:and\s+)?`?\[?([0-9a-f]+)\]?`?(?:[,:]|(?=\s)|$)", re.IGNORECASE)
_END_OF_REASON = re.compile(r"(?m)^[ \t]*(?:>|$)")
"""A blank or quoted line. A reply by email goes on with a signature and the earlier message."""


class Command(NamedTuple):
    ids: tuple[str, ...]
    reason: str


def is_command(comment: str) -> bool:
    """Only the very start of a comment counts, so a quoted command is none."""
    return re.match(r"/golden(?!\S)", comment, re.IGNORECASE) is not None


def parse_command(comment: str) -> Command:
    """Raises UsageError for a command that is incomplete or mistyped."""
    text = re.sub("\r\n?", "\n", comment)
    if not (verb := re.match(r"/golden\s+approve(?!\S)", text, re.IGNORECASE)):
        raise UsageError("the only command is approve", USAGE)
    ids: list[str] = []
    position = verb.end()
    while (word := _WORD.match(text, position)) and is_id(word[1].lower()):
        ids.append(word[1].lower())
        position = word.end()
    # Taken for the start of the reason, a damaged id would leave its change out unnoticed.
    if word and len(word[1]) > 7 and not (word[1].isalpha() or word[1].isdigit()):
        raise UsageError(f"`{word[1][:64]}` is not an id", "check that it was copied whole")
    if not ids:
        raise UsageError("the command names no id", USAGE)
    # An id that opens a line of prose may be one that the writer objects to.
    if "\n" in text[verb.end() : position].strip() and text[position:].partition("\n")[0].strip():
        raise UsageError(
            f"`{ids[-1]}` may be an id to approve, or a part of the reason",
            "put all the ids on the first line",
        )
    reason = _END_OF_REASON.split(text[position:].lstrip(), maxsplit=1)[0].strip()
    if any(map(is_command, reason.split("\n"))):
        raise UsageError("a comment takes one command", "post a comment for each reason")
    if reason.startswith("--"):
        raise UsageError("the command takes no options", USAGE)
    if is_blank(reason) or is_placeholder(reason) or reason == "REASON":
        raise UsageError("a reason must follow the ids", "say in your own words why this changed")
    return Command(tuple(dict.fromkeys(ids)), reason)

"""Recognise a command that posts `/golden approve` as a comment, which is an approval too."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from itertools import pairwise

from golden_hooks.common.text import file_text
from golden_hooks.hosts.agents.calls import ProgramCall, within

_CLIENTS = ("gh", "tea", "curl", "wget")
_POSTING_WITH_GH = ("api", "comment", "review", "close", "reopen")
_COMMAND = r"""[ \t]*\\?/golden(?:[ \t+]|%20)+approve\b((?:(?!\\n|"\s*[,}]).)*)"""
# At the start of a line of the body, be that an argument, an option's value, a field or JSON.
_IN_BODY = rf"""(?im)(?:^|\\n|^--(?:body|comment)=|^-[bc]|body"?\s*[=:]\s*"?){_COMMAND}"""
_IN_SCRIPT = rf"""(?im)(?:^|['"]|\becho\s){_COMMAND}"""
_FILE_OPTIONS = ("-F", "--body-file", "--input", "--post-file")
_COMMENT_LIMIT = 300_000
"""In bytes. A forge takes no longer comment."""


def approving_comment(call: ProgramCall, script: str) -> str | None:
    """What follows `/golden approve`, if the call posts that. `script` is the whole command."""
    if call.program not in _CLIENTS:
        return None
    if call.program == "gh" and set(call.arguments).isdisjoint(_POSTING_WITH_GH):
        return None
    files = list(_body_files(call))
    bodies = [*call.arguments, call.stdin, *(_read(within(call.folder, name)) for name in files)]
    searches = [(_IN_BODY, body) for body in bodies]
    if files or any("$(" in word for word in call.arguments):
        searches.append((_IN_SCRIPT, script))  # Another part of it may make the body.
    found = next(filter(None, (re.search(*search) for search in searches)), None)
    return found[1].strip() if found else None


def _body_files(call: ProgramCall) -> Iterator[str]:
    """The files that the call may take its body from; `-` is its input."""
    for previous, word in pairwise(["", *call.arguments]):
        option, _, value = word.partition("=")
        if named := re.fullmatch(r"(?:-d|body=?|--[\w-]+=)?@(.+)|\$\((?:cat |<) ?(\S+)\)", word):
            yield (named[1] or named[2]).strip("'\"")
        elif previous in _FILE_OPTIONS and not value:
            yield word
        elif option in _FILE_OPTIONS and value:
            yield value


def _read(path: str) -> str:
    with contextlib.suppress(OSError, ValueError):
        if os.path.isfile(path):  # Opening a pipe could wait for ever.
            with open(path, "rb") as stream:
                return file_text(stream.read(_COMMENT_LIMIT), "replace")
    return ""

"""The message of a commit that is being made."""

import re

from golden_hooks.common.text import file_text

FILE = "COMMIT_EDITMSG"
"""In git's folder. It stays there when a hook refuses the commit."""
_SCISSORS = r"(?m)^\S+ -{24} >8 -{24}$"
"""Git drops all below this line, such as the diff that `git commit --verbose` appends."""


def read_message(path: str) -> str:
    with open(path, "rb") as stream:
        text = file_text(stream.read(), "surrogateescape")
    return re.split(_SCISSORS, text.replace("\r\n", "\n").replace("\r", "\n"), maxsplit=1)[0]

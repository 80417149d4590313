"""Split a stored command line into words, and decide whether it needs a shell."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence

from golden_hooks.common.errors import UsageError
from golden_hooks.secrets.redaction import Redactor

WORKSPACE = "<WORKSPACE_ROOT>"
"""The placeholder for the project's folder in a bundle."""
_QUOTED = r"""\\.|'[^']*+'|"(?:\\.|[^"\\]|(?!))*+\""""
_OPERATORS = (";", "&&", "||", "|", "&")
_SUBSTITUTION = r"(?<!\\)(?:\$[\w{(]\w*[})]?|`)"


def runnable(line: str, *, shell: bool = False) -> str | list[str]:
    """Return the line unchanged if it goes to a shell, and otherwise its list of words."""
    try:
        words = _split(line)
    except ValueError as error:
        if shell:
            return line
        raise UsageError(f"the command cannot be read: {error}", "check its quotes") from error
    if not words:
        raise UsageError("the command is empty", "give one that exits with 0 if the fix works")
    return line if shell or has_operator(line) else words


def has_operator(line: str) -> bool:
    """Whether the line has a separator, a pipe or a redirection outside quotes."""
    return bool(re.search(r"[;|&<>\n]", re.sub(_QUOTED, "", line)))


def unexpanded_argument(line: str) -> str | None:
    """Find an argument such as `"$NAME"`, `*.lock` or `~/a` in a line that no shell will run.

    An argument that has a space and other text before the `$` is skipped. It is probably a script,
    as in `sh -c "echo $NAME"`, whose own interpreter expands the variable.
    """
    if isinstance(runnable(line), str):
        return None
    for word in re.findall(rf"(?:{_QUOTED}|\S)+", line):
        if re.search(r"^~|\*", re.sub(_QUOTED, "''", word)):
            return str(word)
        active = _outside_single_quotes(word)
        found = re.search(_SUBSTITUTION, active)
        if found and (not re.search(r"\s", word) or not active[: found.start()].strip('"')):
            return str(word)
    return None


def unexpanded(line: str) -> str | None:
    """Find the first shell syntax, such as `$NAME` or `*`, in a line that runs without a shell."""
    if isinstance(runnable(line), str):
        return None
    bare = re.sub(_QUOTED, "''", line)
    found = re.search(_SUBSTITUTION, _outside_single_quotes(line)) or re.search(
        r"^\w+=|^!(?= )|(?<!\S)~|\*", bare
    )
    return found[0] if found else None


def shell_line(words: Sequence[str]) -> str:
    """Join words into a shell line, as Rewind does.

    Most words are left unquoted, so that the shell expands them. Plain text with spaces and the
    script after `-c` are quoted, so that each stays one argument.
    """

    def is_argument(before: str, word: str) -> bool:
        is_text = " " in word and before not in _OPERATORS and re.fullmatch(r"[\w ,.:/-]+", word)
        return bool(is_text or (re.fullmatch("-[a-z]?c", before) and re.search(r"\s", word)))

    pairs = zip([";", *words], words, strict=False)
    return " ".join(shlex.quote(pair[1]) if is_argument(*pair) else pair[1] for pair in pairs)


def words_of(line: str) -> list[str]:
    """Split a line as a shell would, or at white space if its quotes are unbalanced."""
    try:
        return _split(line)
    except ValueError:
        return line.split()


def redact_command(line: str) -> str:
    return Redactor(line).command(line)


def _outside_single_quotes(text: str) -> str:
    return re.sub(_QUOTED, lambda match: match[0] * match[0].startswith('"'), text)


def _split(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.sep == "\\":
        lexer.escape = ""
    return list(lexer)

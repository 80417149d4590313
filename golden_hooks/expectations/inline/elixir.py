"""mneme's `auto_assert PATTERN <- expression`, and its assertions on errors and messages."""

from __future__ import annotations

import re
from collections.abc import Iterator

from golden_hooks.expectations.inline.cases import Case
from golden_hooks.expectations.inline.lexing import STRING, Code, Lexicon

_SIGIL = b"|".join(
    rb"\%c(?:[^\\\%c]++|\\.)*+(?:\%c|\Z)" % (opening, closing, closing)
    for opening, closing in zip(b"([{</|\"'", b")]}>/|\"'", strict=True)
)
_HEREDOC = rb"(?P<quotes>\"{3}|'{3}).*?(?:\n[ \t]*+(?P=quotes)|\Z)"
_ELIXIR = Lexicon(
    strings=rb"(?:~[a-zA-Z]++)?%s|~[a-zA-Z]++(?:%s)|(?<![\w?!])\?\\?[^\s]" % (_HEREDOC, _SIGIL)
    + rb"""|"(?:[^"\\#]++|\\.|#\{[^{}]*+\}|#|(?!))*+(?:"|\Z)|'(?:[^'\\]++|\\.)*+(?:'|\Z)""",
    comments=rb"#[^\n]*+",
    tests=rb"\b(?:test|property)[ (]++(%s)|\bdefp?\s++(\w++)" % STRING,
    interpolation=b"#{",
)
_CALL = re.compile(rb"(?<![\w:@])(?<!defmacro )auto_assert(_raise|_received?)?(?:(\()|[ \t]++)")
# A statement goes on after an operator or a comma, and before an operator.
_LINE_END = (
    rb"(?:[,=|+*/&-]|<>|\|>|\b(?:when|and|or|in))\s*+"
    rb"|(?P<end>\n(?!\s*+(?:<-|<>|\|>|(?:when|and|or)\b))|[)\]}]|\bend\b)"
)


def mneme(data: bytes) -> Iterator[Case]:
    code, done = Code(data, _ELIXIR), 0
    for call in _CALL.finditer(code.mask):
        if call.start() < done:
            continue
        start = call.end()
        end = code.after_brackets(start - 1) - 1 if call[2] else _statement_end(code, start)
        cut = _pattern_end(code, call[1], start, end)
        done = cut or end
        if cut and (span := code.trimmed(start, cut))[0] < span[1]:
            test = code.test_at(start)[0]
            yield Case(test, code.flattened(*span), span, code.subject(cut, end) or "message")


def _pattern_end(code: Code, kind: bytes | None, start: int, end: int) -> int | None:
    """Where the part of the arguments ends that mneme writes. None if it has not yet."""
    if kind is None:
        return next((arrow.start() for arrow in code.top_level(b"<-", start, end)), None)
    if kind != b"_raise":  # A timeout may follow.
        return next((comma.start() for comma in code.top_level(b",", start, end)), end)
    function = next((word.start() for word in code.top_level(rb"\bfn\b", start, end)), end)
    return max((comma.start() for comma in code.top_level(b",", start, function)), default=None)


def _statement_end(code: Code, start: int) -> int:
    marks = code.top_level(_LINE_END, start, len(code.mask))
    return next((mark.start() for mark in marks if mark["end"]), len(code.mask))

"""ppx_expect's `[%expect {| ... |}]` and its relatives."""

from __future__ import annotations

import re
from collections.abc import Iterator

from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.cases import Case
from golden_hooks.expectations.inline.lexing import STRING, Code, Lexicon

_OCAML = Lexicon(
    strings=rb'"(?:[^"\\]++|\\.)*+(?:"|\Z)'
    rb"|\{(?:%%?[\w.]++\s*+)?(?P<tag>[a-z_]*+)\|.*?(?:\|(?P=tag)\}|\Z)"
    rb"|'(?:[^'\\\n]|\\[\\'\"])'",
    comments=rb"(?!)",
    tests=rb"\blet%%expect_test\s++(%s|_)" % STRING,
    nesting=(b"(*", b"*)"),
    has_strings_in_comments=True,
)
_KIND = rb"(expect(?:_exact|ation)?(?:\.\w++)?)\b"
_NODE = re.compile(rb"\[(?:%%|@@)%s|%s" % (_KIND, STRING))
_SHORT_NODE = re.compile(rb"\{%%%s" % _KIND)
_ESCAPES = rb"(?P<nothing>\n[ \t]*)|(?P<byte>x[0-9a-fA-F]{2})|."
_TRAILING_FAILURE = b"expect.uncaught_exn"


def ppx_expect(data: bytes) -> Iterator[Case]:
    code, done = Code(data, _OCAML), 0
    for found in _NODE.finditer(code.mask):
        start = found.start()
        if found[1]:
            kind, end = found[1], code.after_brackets(start)
            payload = data[slice(*code.trimmed(found.end(), end - 1))]
        elif short := _SHORT_NODE.match(data, start):
            kind, end, payload = short[1], found.end(), data[start : found.end()]
        else:
            continue
        if kind == b"expect.output":  # It returns the output, and expects nothing.
            continue
        test, opening = code.test_at(start)
        value = _text(payload) if kind == b"expect_exact" else _relaxed(_text(payload))
        padding = re.match(rb"[^|\"]*+[|\"][ \t]*+\n", data[start:end])
        yield Case(
            test,
            values.noted(value, [] if kind == b"expect" else [kind]),
            (start, end),
            code.subject(max(opening, done), start),
            start + (padding.end() if padding else 0),
            extent=(start, end) if kind == _TRAILING_FAILURE else None,
            # `dune promote` adds it to a test that now raises, which then passes.
            overrides=kind == _TRAILING_FAILURE,
        )
        done = end


def _text(literal: bytes) -> bytes:
    if literal.startswith(b"{"):
        return literal[literal.find(b"|") + 1 : literal.rfind(b"|")]
    if literal.startswith(b'"'):
        return values.unescaped(literal[1:-1], _ESCAPES, values.C_ESCAPES)
    return literal


def _relaxed(text: bytes) -> bytes:
    """Without the indentation, blank ends and trailing spaces that ppx_expect ignores."""
    lines = [line.rstrip() for line in text.split(b"\n")]
    return values.dedented(lines).strip(b"\n")

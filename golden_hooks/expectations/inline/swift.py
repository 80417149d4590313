"""The inline snapshots of swift-snapshot-testing, and the macro tests that are built on them.

An expected output is a closure of an `assert...` call that holds nothing but a string.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from golden_hooks.common.text import decode
from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.cases import Case
from golden_hooks.expectations.inline.lexing import STRING, Code, Lexicon
from golden_hooks.expectations.model import ByteRange

_SWIFT = Lexicon(
    strings=rb'(?<!#)(?P<hashes>#++)(?P<quotes>"""(?=[ \t]*\n)|").*?(?:(?P=quotes)(?P=hashes)|\Z)'
    rb'|"""(?:[^"\\]++|\\.|"(?!"")|(?!))*+(?:"""|\Z)|"(?:[^"\\\n]++|\\.)*+"?',
    comments=rb"//[^\n]*+",
    tests=rb"\bfunc\s++(`[^`\n]*+`|\w++)",
    nesting=(b"/*", b"*/"),
    interpolation=b"\\(",
)
_CALL = re.compile(rb"(?<!func )\b_?assert[A-Z]\w*+\s*+(?=[({])")
_CLOSURE = re.compile(rb"\s*+(?:(\w++):\s*+)?(?=\{)")
_INPUTS = (b"of", b"message")


class _Closure(NamedTuple):
    label: bytes
    whole: ByteRange
    """From the end of what precedes it."""
    body: ByteRange


def snapshots(data: bytes) -> Iterator[Case]:
    code = Code(data, _SWIFT)
    for call in _CALL.finditer(code.mask):
        has_arguments = code.mask.startswith(b"(", call.end())
        end = code.after_brackets(call.end()) if has_arguments else call.end()
        outputs = list(_arguments(code, call.end() + 1, end - 1)) if has_arguments else []
        trailing = list(_trailing(code, end))
        is_macro = b"Macro" in call[0]
        has_source = re.search(rb"\bof:", code.mask[call.end() : end])
        if trailing and (not has_arguments or (is_macro and not has_source)):
            end = trailing.pop(0).whole[1]
        test = code.test_at(call.start())[0]
        subject = code.subject(call.end(), outputs[0].whole[0] if outputs else end)
        if is_macro and trailing and trailing[0].label != b"diagnostics":
            # Recording adds this closure to a macro that starts to complain.
            yield Case(f"{test} diagnostics", b"", (end, end), subject, outcome="usual")
        for label, whole, body in (*outputs, *trailing):
            literal = data[slice(*body)]
            if not code.is_string(body):
                continue
            first = body[0] + literal.find(b"\n") + 1
            case = Case(test, _text(literal), body, f"{subject} {decode(label)}", first)
            if is_macro and label == b"diagnostics":
                name = f"{test} diagnostics"
                case = case._replace(test=name, span=whole, subject=subject, outcome="unusual")
            yield case


def _arguments(code: Code, start: int, end: int) -> Iterator[_Closure]:
    """Closures in the parentheses, and the first version's `with: "..."`."""
    wanted = rb"\b(\w++):\s*+(?=\{)|\b(with):\s*+(%s)" % STRING
    for found in code.top_level(wanted, start, end):
        if found[3]:
            yield _Closure(found[3], found.span(), found.span(4))
        elif found[2] not in _INPUTS:
            yield _closure(code, found[2], found.start(), found.end())


def _trailing(code: Code, position: int) -> Iterator[_Closure]:
    while found := _CLOSURE.match(code.mask, position):
        closure = _closure(code, found[1] or b"", position, found.end())
        position = closure.whole[1]
        yield closure


def _closure(code: Code, label: bytes, start: int, brace: int) -> _Closure:
    end = code.after_brackets(brace)
    return _Closure(label, (start, end), code.trimmed(brace + 1, end - 1))


def _text(literal: bytes) -> bytes:
    """A literal's text without its quotes and indentation. Escapes stay as they are written."""
    quoted = literal.strip(b"#")
    hashes = literal[: literal.find(b'"')]
    _, *lines = quoted.split(b"\n")
    if lines:
        margin = lines.pop().removesuffix(b'"""')
        text = b"\n".join(line.removeprefix(margin) for line in lines)
    else:
        text = quoted[1:-1]
    # In a raw string, the same backslash means something else.
    return values.noted(text, [b"raw " + hashes] if hashes and b"\\" in text else [])

"""Selfie's `.toBe(...)` on the JVM and `.to_be(...)` in Python, and the entries of `.ss` files."""

from __future__ import annotations

import re
from collections.abc import Iterator

from golden_hooks.expectations import selfie
from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.cases import Case
from golden_hooks.expectations.inline.lexing import STRING, Code, Lexicon

_ONE_LINE = rb""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'"""
_ESCAPING_BLOCK = rb"(?P<quotes>\"{3}|'{3})(?:[^\\]|\\.)*?(?:(?P=quotes)|\Z)"
_JAVA = Lexicon(
    strings=b"%s|%s" % (_ESCAPING_BLOCK, _ONE_LINE),
    comments=rb"//[^\n]*+|/\*.*?(?:\*/|\Z)",
    tests=rb"\bvoid\s++(\w++)",
)
_KOTLIN = _JAVA._replace(
    strings=rb'""".*?(?:"{3,}+|\Z)|`[^`\n]*+`|' + _ONE_LINE,
    tests=rb"\b(?:fun|void|def)\s++(\w++|%s)|\b(?:test|it|should)\((%s)" % (STRING, STRING),
    interpolation=b"${",
)
_PYTHON = Lexicon(
    strings=rb"(?:\b[rR])?(?:%s|%s)" % (_ESCAPING_BLOCK, _ONE_LINE),
    comments=rb"#[^\n]*+",
    tests=rb"\bdef\s++(\w++)",
)
_LIBRARY = re.compile(rb"diffplug\.selfie|selfie_lib|(?:expect|cache)(?:S|_s)elfie")
_DOT = re.compile(rb"\s*+\.")


def java(data: bytes) -> Iterator[Case]:
    return _literals(data, _JAVA)


def kotlin(data: bytes) -> Iterator[Case]:
    return _literals(data, _KOTLIN)


def python(data: bytes) -> Iterator[Case]:
    return _literals(data, _PYTHON)


def _literals(data: bytes, lexicon: Lexicon) -> Iterator[Case]:
    code, done = Code(data, lexicon), 0
    foreign = _foreign_calls(code)
    for call in re.finditer(rb"\.(?:toBe(?:Base64)?|to_be(?:_base64)?)\s*+\(", code.mask):
        if call.start() < done or call.start() in foreign:
            continue
        end = code.after_brackets(call.end() - 1)
        span = code.trimmed(call.end(), end - 1)
        span = code.trimmed(span[0], span[1] - code.mask.endswith(b",", *span))
        test, opening = code.test_at(call.start())
        start = _assertion_start(code, max(opening, done), call.start())
        literal, done = data[slice(*span)], end
        if literal:
            is_text = code.is_string(span)
            value = _text(literal, lexicon is _JAVA) if is_text else code.flattened(*span)
            yield Case(test, value, span, code.subject(start, call.start()))


def _foreign_calls(code: Code) -> set[int]:
    """Where a method of a plain `expect(...)` starts, if the file does not use Selfie itself.

    Other libraries have `toBe` too, and a camera's tests mention selfies.
    """
    if _LIBRARY.search(code.mask):
        return set()
    ends = (code.after_brackets(it.end() - 1) for it in re.finditer(rb"\bexpect\(", code.mask))
    return {dot.end() - 1 for end in ends if (dot := _DOT.match(code.mask, end))}


def entries(data: bytes) -> Iterator[Case]:
    """Scheme uses the suffix too, so a file counts only if it opens with an entry."""
    for entry in selfie.read("", data) if data.startswith(selfie.OPENING) else ():
        first = entry.span[0] + data.startswith(b"\n", entry.span[0])
        yield Case(entry.name, entry.value, entry.span, None, first, entry.extent)


def _assertion_start(code: Code, start: int, end: int) -> int:
    """Where the last call such as `expectSelfie(` starts, or else the line."""
    call = max(code.mask.rfind(word, start, end) for word in (b"elfie(", b"elfies("))
    return call if call >= 0 else max(start, code.mask.rfind(b"\n", start, end))


def _text(literal: bytes, is_java: bool) -> bytes:
    """A literal's text without its quotes. Escapes stay as they are written."""
    quoted = literal.lstrip(b"rR")
    size = 3 if quoted.startswith((b'"""', b"'''")) else 1
    text = quoted[size:-size]
    if is_java and size == 3:  # Only Java drops a text block's indentation.
        return values.dedented((text + b"|").split(b"\n")[1:])[:-1]
    return values.noted(text, [b"raw"] if quoted != literal and b"\\" in text else [])

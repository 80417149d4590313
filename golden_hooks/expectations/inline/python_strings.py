"""Decode Python's string literals, with the same result whichever Python version runs us."""

from __future__ import annotations

import re

from tree_sitter import Node

from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.expressions import rendered
from golden_hooks.expectations.inline.syntax import operands, text

_STRINGS = ("string", "concatenated_string")
_TEXT_ESCAPES = (
    rb"(?P<code>x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|(?P<octal>[0-7]{1,3})"
    rb"|(?P<nothing>\n)|."
)
_BYTES_ESCAPES = rb"(?P<byte>x[0-9a-fA-F]{2})|(?P<octal_byte>[0-7]{1,3})|(?P<nothing>\n)|."
# Which names exist depends on the Python version, so `\N{...}` stays as it is.
_NAMED = rb"(?s)(\\N\{[\w -]++\})|(?:[^\\]++|\\(?!N\{[\w -]++\}).?|(?!))++"
# Most literals: no prefix, and nothing inside that needs decoding or escaping.
_PLAIN = re.compile(rb"""(['"])([^'"\\\x00-\x1f\x7f]*+)\1""")


def string_value(node: Node) -> bytes | None:
    """The text of a literal or of several in a row; None for any other node, and for f-strings."""
    if node.type not in _STRINGS:
        return None
    pieces = _pieces(node)
    if any(isinstance(piece, Node) for _, piece in pieces):
        return None
    return b"".join(_decoded(prefix, piece) for prefix, piece in pieces if isinstance(piece, bytes))


def canonical_string(node: Node, indent: bytes, depth: int) -> bytes | None:
    if node.type not in _STRINGS:
        return None
    if plain := _PLAIN.fullmatch(node.text or b""):
        return b'"%s"' % plain[2]
    pieces = _pieces(node)
    formatted = any(isinstance(piece, Node) for _, piece in pieces)
    parts = [
        _placeholder(piece, depth)
        if isinstance(piece, Node)
        else _escaped(prefix, piece, formatted=formatted)
        for prefix, piece in pieces
    ]
    prefix = _prefix(node if node.type == "string" else operands(node)[0])
    kind = b"t" if b"t" in prefix else b"f" if formatted else b"b" if b"b" in prefix else b""
    return kind + values.quoted(b"".join(parts), indent)


def _pieces(node: Node) -> list[tuple[bytes, bytes | Node]]:
    """Each run of text and each placeholder, with the prefix of its literal."""
    pieces: list[tuple[bytes, bytes | Node]] = []
    for literal in [node] if node.type == "string" else operands(node):
        # Slice by offsets, because the grammar counts a raw string's last backslashes as part of
        # the closing quote.
        source, opening = literal.text or b"", text(literal.child(0))
        prefix, start = _prefix(literal), len(opening)
        for child in literal.children:
            if child.type == "interpolation":
                run = source[start : child.start_byte - literal.start_byte]
                pieces += [(prefix, run.replace(b"\r\n", b"\n")), (prefix, child)]
                start = child.end_byte - literal.start_byte
        run = source[start : len(source) - len(opening) + len(prefix)]
        pieces.append((prefix, run.replace(b"\r\n", b"\n")))
    return pieces


def _prefix(literal: Node) -> bytes:
    return text(literal.child(0)).rstrip(b"'\"").lower()


def _decoded(prefix: bytes, source: bytes) -> bytes:
    if b"f" in prefix or b"t" in prefix:
        source = source.replace(b"{{", b"{").replace(b"}}", b"}")
    if b"r" in prefix:
        return source
    escapes = _BYTES_ESCAPES if b"b" in prefix else _TEXT_ESCAPES
    return values.unescaped(source, escapes, values.C_ESCAPES)


def _escaped(prefix: bytes, source: bytes, *, formatted: bool) -> bytes:
    if b"\\N{" in source and b"r" not in prefix and b"b" not in prefix:
        runs = [(bool(run[1]), run[0]) for run in re.finditer(_NAMED, source)]
    else:
        runs = [(False, source)]
    parts = []
    for is_named, run in runs:
        part = values.escaped(_decoded(prefix, run))
        if formatted:
            part = part.replace(b"{", b"{{").replace(b"}", b"}}")
        if b"b" in prefix:
            part = re.sub(rb"[\x80-\xff]", lambda byte: b"\\x%02x" % byte[0][0], part)
        parts.append(run.upper() if is_named else part)
    return b"".join(parts)


def _placeholder(node: Node, depth: int) -> bytes:
    """Render `{...}` in an f-string canonically. With `{x=}` the source is printed, so keep it."""
    if any(child.type == "=" for child in node.children):
        return text(node)
    expression, *rest = operands(node)
    inner = rendered(expression, canonical_string, b"", depth + 2)
    return b"{%s%s}" % (inner, b"".join(map(text, rest)))

"""Canonical forms of values, shared by the readers of several languages.

Markers store digests of these values, so changing a form would invalidate existing markers.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

INDENT = b"    "

NOTE_OPENING = b"(snapshot: "

# Notes that describe how a snapshot is used, if that is not a plain assertion of equality.
NEGATED = b"negated"
COMPUTED = b"computed"
STORED = b"stored or passed on"
UNUSED = b"never asserted"
UNREACHED = b"after a return"
CAUGHT = b"its failure is caught"

C_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"\\": b"\\", b"'": b"'", b'"': b'"'}
C_ESCAPES |= {b"a": b"\a", b"b": b"\b", b"f": b"\f", b"v": b"\v"}
_SHORT = {b"\\": b"\\\\", b"\r": b"\\r", b"\t": b"\\t"}


def noted(value: bytes, notes: Iterable[bytes]) -> bytes:
    """Append a line for each note, so that weakening the assertion changes the value."""
    return value + b"".join(b"\n%s%s)" % (NOTE_OPENING, note) for note in notes)


def character(code: int) -> bytes:
    """Encode a code point as UTF-8. One beyond Unicode's range is kept as an escape."""
    return chr(code).encode("utf-8", "surrogatepass") if code < 0x110000 else b"\\U%08x" % code


def unescaped(text: bytes, pattern: bytes, simple: Mapping[bytes, bytes]) -> bytes:
    """Decode the backslash escapes that `pattern` matches. The matching group's name says how.

    `code` and `byte` capture the hexadecimal digits of a code point or a byte, and `octal` and
    `octal_byte` the octal digits. `same` is kept as it is, and `nothing` is dropped. An escape that
    matches no group is looked up in `simple`.
    """

    def replace(match: re.Match[bytes]) -> bytes:
        kind = match.lastgroup or ""
        if not kind:
            return simple.get(match[0][1:], match[0])
        if kind in ("same", "nothing"):
            return match[kind] if kind == "same" else b""
        number = int(match[kind].strip(b"xuU{}").replace(b"_", b""), 8 if "octal" in kind else 16)
        return bytes([number & 0xFF]) if "byte" in kind else character(number)

    return re.sub(rb"(?s)\\(?:" + pattern + rb")", replace, text) if b"\\" in text else text


def escaped(text: bytes) -> bytes:
    """Escape backslashes, and control characters other than the line feed."""
    return re.sub(
        rb"[\x00-\x09\x0b-\x1f\x7f\\]", lambda m: _SHORT.get(m[0]) or b"\\x%02x" % m[0][0], text
    )


def quoted(text: bytes, indent: bytes = b"") -> bytes:
    """Put escaped text in quotes, or in triple quotes if it has several lines."""
    if b"\n" not in text:
        if b'"' in text and b"'" not in text:
            return b"'%s'" % text
        return b'"%s"' % text.replace(b'"', b'\\"')
    body = text.replace(b'"""', b'\\"\\"\\"') + (b"" if text.endswith(b"\n") else b"\\\n")
    return (b'"""\\\n%s"""' % body).replace(b"\n", b"\n" + indent)


def listed(opening: bytes, items: list[bytes], closing: bytes, indent: bytes) -> bytes:
    """Lay out items in brackets, one to a line unless there is a single one-line item.

    The items must already be indented.
    """
    if not items or (len(items) == 1 and b"\n" not in items[0]):
        return opening + b"".join(items) + closing
    start = b"\n" + indent + INDENT
    return b"%s%s%s,\n%s%s" % (opening, start, (b"," + start).join(items), indent, closing)


def number(text: bytes) -> bytes:
    """Normalise a number literal, so that `1.50`, `1.5` and `15E-1` are equal."""
    if text.isdigit():
        return text
    text = text.lower().replace(b"_", b"")
    match = re.fullmatch(rb"((?:\d++\.\d*+|\.\d++|\d++(?=e))(?:e[-+]?\d++)?)([ij]?)", text)
    return repr(float(match[1])).encode() + match[2] if match else text


def aria_template(text: bytes) -> bytes:
    """A Playwright aria snapshot without its indentation and blank lines, which do not count."""
    return dedented([line for line in text.split(b"\n") if line.strip()])


def dedented(lines: list[bytes]) -> bytes:
    """Join lines without the indentation that all of them share, blank ones aside."""
    margin = min((margin_of(line) for line in lines if line.strip()), default=0)
    return b"\n".join(line[margin:] for line in lines)


def margin_of(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" \t"))

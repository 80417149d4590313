"""insta's `.snap` files: a YAML header between two `---` lines, then the value.

Of the header, insta compares only `snapshot_kind` and `extension`. With those the value is in a
second file, `NAME.snap.EXTENSION`, and this one only says which.
"""

from __future__ import annotations

import posixpath
import re

from golden_hooks.expectations.entries import numbered, utf8
from golden_hooks.expectations.model import Expectation, UnreadableFile

_KEYS = rb"source|expression|assertion_line|description|info|input_file|created|creator"
_HEADER = re.compile(
    rb"---\r?\n((?:(?:(?:%s):(?: [^\r\n]*+)?\r?\n(?:(?: [^\r\n]*+)?\r?\n)*+"
    rb"|snapshot_kind: text\r?\n))++)"
    # As the last lines, where insta writes them, these cannot be the inside of a quoted string.
    rb"(extension: [^\r\n]++\r?\nsnapshot_kind: binary\r?\n)?---(?:\r?\n|\Z)" % _KEYS
)
_RUST_SPACES = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)


def read(path: str, data: bytes) -> list[Expectation]:
    header = _HEADER.match(data)
    if not header:
        raise UnreadableFile("its header is not one that insta writes")
    start = header.end()
    line = data.count(b"\n", 0, start) + 1
    if header[2]:
        if data[start:].strip() or b"snapshot_kind: text" in header[1]:
            raise UnreadableFile("it is both a binary and a text snapshot")
        # No text snapshot has this value, since it ends in a newline.
        return [Expectation("", header[2].replace(b"\r\n", b"\n"), line - 3, header.span(2))]
    body = utf8(data[start:], line).replace("\r\n", "\n")
    value = compared(body)
    line += body.rstrip(_RUST_SPACES).count("\n") - value.count("\n")
    stem = posixpath.splitext(posixpath.basename(path))[0]
    test, position = numbered(stem, "-") or (stem, 1)
    if position == 1:
        test = stem  # insta leaves the first unnumbered, so `-1` is part of a name.
    return [Expectation("", value.encode(), line, (start, len(data)), None, test, position)]


def compared(text: str) -> str:
    """What insta compares of a text: not the space after it, nor blank lines or `---` before."""
    return text.rstrip(_RUST_SPACES).replace("\r\n", "\n").lstrip("\r\n").removeprefix("---\n")


def sources(path: str, data: bytes) -> tuple[str, ...]:
    """The header's `source`, which starts at the Cargo workspace."""
    header = _HEADER.match(data)
    source = header and re.search(rb"(?m)^source: ([^\r\n]+)", header[1])
    if not source:
        return ()
    spelled = source[1].decode(errors="replace").strip("\"' ").replace("\\", "/")
    return (re.sub(r"^(\.\./)+", "", posixpath.normpath(spelled)),)

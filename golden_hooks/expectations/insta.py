"""insta's `.snap` files: a YAML header between two `---` lines, then the value.

The header is not compared, except for `snapshot_kind` and `extension`. Those mark a binary
snapshot, whose value is in a second file, `NAME.snap.EXTENSION`.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import count

from golden_hooks.expectations.entries import numbered, utf8
from golden_hooks.expectations.model import Expectation, UnreadableFile

_KEYS = rb"source|expression|assertion_line|description|info|input_file|created|creator"
_HEADER = re.compile(
    rb"---\r?\n((?:(?:(?:%s):(?: [^\r\n]*+)?\r?\n(?:(?: [^\r\n]*+)?\r?\n|(?!))*+"
    rb"|snapshot_kind: text\r?\n)|(?!))++)"
    # Accept these only as the last lines, where insta writes them. Elsewhere they could be part of
    # a quoted string.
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
        # This value ends in a newline, so it can never equal that of a text snapshot.
        return [Expectation("", header[2].replace(b"\r\n", b"\n"), line - 3, header.span(2))]
    body = utf8(data[start:], line).replace("\r\n", "\n")
    value = compared(body)
    line += body.rstrip(_RUST_SPACES).count("\n") - value.count("\n")
    stem = posixpath.splitext(posixpath.basename(path))[0]
    test, position = numbered(stem, "-") or (stem, 1)
    if position == 1:
        test = stem  # insta does not number the first snapshot, so `-1` is part of the name.
    return [Expectation("", value.encode(), line, (start, len(data)), None, test, position)]


def compared(text: str) -> str:
    """The text as insta compares it: without trailing space, leading blank lines or a `---`."""
    return text.rstrip(_RUST_SPACES).replace("\r\n", "\n").lstrip("\r\n").removeprefix("---\n")


def sources(path: str, data: bytes) -> tuple[str, ...]:
    """The test file that the header names as `source`, relative to the Cargo workspace."""
    header = _HEADER.match(data)
    source = header and re.search(rb"(?m)^source: ([^\r\n]+)", header[1])
    if not source:
        return ()
    spelled = source[1].decode(errors="replace").strip("\"' ").replace("\\", "/")
    return (re.sub(r"^(\.\./)+", "", posixpath.normpath(spelled)),)


def files_of_test(stem: str) -> Iterator[str]:
    """The paths that a test's first, second and further snapshots have, without end."""
    yield f"{stem}.snap"
    yield from (f"{stem}-{number}.snap" for number in count(2))

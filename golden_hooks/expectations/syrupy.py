"""syrupy's `.ambr` files.

This follows syrupy's own parser, which also ends a line at a lone CR, skips lines that are not
indented, strips Unicode spaces from names, and lets a later entry override an earlier one. A file
that depends on any of the last three is unreadable.
"""

from __future__ import annotations

import re
from functools import partial

from golden_hooks.expectations.entries import Match, numbered, read_entries, utf8
from golden_hooks.expectations.model import Expectation, UnreadableFile

_HEADER = re.compile(rb"# serializer version: [ -~]*+\r?\n")
_ENTRY = (
    rb"(?:\r?\n|(?!))*+# name: ([^\r\n]++)\r?\n"
    rb"((?:(?:  [^\r\n]*+)?(?:\r\n?|\n)|(?!))++)%s(?:\r?\n|\Z)"
)


def read(path: str, data: bytes) -> list[Expectation]:
    header = _HEADER.match(data)
    # syrupy 1 ended an entry with a bare `---`, which later versions skip.
    divider = b"# ---" if header or b"\n# ---" in data else b"---"
    build = partial(_expectation, crlf=data.count(b"\n") == data.count(b"\r\n"))
    return read_entries(data, header.end() if header else 0, re.compile(_ENTRY % divider), build)


def _expectation(match: Match, line: int, *, crlf: bool) -> Expectation:
    name = utf8(match[1].strip(), line - 1)
    # Some versions of syrupy compare a value's CRs, so drop them only if all lines end in CRLF.
    body = match[2].replace(b"\r\n", b"\n") if crlf else match[2]
    value = b"".join(row[2:] for row in body.splitlines(keepends=True))
    if not name or name != name.strip() or not value:
        raise UnreadableFile(f"syrupy would not read the entry at line {line - 1} as it is spelled")
    test, position = numbered(name, ".") or (name, 0)
    value = value.removesuffix(b"\n")
    return Expectation(name, value, line, match.span(2), match.span(), test, position)

"""testthat's `_snaps/*.md`: a heading for each test, then its indented values, with `---` between.

testthat ignores the lines next to a heading or a `---` whatever they hold, so we require them to be
blank.
"""

from __future__ import annotations

import re

from golden_hooks.expectations.entries import Match, read_entries, utf8
from golden_hooks.expectations.model import Expectation, UnreadableFile

# A heading is limited in length, because the name of each of its values repeats it.
# A value's line may be blank, if an editor trimmed it. The last blank line is not the value's.
_ENTRY = re.compile(
    rb"(?:# ([^\r\n]{1,2000}+)|---)\r?\n\r?\n"
    rb"((?:    [^\r\n]*+\r?\n|\r?\n(?=    |\r?\n)|(?!))++)\r?\n"
)


def read(path: str, data: bytes) -> list[Expectation]:
    test, position = "", 0

    def build(match: Match, line: int) -> Expectation:
        nonlocal test, position
        test, position = (utf8(match[1], line - 2), 1) if match[1] else (test, position + 1)
        if not test:
            raise UnreadableFile("line 1 is not the heading of a test")
        value = b"\n".join(row[4:] for row in match[2].splitlines())
        name = f"{test} {position}"
        return Expectation(name, value, line, match.span(2), match.span(), test, position)

    return read_entries(data, 0, _ENTRY, build)

"""Find an output and an input to edit in the files that hold both, without the product's readers.

Each pattern ends where a word can be inserted. They look at a line or two and know no syntax.
"""

import re
from typing import NamedTuple

from tests.corpus.edits import Edit


class Kind(NamedTuple):
    name: str
    path: str
    output: bytes
    input: bytes
    mention: str = ""
    """A word that some file of the repository must hold."""
    sign: bytes = b""
    """What the file must hold."""
    quoted: bytes = rb"(?!)"
    """Text that only looks like a test."""


_SWIFT_TEXT = rb' \{\n *#*"""\n *(?=[^\s"])'
KINDS = (
    Kind("sqllogictest", r"\.slt(\.part)?$", rb"^----\n(?=.)", rb"^query.*\n(?=.)"),
    Kind(
        "datadriven",
        r"(^|/)testdata/(.*/)?[^./]+(\.txt)?$",
        rb"(?<!----)\n----\n(?!----)(?=.)",
        rb"^[a-z].*(?=\n----\n(?!----))",
        "cockroachdb/datadriven",
    ),
    Kind("ppx_expect", r"\.ml$", rb"\[%expect\s+\{\|\s*", rb"^let%expect_test .*=\n"),
    Kind(
        "Swift",
        r"Tests/.*\.swift$",
        rb"^ *(?:\} (?:expansion|diagnostics|fixes):|assertInlineSnapshot\(.*\))" + _SWIFT_TEXT,
        rb"^ *(?:assertMacro.*%b|assertInlineSnapshot\(\s*of: )" % _SWIFT_TEXT,
    ),
    Kind(
        "Selfie",
        r"[Tt]est.*\.(java|kt|py)$",
        rb"^[ \t]*(?:\w*[sS]elfie\(.*\)|\.facets?\(.*\))?\.(?:toBe|to_be)\("
        rb"""(?:"{3}\n?|"|(?=\w))""",
        rb"^[ \t]*\w*[a-z_][sS]elfie\(",
    ),
    Kind(
        "Selfie's .ss", r"\.ss$", "^╔═ .* ═╗\n(?=[^╔])".encode(), rb"(?!)", sign=r"\A╔═ ".encode()
    ),
    Kind(
        "mneme",
        r"\.exs$",
        rb'^ *auto_assert (?="""|(?:(?!auto_assert).+\n)*?.*<-)',
        rb"^ *auto_assert .* <-\s+",
        quoted=rb'"""\n(?:.*\n)*? *"""',
    ),
    Kind(
        "Deno",
        r"[._]test\.[jt]s$",
        rb"^  assertInlineSnapshot\((?:\n.*,\n *|.*, )`",
        rb"^  assertInlineSnapshot\(\s*(?=\w+,)",
    ),
    Kind(
        "FileCheck",
        r"^tests?/",
        rb"^[ \t]*(?://|#|;) ?CHECK[A-Z-]*: ",
        rb"^[ \t]*(?=[%\w])(?!.*[A-Z]:)",
        sign=b"RUN:",
    ),
    Kind(
        "doctest",
        r"\.py$",
        rb"^(?P<margin> *)>>> (?!.*SKIP).*\n(?P=margin)(?=[^\s>.\"'])",
        rb"^ *>>> ",
        "-m doctest|--doctest|import doctest|DocTestSuite",
    ),
    Kind("Go's examples", r"_test\.go$", rb"^\t// Output:", rb"^func Example\w*\(\) \{\n"),
)


def edits(kind, data):
    """The possible edits of a file's outputs, and those of its inputs."""
    if not re.search(kind.sign, data):
        return [], []
    searches = (b"(?P<found>%s)|%s" % (it, kind.quoted) for it in (kind.output, kind.input))
    return tuple(
        [
            Edit(it.end(), it.end())
            for it in re.finditer(search, data, re.MULTILINE)
            if it["found"] is not None
        ]
        for search in searches
    )

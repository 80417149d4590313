"""Parse code with long runs of comments in linear time.

After a statement, the Python and JavaScript grammars look past all the comments that follow to
see how the code goes on, and do so again after each of them. So they are shown only the first.
"""

from __future__ import annotations

import re

from tree_sitter import Node, Parser

from golden_hooks.expectations.model import ByteRange

_LONG_RUN_BYTES = 1024
_ATTEMPTS = 3
_BLANKS = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))


def parse_without_long_runs(parser: Parser, code: bytes, comment: bytes) -> tuple[Node, bytes]:
    """The tree, and the code that it was made from, which has the same offsets and lines."""
    found = re.finditer(rb"\n[ \t]*+(%s)((?:\s*+(?:%s))*+)" % (comment, comment), code)
    runs = [run for run in found if run.end(2) - run.start(2) > _LONG_RUN_BYTES]
    for _ in range(_ATTEMPTS):
        shortened = _blanked(code, [run.span(2) for run in runs])
        root = parser.parse(shortened).root_node
        if runs and root.has_error:
            # A closing quote may have been blanked, and after an error any text can be a comment.
            break
        # Lines in a string can look like comments. If the first is a comment, so are the others.
        confirmed = [run for run in runs if _starts_comment(root, run.start(1))]
        if len(confirmed) == len(runs):
            return root, shortened
        runs = confirmed
    return parser.parse(code).root_node, code


def _blanked(code: bytes, spans: list[ByteRange]) -> bytes:
    blanked = bytearray(code)
    for start, end in spans:
        blanked[start:end] = code[start:end].translate(_BLANKS)
    return bytes(blanked)


def _starts_comment(root: Node, offset: int) -> bool:
    node = root.descendant_for_byte_range(offset, offset + 1)
    return node is not None and node.type == "comment" and node.start_byte == offset

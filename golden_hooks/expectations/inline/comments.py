"""Parse code that has long runs of comments, without taking quadratic time.

After a statement, the Python and JavaScript grammars look past all the comments that follow to
see how the code goes on, and do so again after each of them. So all but the first comment of a
long run are replaced by spaces. Where that is not safe, the code is parsed as it is, with a limit
on how much the parser may read.
"""

from __future__ import annotations

import re

from tree_sitter import Node, Parser

from golden_hooks.expectations.model import ByteRange, UnreadableFile

_LONG_RUN_BYTES = 1024
_ATTEMPTS = 3
_BLANKS = bytes(byte if byte in b"\r\n" else ord(" ") for byte in range(256))
_READ_LIMIT = 64 * 1024 * 1024
"""The bytes that the parser may read, counting repeats. A limit on time would vary between runs."""
_CHUNK = 1024


def parse_without_long_runs(parser: Parser, code: bytes, comment: bytes) -> tuple[Node, bytes]:
    """Return the syntax tree and the code that was parsed, which has the same offsets and lines.

    `comment` is a regular expression for one comment. Raises UnreadableFile if a run cannot be
    blanked and is too long to parse.
    """
    found = re.finditer(rb"\n[ \t]*+(%s)((?:\s*+(?:%s)|(?!))*+)" % (comment, comment), code)
    runs = [run for run in found if run.end(2) - run.start(2) > _LONG_RUN_BYTES]
    if not runs:
        return parser.parse(code).root_node, code
    longest = max(runs, key=lambda run: len(run[0])).start(1)
    for attempt in range(_ATTEMPTS):
        shortened = _blanked(code, [run.span(2) for run in runs])
        if attempt:  # From the second attempt on, some runs are left in.
            _check_read_limit(parser, shortened, longest)
        root = parser.parse(shortened).root_node
        if runs and root.has_error:
            # We may have blanked a closing quote, and after an error the tree proves nothing.
            break
        # Lines in a string can look like comments. If the first is a comment, so are the others.
        confirmed = [run for run in runs if _starts_comment(root, run.start(1))]
        if len(confirmed) == len(runs):
            return root, shortened
        runs = confirmed
    _check_read_limit(parser, code, longest)
    return parser.parse(code).root_node, code


def _check_read_limit(parser: Parser, code: bytes, run_start: int) -> None:
    """Do a trial parse, and raise if it reads too much. The error names the run at `run_start`."""
    allowance = _READ_LIMIT

    def read(offset: int, _point: object) -> bytes:
        nonlocal allowance
        allowance -= _CHUNK
        return code[offset : offset + _CHUNK] if allowance >= 0 else b""

    parser.parse(read)
    if allowance < 0:
        line = code.count(b"\n", 0, run_start) + 1
        raise UnreadableFile(
            f"the run of comments at line {line} is too long to parse; "
            "shorten it, or correct any syntax error in the file"
        )


def _blanked(code: bytes, spans: list[ByteRange]) -> bytes:
    blanked = bytearray(code)
    for start, end in spans:
        blanked[start:end] = code[start:end].translate(_BLANKS)
    return bytes(blanked)


def _starts_comment(root: Node, offset: int) -> bool:
    node = root.descendant_for_byte_range(offset, offset + 1)
    return node is not None and node.type == "comment" and node.start_byte == offset

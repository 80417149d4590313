"""Find the expected values in a file and edit one, without breaking the file's syntax.

Nothing here comes from the product's readers, so a file that they miss is still edited.
"""

import ast
import hashlib
import re
from pathlib import PurePosixPath
from typing import NamedTuple

WORD = b"CORPUSEDIT"


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes = WORD
    named: bool = True
    """Whether the value is one of several in its file, so that a refusal must name it."""

    def applied(self, data):
        return data[: self.start] + self.text + data[self.end :]


_QUOTED = rb'"(?P<quoted>(?:\\.|[^"\\])*+)"'
_TEMPLATE = rb"`(?P<template>(?:\\.|[^`\\])*+)`"
_COMMENT = rb"//[^\n]*|/\*.*?\*/"
_CHARACTER = rb"'(?:\\.|[^'\\])'"

# Each pattern also matches what may hide a snapshot, such as a comment, in order to skip it.
_RUST = (
    rb"(?P<call>(?<!\w)(?<!\w )@\s*|\b(?:expect|str)!\s*\[+\s*)?"
    rb'(?:\b[bc]?r(?P<hashes>#*)"(?P<raw>.*?)"(?P=hashes)|%b)|%b|%b'
) % (_QUOTED, _COMMENT, _CHARACTER)
_GO = (rb"(?P<call>\b(?:autogold\.Expect|snaps\.Inline)\(\s*)?(?:`(?P<raw>[^`]*)`|%b)|%b|%b") % (
    _QUOTED,
    _COMMENT,
    _CHARACTER,
)
# Regular expressions and JSX make JavaScript hard to lex, so only whole-line comments are skipped.
_JAVASCRIPT = (
    rb"(?P<call>\.to\w*(?:Inline|Aria)Snapshot\(\s*(?:\{[^`]*?\},\s*)?)"
    rb"(?:%b|%b|'(?P<raw>(?:\\.|[^'\\])*+)')|^[ \t]*(?:%b)"
) % (_TEMPLATE, _QUOTED, _COMMENT)
_PATTERNS = {".rs": _RUST, ".go": _GO} | dict.fromkeys(
    (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"), _JAVASCRIPT
)
SOURCE_SUFFIXES = (".py", *_PATTERNS)


def inline_edits(path, data):
    """The possible edits of a source file's inline snapshots."""
    suffix = PurePosixPath(path).suffix
    if not re.search(rb"(?i)snapshot|insta|inline|autogold|(?:expect|str)!|@\s*r?#*\"", data):
        return []
    if suffix == ".py":
        return list(_python_edits(data))
    return [
        edit
        for match in re.finditer(_PATTERNS[suffix], data, re.DOTALL | re.MULTILINE)
        if match["call"]
        for edit in _in_lines(data, *match.span(match.lastgroup))
    ]


def snapshot_file_edits(path, data):
    """The possible edits of the values in a file that holds nothing else."""
    if pointer := re.match(rb"version https://git-lfs\S+\noid sha256:(\w+)", data):
        return [Edit(*pointer.span(1), hashlib.sha256(WORD).hexdigest().encode(), named=False)]
    if path.endswith(".ambr"):
        return [Edit(it.end(), it.end()) for it in re.finditer(rb"(?m)^  +(?=\S)", data)]
    if PurePosixPath(path).name.startswith("PublicAPI."):
        return [Edit(it.end(), it.end()) for it in re.finditer(rb"(?m)^\w", data)]
    if entries := list(re.finditer(rb"(?ms)^(?:exports|snapshot)\[`.*?`\] = %b" % _TEMPLATE, data)):
        return [edit for it in entries for edit in _in_lines(data, *it.span("template"))]
    start = 0
    if path.endswith(".snap") and (header := re.match(rb"(?ms)---\r?\n.*?^---\r?\n", data)):
        binary = re.search(rb"(?m)^extension: (?=.*\nsnapshot_kind: binary)", header[0])
        if binary:
            return [Edit(binary.end(), binary.end(), named=False)]
        start = header.end()
    return [edit._replace(named=False) for edit in _in_lines(data, start, len(data))]


def with_comment(path, data):
    """The source file with a comment on top, which moves every snapshot down by a line."""
    at = re.match(rb"(?:\xef\xbb\xbf)?(?:#![ /].*\n)?", data).end()
    return data[:at] + (b"#" if path.endswith(".py") else b"//") + b" A comment.\n" + data[at:]


def _in_lines(data, start, end):
    """An insertion at the start of each line's text, where it cannot split an escape."""
    lines = re.finditer(rb"(?m)^[ \t]*(?=\S)", data[start:end])
    return [Edit(start + it.end(), start + it.end()) for it in lines] or [Edit(start, start)]


def _python_edits(data):
    if not re.search(rb"\bsnapshot\(|assertExpectedInline\(", data):
        return
    offsets = [0]
    for line in data.splitlines(keepends=True):
        offsets.append(offsets[-1] + len(line))
    for call in ast.walk(ast.parse(data)):
        match call:
            case ast.Call(ast.Name("snapshot"), [value]) | ast.Call(
                ast.Attribute(attr="assertExpectedInline"), [_, value]
            ) if not isinstance(value, ast.Name):
                for node in list(_constants(value)) or [value]:
                    start = offsets[node.lineno - 1] + node.col_offset
                    end = offsets[node.end_lineno - 1] + node.end_col_offset
                    old = node.value if isinstance(node, ast.Constant) else ""
                    yield Edit(start, end, repr(f"{WORD.decode()}{old}").encode())


def _constants(node):
    if isinstance(node, ast.Constant):
        yield node
    elif not isinstance(node, ast.JoinedStr):
        for child in ast.iter_child_nodes(node):
            yield from _constants(child)

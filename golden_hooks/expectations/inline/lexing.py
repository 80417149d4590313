"""Find calls and literals in a language for which we have no parser.

It is enough to know the language's comments and strings. Once they are masked, patterns and
brackets can be matched in what is left.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from golden_hooks.common.text import decode
from golden_hooks.expectations.entries import LineCounter
from golden_hooks.expectations.inline.values import dedented
from golden_hooks.expectations.model import ByteRange, UnreadableFile

STRING = rb'"~*+"'
"""What a string literal looks like in the mask, whatever its quotes."""
_SUBJECT_BYTES = 2000
_LINE_WIDTH = 80
_PLAIN = re.compile(rb'"(?!"")')


class Lexicon(NamedTuple):
    """Regular expressions for a language. A literal that is never closed runs to the end."""

    strings: bytes
    comments: bytes
    tests: bytes
    """The declaration of a test. Its last group that matches is the name."""
    nesting: tuple[bytes, bytes] | None = None
    """How a comment that may hold others opens and closes."""
    interpolation: bytes | None = None
    """What opens code inside a `"` string. That code may hold further strings."""
    has_strings_in_comments: bool = False
    """Whether a string in a nesting comment hides the marks that open and close comments."""


class Code:
    def __init__(self, data: bytes, lexicon: Lexicon) -> None:
        self.data, self._lexicon = data, lexicon
        mask = bytearray(data)
        self.comments: list[ByteRange] = []
        for (start, end), is_string in self._hidden():
            if not is_string:
                self.comments.append((start, end))
            size = end - start
            mask[start:end] = b'"%s"' % (b"~" * (size - 2)) if is_string else b" " * size
        self.mask = bytes(mask)
        """The code, with spaces for comments and `"~~"` for strings. Offsets are unchanged."""

    def after_brackets(self, opening: int) -> int:
        """The offset after the bracket that closes the one at `opening`."""
        if opening not in self._closings:
            line = LineCounter(self.data).at(opening)
            raise UnreadableFile(f"the bracket at line {line} is not closed")
        return self._closings[opening]

    def top_level(self, pattern: bytes, start: int, end: int) -> Iterator[re.Match[bytes]]:
        """The matches in the mask that are not inside brackets that open in this range."""
        wanted = re.compile(rb"(?P<bracket>[(\[{])|" + pattern)
        while found := wanted.search(self.mask, start, end):
            start = self.after_brackets(found.start()) if found["bracket"] else found.end()
            if not found["bracket"]:
                yield found

    def trimmed(self, start: int, end: int) -> ByteRange:
        """The range without the white space and comments at its ends."""
        part = self.mask[start:end]
        start += len(part) - len(part.lstrip())
        return start, start + len(part.strip())

    def is_string(self, span: ByteRange) -> bool:
        return re.fullmatch(STRING, self.mask[slice(*span)]) is not None

    def subject(self, start: int, end: int) -> str:
        """The words of some code, without its comments, its layout and optional punctuation."""
        tokens = re.compile(rb"%s|[\w\x80-\xff]++|[^\s(){},;]" % STRING)
        found = tokens.finditer(self.mask, max(start, end - _SUBJECT_BYTES), end)
        return decode(b" ".join(b" ".join(self.data[slice(*it.span())].split()) for it in found))

    def flattened(self, start: int, end: int) -> bytes:
        """Some code in one layout, whatever a formatter made of it. Long code breaks at commas."""
        parts = []
        for token in re.compile(rb"%s|\s++|,\s*+|[^\s\",]++|\"" % STRING).finditer(
            self.mask, start, end
        ):
            text = self.data[slice(*token.span())]
            if token[0].startswith(b","):
                # A formatter adds a last comma when it wraps a list. In `(1,)` it means something.
                text = b"" if self.mask.startswith((b"]", b"}"), token.end()) else b","
            elif token[0].isspace():
                is_tight = (
                    self.mask[token.start() - 1] in b"([{" or self.mask[token.end()] in b")]}"
                )
                text = b"" if is_tight else b" "
            elif re.match(rb"[^\n]*(?:\"{3}|'{3})\n", text):
                opening, *lines = text.split(b"\n")
                text = b"%s\n%s" % (opening, dedented(lines))
            parts.append(text)
        comma = b",\n" if sum(map(len, parts)) > _LINE_WIDTH else b", "
        return b"".join(comma if part == b"," else part for part in parts)

    def test_at(self, offset: int) -> tuple[str, int]:
        """The name of the last test that is declared before an offset, and where it starts."""
        at = bisect_right(self._tests, offset, key=lambda test: test[1])
        return self._tests[at - 1] if at else ("(top level)", 0)

    @cached_property
    def _tests(self) -> list[tuple[str, int]]:
        found = re.finditer(self._lexicon.tests, self.mask)
        return [
            (decode(self.data[slice(*test.span(test.lastindex or 0))].strip(b'"`')), test.end())
            for test in found
        ]

    @cached_property
    def _closings(self) -> dict[int, int]:
        closings, unclosed = {}, []
        for bracket in re.finditer(rb"([(\[{])|[)\]}]", self.mask):
            if bracket[1]:
                unclosed.append(bracket.start())
            elif unclosed:
                closings[unclosed.pop()] = bracket.end()
        return closings

    def _hidden(self) -> Iterator[tuple[ByteRange, bool]]:
        """Each comment and string, and whether it is a string."""
        strings, comments, _, nesting, interpolation, _ = self._lexicon
        opening = re.escape(nesting[0]) if nesting else rb"(?!)"
        token = re.compile(rb"(?s)(?P<string>%s)|(?P<nested>%s)|%s" % (strings, opening, comments))
        position = searched = 0
        while found := token.search(self.data, position):
            position = self._comment_end(found.end()) if found["nested"] else found.end()
            # No part of a line is searched twice, so that the time stays linear.
            is_new = found.start() >= searched
            if interpolation and interpolation in found[0] and is_new and _PLAIN.match(found[0]):
                searched, is_closed = self._string_end(found.start(), interpolation)
                position = searched if is_closed else position
            yield (found.start(), position), position - found.start() > 1 and bool(found["string"])

    def _string_end(self, start: int, interpolation: bytes) -> tuple[int, bool]:
        """The end of a string with code in it, or else of its line, and whether it is closed."""
        bracket = interpolation[-1:]
        closing = b")" if bracket == b"(" else b"}"
        marks = re.compile(rb'%s|\\.|["(){}\n]' % re.escape(interpolation))
        awaited = [b'"']
        for mark in marks.finditer(self.data, start + 1):
            if mark[0] == b"\n":
                return mark.end(), False
            if mark[0] == awaited[-1]:
                awaited.pop()
            elif mark[0] == interpolation or (mark[0] == bracket and awaited[-1] == closing):
                awaited.append(closing)
            elif mark[0] == b'"':
                awaited.append(b'"')
            if not awaited:
                return mark.end(), True
        return len(self.data), False

    def _comment_end(self, position: int) -> int:
        opening, closing = map(re.escape, self._lexicon.nesting or ())
        depth = 1
        strings = self._lexicon.strings if self._lexicon.has_strings_in_comments else rb"(?!)"
        marks = re.compile(rb"(?s)(%s)|(%s)|%s" % (opening, closing, strings))
        for mark in marks.finditer(self.data, position):
            if not (depth := depth + bool(mark[1]) - bool(mark[2])):
                return mark.end()
        return len(self.data)

"""The tests that a source file declares, and the strings with which they may name snapshots.

JavaScript, Python, Go and Rust are parsed. In other languages a test is a method without a result,
found by a pattern.
"""

from __future__ import annotations

import re
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from golden_hooks.common.text import decode
from golden_hooks.expectations.inline.table import check_readable, source_language
from golden_hooks.expectations.model import ByteRange, reading

Words = tuple[str, ...]
RunState = Literal["runs", "skipped", "shadowed"]
ANY = ""

_QUOTED = rb'"(?:[^"\\\n]|\\.)*+"' + rb"|'(?:[^'\\\n]|\\.)*+'"
_STRING = _QUOTED + rb"|`[^`]*+`"
_VERBATIM = rb'@\$?"(?:[^"]|""|(?!))*+"?'
"""A string of C# that may span lines."""
_SLASH_COMMENT = rb"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_TOKENS = {
    "python": rb'(#[^\n]*+)|"""(?s:.*?)(?:"""|\Z)|' + rb"'''(?s:.*?)(?:'''|\Z)|" + _QUOTED,
    "rust": rb"""(%s)|'\\?"'|r(\#++)"(?s:.*?)(?:"\2|\Z)|"(?:[^"\\]|\\(?s:.)|(?!))*+"?"""
    % _SLASH_COMMENT,
    "javascript": rb"(%s)|`(?:[^`\\]|\\(?s:.)|(?!))*+`?|%s" % (_SLASH_COMMENT, _QUOTED),
    "go": rb"(%s)|`[^`]*+`?|%s" % (_SLASH_COMMENT, _QUOTED),
    None: rb'(%s)|"""(?s:.*?)(?:"""|\Z)|%s|%s' % (_SLASH_COMMENT, _VERBATIM, _QUOTED),
}
"""For each language, its comments (the first group) and its strings."""
_FILE_SUFFIX = r"\.[a-z]\w*\W$"
"""A suffix at the end of a string, with the closing quote."""
_LONGEST_LABEL = 200
_MOST_SUBTESTS = 100
_NO_LABEL = rb"(?:\bfrom|\bimport|\brequire\(|\.todo\()\s*\Z"
_PLACEHOLDER = r"%[a-z#$]|\$\{[^}]*\}?|\$[\w.#]+"

_CLASS = rb"(?m)^([ \t]*+)(?:@?\w++ )*?(?:class|struct|record|object|type) (\w++)"
_METHOD = (
    rb"(?m)^([ \t]*+)(?:[@\[][^\n]*? )?(?:\w++ )*?(?:void|(?:Value)?Task|func?|function|def|Sub) "
    rb"(\w++|`[^`\n]++`) ?\("
)
_SKIPS = rb"\bSkip ?=|[@\[, ](?:Ignore|Disabled|Explicit)\b(?!If|On|For)"

_ASSERTION = rb"(?i)snapshot|screenshot|golden|verif|approv|regression"
_JAVASCRIPT_ASSERTION = rb"(?<![\w$])[\w$]*?(?:[sS]napshot|Screenshot)[\w$]*+(?=\s*+[(`<])"
_INLINE_ASSERTION = {
    "rust": rb"""[,(]\s*+@\s*+r?#*+["]""",
    "python": rb"(?<![\w.])snapshot\((?!\s*+\w++=)",
    "go": rb"InlineSnapshot",
    "javascript": rb"InlineSnapshot",
}
_OPENING: dict[str | None, bytes] = {
    "javascript": rb"=>|\bfunction\b",
    "python": rb"(?s)\bdef .*?\)[^:\n]*:",
}
"""What comes before a test's body."""
_HELPER = (
    rb"(?:^|[;{\n]|=>)[ \t]*+(?:await |return )?"
    rb"(?!expect\b|assert(?:_eq|_ne)?\b|(?:if|for|while|t\.(?:Log|Fatal|Error)f?|require\.\w+)\b)"
    rb"[\w$][\w$.:]*+(?=!?\()"
    rb"|\.to(?!Be|Equal|Strict|Contain|Have|Throw|Match\(|MatchObject|String|Lower|Upper)[A-Z]\w*+"
)


def words(text: str) -> Words:
    """A name without its case and punctuation, which tools change when they make a file's name."""
    return tuple(re.findall(r"[^\W_]+", text.lower()))


def class_names(data: bytes) -> list[str]:
    """The classes of a file. Verify and ApprovalTests name their files after them."""
    return [decode(name) for _, name in re.findall(_CLASS, data)]


@lru_cache(maxsize=64)  # A table-driven test is asked about each of its thousands of files.
def _matches(pattern: bytes, code: bytes) -> tuple[bytes, ...]:
    return tuple(re.findall(pattern, code))


class DeclaredTest(NamedTuple):
    source: SourceFile
    titles: tuple[str, ...]
    """Those of the groups or classes around it, and then its own."""
    span: ByteRange
    state: RunState = "runs"
    pattern: Words | None = None
    """If a title is filled in at run time, as by `test.each`: its words, and ANY for each gap."""
    is_plain: bool = True
    """Whether its snapshots are certain to be named by `titles`."""

    @property
    def label(self) -> str:
        return (" > " if self.source.language == "javascript" else ".").join(self.titles)

    @property
    def text(self) -> bytes:
        return self.source.data[slice(*self.span)]

    @property
    def code(self) -> bytes:
        """Its text without comments and strings, which hold its title and its inline snapshots."""
        return self.source.code[slice(*self.span)]

    @property
    def body_id(self) -> int:
        """Equal for tests that differ only in their title and their formatting."""
        title = self.titles[-1].encode("utf-8", "surrogateescape")
        return zlib.crc32(
            b" ".join(re.findall(rb"\w+", self.text.partition(title)[2] or self.text))
        )

    @property
    def assertions(self) -> frozenset[int]:
        """The numbers of its assertions that seem to read a stored snapshot, counted from 1."""
        return _stored_assertions(self)

    @property
    def subjects(self) -> list[Words]:
        """What each snapshot assertion of a JavaScript test asserts on, in order."""
        if self.source.language != "javascript":
            return []
        code = self.code
        ends = [call.start() for call in re.finditer(_JAVASCRIPT_ASSERTION, code)]
        spans = ((max(code.rfind(b"expect", at, end), at), end) for at, end in pairwise([0, *ends]))
        text = self.text
        return [words(decode(text[start:end])) for start, end in spans]

    @property
    def inline_assertions(self) -> int:
        pattern = _INLINE_ASSERTION.get(self.source.language or "")
        return len(_matches(pattern, self.code_after_title)) if pattern else 0

    @property
    def helpers(self) -> set[bytes]:
        """The calls that may assert for it: whole statements, and matchers of the project's own."""
        return set(_matches(_HELPER, self.code_after_title))

    @property
    def code_after_title(self) -> bytes:
        opening = _OPENING.get(self.source.language, rb"\{|=>")
        return re.split(opening, self.code, maxsplit=1)[-1]


@lru_cache(maxsize=64)  # A test is asked about once for each of its snapshots.
def _stored_assertions(test: DeclaredTest) -> frozenset[int]:
    code = test.code_after_title
    if test.source.language == "javascript":
        calls = enumerate(re.findall(_JAVASCRIPT_ASSERTION, code), 1)
        return frozenset(number for number, call in calls if b"Inline" not in call)
    return frozenset(range(1, len(re.findall(_ASSERTION, code)) - test.inline_assertions + 1))


class SourceFile:
    """One version of a file. Raises UnreadableFile if it cannot be parsed at all."""

    def __init__(self, path: str, data: bytes) -> None:
        check_readable(data)
        self.path, self.data, self.language = path, data, source_language(path)
        self.has_syntax_error = False
        self._title_starts: set[int] = set()
        self._labels: dict[ByteRange, Counter[Words]] = {}
        with reading():
            self.tests = list(self._parsed() if self.language else self._found_by_pattern())

    def test_at(self, offset: int) -> DeclaredTest | None:
        """The innermost test that holds this offset."""
        at = bisect_left(self.tests, offset, key=lambda test: test.span[0])
        near = reversed(self.tests[max(at - _MOST_SUBTESTS, 0) : at])
        return next((test for test in near if offset < test.span[1]), None)

    def outermost(self, test: DeclaredTest) -> DeclaredTest:
        """The test itself or, for a subtest in Go, the function around it."""
        return self.titled(test.titles[:1], test) if self.language == "go" else test

    def titled(self, titles: tuple[str, ...], default: DeclaredTest) -> DeclaredTest:
        return self._by_titles.get(titles, default)

    @cached_property
    def _by_titles(self) -> dict[tuple[str, ...], DeclaredTest]:
        return {test.titles: test for test in self.tests}

    def extends(self, old: SourceFile) -> bool:
        """Whether it has every test of an earlier version unchanged, and every word and string."""
        had, has = (
            {(test.titles, test.state, test.text) for test in side.tests} for side in (old, self)
        )
        keeps_words = old.word_counts <= self.word_counts
        return had <= has and keeps_words and old.spellings <= self.spellings

    def labels(self, test: DeclaredTest) -> Counter[Words]:
        """The short strings in a test, such as a row's name or a snapshot's explicit name."""
        if test.span not in self._labels:
            first, end = (bisect_left(self._strings, (offset,)) for offset in test.span)
            self._labels[test.span] = Counter(label for _, label in self._strings[first:end])
        return self._labels[test.span]

    @property
    def all_labels(self) -> Counter[Words]:
        """The short strings of the whole file."""
        return Counter(label for _, label in self._strings)

    @cached_property
    def shared_labels(self) -> Counter[Words]:
        """The short strings that stand outside the tests, where any test may use them."""
        inside = _within((test.span for test in self.tests), self._strings)
        return Counter(label for at, label in self._strings if at not in inside)

    @cached_property
    def spellings(self) -> set[str]:
        """Its strings as they are written, without a file's suffix."""
        tokens = (token for token in re.finditer(_TOKENS[self.language], self.data) if not token[1])
        return {re.sub(_FILE_SUFFIX, "", decode(token[0])).strip("'\"`") for token in tokens}

    @cached_property
    def running(self) -> set[tuple[str, ...]]:
        return {test.titles for test in self.tests if test.state == "runs"}

    @cached_property
    def groups(self) -> set[tuple[str, ...]]:
        return {test.titles[:-1] for test in self.tests}

    @cached_property
    def word_counts(self) -> Counter[str]:
        return Counter(words(decode(self.data)))

    @cached_property
    def code(self) -> bytes:
        """The file with its comments and the insides of its strings blanked."""

        def blanked(token: re.Match[bytes]) -> bytes:
            return (b" " if token[1] else b'"').ljust(len(token[0]))

        return re.sub(_TOKENS[self.language], blanked, self.data)

    @cached_property
    def _strings(self) -> list[tuple[int, Words]]:
        """Each label with its offset. Titles, imports and skipped tests have none."""
        found = []
        for token in re.finditer(_TOKENS[self.language], self.data):
            at, text = token.start(), token[0]
            if token[1] or len(text) > _LONGEST_LABEL or b"\n" in text or at in self._title_starts:
                continue
            is_import = re.search(_NO_LABEL, self.data[max(at - 10, 0) : at])
            # A snapshot's file is known without its folder, with or without its suffix.
            name = re.sub(r"\$\{[^}]*\}|^.*/(?=[^/]*\.\w+\W$)", "", decode(text))
            labels = {words(name), words(re.sub(_FILE_SUFFIX, "", name))}
            if not is_import:
                found += [(at, label) for label in labels if not all(map(str.isdigit, label))]
        skipped = _within((test.span for test in self.tests if test.state != "runs"), found)
        return [string for string in found if string[0] not in skipped]

    def _parsed(self) -> Iterator[DeclaredTest]:
        # Imported late, because it loads tree-sitter.
        from golden_hooks.expectations.inline.source import declarations

        found, self.has_syntax_error = declarations(self.language or "", self.path, self.data)
        for scopes, span, title_spans in found:
            is_plain = not any(scope.computed for scope in scopes)
            if self.language == "go" and not is_plain:
                continue  # The test around such a subtest has its table, and stands for it.
            self._title_starts.update(start for start, _ in title_spans)
            state: RunState = "runs"
            if any(scope.skipped for scope in scopes):
                state = "shadowed" if any(scope.shadowed for scope in scopes) else "skipped"
            test = DeclaredTest(self, tuple(scope.title for scope in scopes), span, state)
            if self.language == "javascript" and not is_plain:
                test = _with_computed_titles(test, [self.data[slice(*at)] for at in title_spans])
            yield test._replace(is_plain=is_plain)

    def _found_by_pattern(self) -> Iterator[DeclaredTest]:
        code = self.code
        found = [*re.finditer(_CLASS, code), *re.finditer(_METHOD, code)]
        found.sort(key=lambda match: match.start())
        ends = [*(match.start() for match in found[1:]), len(code)]
        classes: list[tuple[int, str, bool]] = []
        previous = 0
        for match, end in zip(found, ends, strict=False):
            indent, name = len(match[1]), decode(match[2]).strip("`")
            attributes = re.split(rb"[{};]", code[previous : match.start(2)])[-1]
            previous, is_skipped = match.end(), bool(re.search(_SKIPS, attributes))
            if match.re.pattern == _CLASS:
                classes = [outer for outer in classes if outer[0] < indent]
                classes.append((indent, name, is_skipped))
                continue
            # A class that is indented as far as a method has ended, unless nothing is indented.
            classes = [outer for outer in classes if outer[0] < max(indent, 1)]
            is_skipped |= any(skipped for *_, skipped in classes)
            titles = (*(title for _, title, _ in classes[-1:]), name)
            last = max(code.rfind(sign, match.end(), end) for sign in (b"}", b";"))
            span = match.start(), last + 1 if last > 0 else end
            yield DeclaredTest(self, titles, span, "skipped" if is_skipped else "runs")


def _with_computed_titles(test: DeclaredTest, arguments: list[bytes]) -> DeclaredTest:
    """Give a JavaScript test its pattern. `arguments` are its titles as they are written."""
    pattern: list[str] = []
    for argument in arguments:
        strings = re.findall(_STRING, argument)
        first, *others = re.split(_PLACEHOLDER, decode(b" ".join(strings)))
        pattern += [*words(first), *(word for part in others for word in (ANY, *words(part)))]
        pattern += [ANY] * bool(re.sub(_STRING, b"", argument).strip(b"+ \t\r\n"))
    # A plain title under `each` is the same for every row. A function may be called in any group.
    is_literal = all(re.fullmatch(_STRING, argument) for argument in arguments)
    is_fixed = is_literal and ANY not in pattern and len(arguments) == len(test.titles)
    return test if is_fixed else test._replace(pattern=tuple(pattern))


def _within(spans: Iterable[ByteRange], strings: list[tuple[int, Words]]) -> set[int]:
    """The offsets of the strings that lie in any of the spans."""
    slices = (slice(*(bisect_left(strings, (offset,)) for offset in span)) for span in spans)
    return {at for part in slices for at, _ in strings[part]}

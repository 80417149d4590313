"""Find the inline snapshots and the tests of a source file, with tree-sitter.

What is particular to a language is in its own module: see `syntax.SourceLanguage`.
"""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from importlib import import_module
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from tree_sitter import Language, Node, Parser

from golden_hooks.common.text import decode
from golden_hooks.expectations.inline import syntax, values
from golden_hooks.expectations.inline.comments import parse_without_long_runs
from golden_hooks.expectations.inline.expressions import normalized
from golden_hooks.expectations.inline.syntax import (
    Dialect,
    Facts,
    Lineage,
    Reference,
    Scope,
    SnapshotSite,
    SourceLanguage,
)
from golden_hooks.expectations.model import ByteRange, Expectation, UnreadableFile

if TYPE_CHECKING:
    from golden_hooks.expectations.inline.variables.origins import Tracer

_TOP_LEVEL = "(top level)"
_INDIRECT = " (indirect)"
_STATEMENTS = ("_statement", "_declaration", "_item", "_definition")
_TESTS_IN_A_PIECE = 4
_SAMPLED_BYTES = 100


class SourceSnapshots(NamedTuple):
    expectations: tuple[Expectation, ...]
    scopes: dict[str, tuple[Scope, ...]]
    """For each `Expectation.test`, the scopes that enclose it, outermost first."""


class _Snapshot(NamedTuple):
    """One snapshot. Its line and span are relative to the piece of code that was parsed."""

    value: bytes
    line: int
    span: ByteRange
    subject: str
    scopes: tuple[Scope, ...]
    owner: ByteRange | None
    """The byte range of the innermost scope."""
    is_indirect: bool
    """It reaches its call through a variable, and is numbered apart from the test's others.

    Markers store the numbers, which must not depend on which variables can be followed.
    """


class _Reading(NamedTuple):
    snapshots: list[_Snapshot]
    skips_file: bool
    open_group: ByteRange | None
    needs_whole_file: bool
    """A variable or a helper's callers may be in another piece."""


class _Piece(NamedTuple):
    start: int
    lines_before: int
    reading: _Reading


# Cached, because the search for skipped tests reads both sides of a change again.
@lru_cache(maxsize=4)
def read_source(language_name: str, path: str, data: bytes) -> SourceSnapshots:
    language = load_language(language_name)
    facts = language.facts(path, data)
    pieces = _pieces(language, facts, data) or [
        _Piece(0, 0, ParsedCode(language.dialect(facts, data), data).read())
    ]
    names = _TestNames(language.SEPARATOR)
    positions: Counter[str] = Counter()
    found = []
    is_skipped = any(piece.reading.skips_file for piece in pieces)
    for number, (start, lines_before, reading) in enumerate(pieces):
        for value, line, span, subject, scopes, owner, is_indirect in reading.snapshots:
            test = names.of(owner and (number, owner), _skipped(scopes) if is_skipped else scopes)
            test = names.indirect(test) if is_indirect else test
            positions[test] += 1
            found.append(
                Expectation(
                    f"{test} {positions[test]}",
                    value,
                    lines_before + line,
                    (start + span[0], start + span[1]),
                    test=test,
                    position=positions[test],
                    subject=subject,
                )
            )
    return SourceSnapshots(tuple(found), names.scopes)


def _pieces(language: SourceLanguage[Facts], facts: Facts, data: bytes) -> list[_Piece] | None:
    """Read a file in pieces, cut between its tests. Returns None if it must be read whole.

    Pieces are cached, and both sides of a change share nearly all of them. A cut inside a string, a
    comment or brackets causes a syntax error, so if no piece has one, the result is the same as for
    the whole file.
    """
    cuts = [0]
    for gap in language.gaps(data):
        # Cut at about one gap in four, chosen by content, so that an edit moves no other cut.
        if zlib.crc32(data[gap.end() : gap.end() + _SAMPLED_BYTES]) % _TESTS_IN_A_PIECE == 0:
            cuts.append(gap.end())
    if len(cuts) == 1:
        return None
    pieces, lines, group = [], 0, b""
    for start, end in pairwise([*cuts, len(data)]):
        # A piece that starts inside a class is parsed with the header of that class in front.
        is_inside = start > 0 and data.startswith(b" ", start)
        if is_inside and not group:
            return None
        header = group if is_inside else b""
        code = header + data[start:end]
        if (reading := _read_piece(language, facts, code)) is None or reading.needs_whole_file:
            return None
        # Snapshots directly in a class body are numbered across the class, so it cannot be cut.
        if header and any(
            snapshot.owner and snapshot.owner[0] == 0 for snapshot in reading.snapshots
        ):
            return None
        group = code[slice(*reading.open_group)] if reading.open_group else b""
        pieces.append(_Piece(start - len(header), lines - header.count(b"\n"), reading))
        lines += data.count(b"\n", start, end)
    return pieces


@lru_cache(maxsize=256)
def _read_piece(language: SourceLanguage[Facts], facts: Facts, piece: bytes) -> _Reading | None:
    """Read one piece; None on any error, which may only be the result of a bad cut."""
    try:
        code = ParsedCode(language.dialect(facts, piece), piece)
        return None if code.root.has_error else code.read()
    except UnreadableFile:
        return None


def load_language(name: str) -> SourceLanguage[Any]:
    """Import the module of one language, so that only its tree-sitter grammar is loaded."""
    return cast("SourceLanguage[Any]", import_module(f"{__package__}.{name}"))


class Declaration(NamedTuple):
    """Where a test is declared."""

    scopes: tuple[Scope, ...]
    span: ByteRange
    title_spans: list[ByteRange]
    """For each of its scopes that is a call, the argument that gives its title."""


def declarations(language_name: str, path: str, data: bytes) -> tuple[list[Declaration], bool]:
    """Every test and subtest of a file, and whether a syntax error may hide others."""
    language = load_language(language_name)
    file = ParsedCode(language.dialect(language.facts(path, data), data), data)
    skips_file = file.dialect.skips_file(file.root)
    found: dict[int, Declaration] = {}
    for lineage in file.lineages([file.dialect.declarations]):
        enclosing = file.enclosing(lineage)
        scopes = tuple(scope for _, scope in enclosing)
        # A subtest is a call within a test. Any other scope there is a mere helper.
        if any(scope.is_test for scope in scopes):
            node = enclosing[-1][0]
            if scopes[-1].is_test or (language_name == "go" and node.type == "call_expression"):
                calls = (outer.child_by_field_name("arguments") for outer, _ in enclosing)
                titles = [syntax.operands(call)[0].byte_range for call in calls if call]
                own = _skipped(scopes) if skips_file else scopes
                found[node.id] = Declaration(own, node.byte_range, titles)
    return list(found.values()), file.root.has_error


def _skipped(scopes: tuple[Scope, ...]) -> tuple[Scope, ...]:
    return tuple(scope._replace(skipped=True) for scope in scopes)


_Enclosing = list[tuple[Node, Scope]]


class _Found(NamedTuple):
    site: SnapshotSite
    enclosing: _Enclosing
    start: int
    """The offset of the call that asserts it."""
    literal: Node | None = None
    """The value, if it is written outside that call."""
    cases: tuple[Node, ...] = ()
    """The call of a helper, or the rows of a table, that tell it from the assertion's others."""
    is_indirect: bool = False


def _unreached(found: _Found) -> _Found:
    value = values.noted(found.site.value, [values.UNREACHED])
    return found._replace(site=found.site._replace(value=value))


class ParsedCode:
    """The syntax tree of a file, or of a piece of one."""

    def __init__(self, dialect: Dialect, data: bytes) -> None:
        self.dialect = dialect
        parser = _parser(dialect.grammar)
        if dialect.comment:
            self.root, self._data = parse_without_long_runs(parser, data, dialect.comment)
        else:
            self.root, self._data = parser.parse(dialect.respelled or data).root_node, data
        self._scopes: dict[int, Scope | None] = {}
        self._tracer: Tracer | None = None
        self._first_error = _first_error(self.root) if self.root.has_error else None

    def lineages(self, patterns: Iterable[bytes]) -> Iterator[Lineage]:
        offsets = {hit.start() for pattern in patterns for hit in re.finditer(pattern, self._data)}
        return syntax.lineages(self.root, sorted(offsets))

    def read(self) -> _Reading:
        sites = sorted(self._sites(), key=lambda found: found.start)
        omitted = {found.site.holder.id for found in sites}
        omitted |= {found.literal.id for found in sites if found.literal}
        words: dict[Node, str] = {}
        snapshots = []
        for site, enclosing, _, literal, cases, is_indirect in sites:
            holder, span, value, subject, padding = site
            parts = (subject, *cases) if subject else cases
            for part in parts:
                if part not in words:
                    words[part] = decode(normalized(part, self.dialect.string, omitted))
            anchor = literal or holder
            line = syntax.line_of(anchor) + self._data.count(b"\n", anchor.start_byte, span[0])
            asserted = " ".join([words[part] for part in parts])
            scopes = tuple([scope for _, scope in enclosing])
            owner = enclosing[-1][0].byte_range if enclosing else None
            snapshots.append(
                _Snapshot(value, line + padding, span, asserted, scopes, owner, is_indirect)
            )
        return _Reading(
            snapshots,
            self.dialect.skips_file(self.root),
            self.dialect.open_group(self.root),
            bool(self._tracer and self._tracer.left_functions),
        )

    def _sites(self) -> Iterator[_Found]:
        end, may_return = 0, b"return" in self._data
        for lineage in self.lineages(self.dialect.triggers):
            # A snapshot in another's value is part of that value.
            if lineage[-1].start_byte < end:
                continue
            site = self.dialect.site(lineage) if len(lineage) > 2 else None
            if self._first_error:
                _check_certain(lineage, site, self._first_error)
            if isinstance(site, Reference):
                found = self._followed(site, lineage)
            elif site:
                end = site.span[1]
                found = [_Found(site, self.enclosing(lineage), lineage[-1].start_byte)]
            else:
                continue
            is_unreached = may_return and syntax.follows_return(lineage)
            yield from map(_unreached, found) if is_unreached else found

    def _followed(self, reference: Reference, lineage: Lineage) -> list[_Found]:
        """A snapshot for each literal that a variable can hold.

        One that is passed to a helper belongs to the test that passes it.
        """
        # Imported late, because few files need it.
        from golden_hooks.expectations.inline.variables.bindings import ancestors
        from golden_hooks.expectations.inline.variables.origins import Tracer

        self._tracer = self._tracer or Tracer(self.dialect.variables, self.root, self._data)
        own = self.enclosing(lineage), lineage[-1].start_byte
        found = []
        for literal, rows, call in self._tracer.origins(reference.expression):
            if literal.has_error:
                raise syntax.syntax_error(literal)
            if site := reference.read(literal):
                place = (self.enclosing([*ancestors(call)][::-1]), call.start_byte) if call else own
                cases = (call, *rows) if call else rows
                site = site._replace(holder=reference.holder)
                found.append(_Found(site, *place, literal, cases, is_indirect=True))
        if not reference.as_written:
            return found
        if found and not found[0].cases:
            return [found[0]._replace(is_indirect=False), *found[1:]]
        return [_Found(reference.as_written, *own), *found]

    def enclosing(self, lineage: Lineage) -> _Enclosing:
        found = []
        for node in lineage:
            if node.type in self.dialect.scope_types:
                if node.id not in self._scopes:
                    self._scopes[node.id] = self.dialect.scope(node)
                if scope := self._scopes[node.id]:
                    found.append((node, scope))
        return found


class _TestNames:
    """Gives each test its full name. A repeated name gets `(2)`, `(3)` and so on."""

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._names: dict[Hashable, str] = {}
        self._uses: Counter[str] = Counter()
        self.scopes: dict[str, tuple[Scope, ...]] = {}

    def of(self, key: Hashable, scopes: tuple[Scope, ...]) -> str:
        if key not in self._names:
            name = title = (
                self._separator.join(scope.title for scope in scopes if scope.title) or _TOP_LEVEL
            )
            while name in self.scopes:
                self._uses[title] += 1
                name = f"{title} ({self._uses[title] + 1})"
            self._names[key], self.scopes[name] = name, scopes
        return self._names[key]

    def indirect(self, test: str) -> str:
        """The name under which a test's indirect snapshots are numbered."""
        key = test, _INDIRECT
        if key not in self._names:
            name = test + _INDIRECT
            while name in self.scopes:
                name += _INDIRECT
            self._names[key], self.scopes[name] = name, self.scopes[test]
        return self._names[key]


@lru_cache
def _parser(grammar: Callable[[], object]) -> Parser:
    return Parser(Language(grammar()))


def _first_error(node: Node) -> Node:
    while not node.is_error and (child := next((c for c in node.children if c.has_error), None)):
        node = child
    return node


def _check_certain(
    lineage: Lineage, site: SnapshotSite | Reference | None, first_error: Node
) -> None:
    """In a file that has a syntax error, raise if the error may affect this trigger."""
    if site and site.holder.has_error:
        raise syntax.syntax_error(site.holder)
    kinds = [node.type for node in lineage[-3:]]
    if not site and any(kind.endswith("comment") for kind in kinds):
        return
    # After an error, the parser may have taken a closing quote for an opening one.
    quoted = not site and any("string" in kind or kind == "jsx_text" for kind in kinds)
    if quoted and first_error.start_byte < lineage[-1].end_byte:
        raise syntax.syntax_error(first_error)
    for node in reversed(lineage):
        if node.is_error or (not site and node.has_error and node.type.endswith(_STATEMENTS)):
            raise syntax.syntax_error(node)
        if node.type.endswith(_STATEMENTS):
            return

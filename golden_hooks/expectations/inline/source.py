"""Find the snapshots and the tests of a source file, in any language that has a dialect."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

from golden_hooks.expectations.inline import syntax
from golden_hooks.expectations.inline.expressions import gist
from golden_hooks.expectations.inline.syntax import Dialect, Lineage, Scope, Site
from golden_hooks.expectations.inline.table import check_readable, source_language
from golden_hooks.expectations.model import Expectation
from golden_hooks.text import decode

_TOP_LEVEL = "(top level)"
_STATEMENTS = ("_statement", "_declaration", "_item", "_definition")


class SourceSnapshots(NamedTuple):
    expectations: tuple[Expectation, ...]
    scopes: dict[str, tuple[Scope, ...]]
    """For each `Expectation.test`, what encloses it, from the outside in."""


# Both sides of a change are asked for again when looking for skipped tests.
@lru_cache(maxsize=4)
def read_source(path: str, data: bytes) -> SourceSnapshots:
    file = _ParsedFile(path, data)
    sites = list(file.sites())
    holders = {site.holder.id for site, _ in sites}
    subjects: dict[int, str] = {}
    names = _TestNames(file.dialect.separator)
    positions: Counter[str] = Counter()
    found = []
    for site, enclosing in sites:
        test = names.of(enclosing)
        positions[test] += 1
        if site.subject and site.subject.id not in subjects:
            subjects[site.subject.id] = decode(gist(site.subject, file.dialect.string, holders))
        line = syntax.line_of(site.holder) + data.count(b"\n", site.holder.start_byte, site.span[0])
        found.append(
            Expectation(
                f"{test} {positions[test]}",
                site.value,
                line + site.padding,
                site.span,
                test=test,
                position=positions[test],
                subject=subjects[site.subject.id] if site.subject else "",
            )
        )
    return SourceSnapshots(tuple(found), names.scopes)


def declared_tests(path: str, data: bytes) -> list[tuple[Scope, ...]] | None:
    """Every test of a file, after what encloses it; None if a syntax error may hide one."""
    check_readable(data)
    file = _ParsedFile(path, data)
    if file.root.has_error:
        return None
    found: dict[int, tuple[Scope, ...]] = {}
    for lineage in file.lineages([file.dialect.declarations]):
        enclosing = file.enclosing(lineage)
        if enclosing and enclosing[-1][1].is_test:
            found[enclosing[-1][0].id] = tuple(scope for _, scope in enclosing)
    return list(found.values())


_Enclosing = list[tuple[Node, Scope]]


class _ParsedFile:
    def __init__(self, path: str, data: bytes) -> None:
        self.dialect: Dialect = import_module(f"{__package__}.{source_language(path)}").dialect(
            path, data
        )
        self.root = _parser(self.dialect.grammar).parse(self.dialect.respelled or data).root_node
        self._data = data
        self._scopes: dict[int, Scope | None] = {}
        self._first_error = _first_error(self.root) if self.root.has_error else None

    def lineages(self, patterns: Iterable[bytes]) -> Iterator[Lineage]:
        offsets = {hit.start() for it in patterns for hit in re.finditer(it, self._data)}
        return syntax.lineages(self.root, sorted(offsets))

    def sites(self) -> Iterator[tuple[Site, _Enclosing]]:
        end = 0
        for lineage in self.lineages(self.dialect.triggers):
            # A snapshot in another's value is part of that value.
            if lineage[-1].start_byte < end:
                continue
            site = self.dialect.site(lineage) if len(lineage) > 2 else None
            if self._first_error:
                _check_certain(lineage, site, self._first_error)
            if site:
                end = site.span[1]
                yield site, self.enclosing(lineage)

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
    """Full names, of which a repeated one gets `(2)`, `(3)` and so on."""

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._names: dict[int, str] = {}
        self._uses: Counter[str] = Counter()
        self.scopes: dict[str, tuple[Scope, ...]] = {}

    def of(self, enclosing: _Enclosing) -> str:
        key = enclosing[-1][0].id if enclosing else 0
        if key not in self._names:
            scopes = tuple(scope for _, scope in enclosing)
            name = title = self._separator.join(it.title for it in scopes if it.title) or _TOP_LEVEL
            while name in self.scopes:
                self._uses[title] += 1
                name = f"{title} ({self._uses[title] + 1})"
            self._names[key], self.scopes[name] = name, scopes
        return self._names[key]


@lru_cache
def _parser(grammar: Callable[[], object]) -> Parser:
    return Parser(Language(grammar()))


def _first_error(node: Node) -> Node:
    while not node.is_error and (child := next((c for c in node.children if c.has_error), None)):
        node = child
    return node


def _check_certain(lineage: Lineage, site: Site | None, first_error: Node) -> None:
    """In a file with a syntax error, raise unless this trigger was read as its compiler would."""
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

"""What the readers of source code share: the shape of a language, and helpers for its trees."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, Protocol, TypeVar

from tree_sitter import Node

from golden_hooks.expectations.model import ByteRange, UnreadableFile

MAX_DEPTH = 200

Lineage = list[Node]
"""A node's ancestors from the root down, and then the node."""


class SnapshotSite(NamedTuple):
    """One snapshot in a syntax tree."""

    holder: Node
    """The node that holds the value. A syntax error in it leaves the value in doubt."""
    span: ByteRange
    value: bytes
    subject: Node | None
    """Code that says what is asserted. The holders in it are left out."""
    padding: int = 0
    """The lines between the start of the span and the value's first."""


class Scope(NamedTuple):
    """A test, or something that groups tests or code."""

    title: str
    is_test: bool = False
    """The test runner collects it."""
    skipped: bool = False
    """Whatever the platform or the settings."""
    computed: bool = False
    """Its name is only known at run time."""
    shadowed: bool = False
    """It is skipped because a later definition takes its name."""


class Dialect(NamedTuple):
    """How to read one file, or one piece of it."""

    grammar: Callable[[], object]
    triggers: tuple[bytes, ...]
    """Patterns, one of which starts in each snapshot's call."""
    site: Callable[[Lineage], SnapshotSite | None]
    """The snapshot to which the token at a trigger belongs, if any."""
    scope: Callable[[Node], Scope | None]
    scope_types: frozenset[str]
    declarations: bytes
    """A pattern that starts in each test's declaration."""
    string: Callable[[Node], bytes | None]
    """The text of a string literal; None for any other node."""
    skips_file: Callable[[Node], bool] = lambda root: False
    """Whether something at the top level skips every test."""
    respelled: bytes | None = None
    """What to parse instead of the file, if the grammar needs help. It has the same offsets."""
    vacancy: Callable[[Lineage], SnapshotSite | None] = lambda lineage: None
    """For a trigger that has no site: the call that waits for a value, and where that would go."""
    open_group: Callable[[Node], ByteRange | None] = lambda root: None
    """The header of the group with which the code ends, if indented code could continue it."""
    comment: bytes | None = None
    """The pattern of one comment, if the grammar is slow on a long run of them."""


Facts = TypeVar("Facts", bound=Hashable)


class SourceLanguage(Hashable, Protocol[Facts]):
    """What the module of each language defines."""

    SEPARATOR: str
    """Between the titles in a test's full name."""

    def facts(self, path: str, data: bytes) -> Facts:
        """All that the rest of a file, such as its imports, says about how to read a piece."""

    def gaps(self, data: bytes) -> Iterable[re.Match[bytes]]:
        """Each ends where a test seems to start, at the top level or in a group there."""

    def dialect(self, facts: Facts, code: bytes) -> Dialect: ...


def text(node: Node | None) -> bytes:
    """A node's source, with line ends as compilers read them."""
    return ((node and node.text) or b"").replace(b"\r\n", b"\n")


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires."""
    child = node.child_by_field_name(name)
    if child is None:
        raise syntax_error(node)
    return child


def operands(node: Node | None) -> list[Node]:
    """The children that are neither punctuation nor comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def tokens(node: Node) -> list[Node]:
    """The children that are not comments."""
    return [child for child in node.children if not child.is_extra]


def neighbour(parent: Node | None, node: Node, distance: int) -> Node | None:
    """A later sibling or, at a negative distance, an earlier one. Comments do not count."""
    siblings, places = _numbered_tokens(parent) if parent else ([], {})
    at = places.get(node.id)
    return (
        siblings[at + distance] if at is not None and 0 <= at + distance < len(siblings) else None
    )


# The library's own `prev_sibling` searches from the first, which is quadratic in a long list.
@lru_cache(maxsize=8)
def _numbered_tokens(parent: Node) -> tuple[list[Node], dict[int, int]]:
    siblings = tokens(parent)
    return siblings, {node.id: at for at, node in enumerate(siblings)}


def unwrapped(node: Node) -> Node:
    while node.type == "parenthesized_expression" and len(inner := operands(node)) == 1:
        node = inner[0]
    return node


def lineages(root: Node, offsets: Iterable[int]) -> Iterator[Lineage]:
    """For each of these ascending offsets, the nodes that hold it. The list is reused.

    One pass with no queries: compiling a query costs more than parsing a large file.
    """
    lineage, unvisited = [root], [root.children[::-1]]
    for offset in offsets:
        while len(lineage) > 1 and lineage[-1].end_byte <= offset:
            lineage.pop()
            unvisited.pop()
        while children := unvisited[-1]:
            if children[-1].start_byte > offset:
                break
            if (child := children.pop()).end_byte > offset:
                if len(lineage) > MAX_DEPTH:
                    raise too_deep(child)
                lineage.append(child)
                unvisited.append(child.children[::-1])
        yield lineage


def too_deep(node: Node) -> UnreadableFile:
    return UnreadableFile(f"line {line_of(node)} is nested more than {MAX_DEPTH} levels deep")


def syntax_error(node: Node) -> UnreadableFile:
    """Names the first error in a node, or else the node."""
    while faulty := next((child for child in node.children if child.has_error), None):
        node = faulty
    return UnreadableFile(f"a syntax error at line {line_of(node)} may hide or alter a snapshot")


def line_of(node: Node) -> int:
    return node.start_point[0] + 1

"""The interface that each language's reader implements, and helpers for tree-sitter's trees."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, Protocol, TypeVar

from tree_sitter import Node

from golden_hooks.expectations.model import ByteRange, UnreadableFile

MAX_DEPTH = 200
FUNCTIONS = {
    *("arrow_function", "function_expression", "function_declaration", "method_definition"),
    *("function_definition", "lambda", "func_literal", "method_declaration"),
    *("function_item", "closure_expression"),
}
"""The types of the nodes that define a function, in all the grammars."""
BLOCKS = {"program", "module", "block", "statement_block", "statement_list", "switch_case"}
"""The types of the nodes whose statements run one after another."""

Lineage = list[Node]
"""A node's ancestors from the root down, and then the node."""


class SnapshotSite(NamedTuple):
    """One snapshot in a syntax tree."""

    holder: Node
    """The node around the value. If it has a syntax error, the value cannot be trusted."""
    span: ByteRange
    value: bytes
    subject: Node | None
    """The code that is being asserted on. Any snapshots inside it are ignored."""
    padding: int = 0
    """How many lines after the start of the span the value begins."""


class Reference(NamedTuple):
    """A call that is given a variable, or a part of one, as its snapshot."""

    holder: Node
    subject: Node | None
    expression: Node
    read: Callable[[Node], SnapshotSite | None]
    """The snapshot that the call would have if a literal stood in place of the expression."""
    as_written: SnapshotSite | None = None
    """Set if the expression itself counts as a snapshot, unless it stands for a single literal."""


class Scope(NamedTuple):
    """A test, or a function, class or group that encloses tests or snapshots."""

    title: str
    is_test: bool = False
    """The test runner collects it."""
    skipped: bool = False
    """It is skipped unconditionally, not just on some platforms or with some settings."""
    computed: bool = False
    """Its name is only known at run time."""
    shadowed: bool = False
    """It is skipped because a later definition takes its name."""


class Dialect(NamedTuple):
    """How to read one file, or one piece of it."""

    grammar: Callable[[], object]
    triggers: tuple[bytes, ...]
    """Regular expressions. Each snapshot's call contains the start of a match of one of them."""
    site: Callable[[Lineage], SnapshotSite | Reference | None]
    """The snapshot to which the token at a trigger belongs, if any."""
    scope: Callable[[Node], Scope | None]
    scope_types: frozenset[str]
    declarations: bytes
    """A regular expression that matches within each test's declaration."""
    string: Callable[[Node], bytes | None]
    """The text of a string literal; None for any other node."""
    skips_file: Callable[[Node], bool] = lambda root: False
    """Whether something at the top level skips every test."""
    respelled: bytes | None = None
    """Code to parse in place of the file, to work around the grammar. Offsets are unchanged."""
    vacancy: Callable[[Lineage], SnapshotSite | None] = lambda lineage: None
    """For a call that has no snapshot yet, where the value would be inserted."""
    open_group: Callable[[Node], ByteRange | None] = lambda root: None
    """The header of the class that the code ends in, if the next piece could continue it."""
    comment: bytes | None = None
    """A regular expression for one comment. Set it if the grammar is slow on long runs of them."""
    variables: str = ""
    """The module of the package `variables` that follows a `Reference`."""


Facts = TypeVar("Facts", bound=Hashable)


class SourceLanguage(Hashable, Protocol[Facts]):
    """What the module of each language, such as `python` or `rust`, must define."""

    SEPARATOR: str
    """The separator between the titles in a test's full name."""

    def facts(self, path: str, data: bytes) -> Facts:
        """What must be known of the whole file to read a piece of it, such as its imports."""

    def gaps(self, data: bytes) -> Iterable[re.Match[bytes]]:
        """Where the file may be cut into pieces. Each match ends where a test seems to start."""

    def dialect(self, facts: Facts, code: bytes) -> Dialect: ...


def text(node: Node | None) -> bytes:
    """A node's source, with line ends as compilers read them."""
    return ((node and node.text) or b"").replace(b"\r\n", b"\n")


def field(node: Node, name: str) -> Node:
    """The named child of a node. Raises UnreadableFile if a syntax error left it out."""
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
    """The sibling at `distance` after `node`, or before it if negative, skipping comments."""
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


def follows_return(lineage: Lineage) -> bool:
    """Whether the node's function always returns before it gets there."""
    for node in reversed(lineage):
        if node.type in FUNCTIONS:
            break
        if node.type in BLOCKS and _end_of_first_return(node) <= lineage[-1].start_byte:
            return True
    return False


@lru_cache(maxsize=8)
def _end_of_first_return(block: Node) -> int:
    for statement in block.named_children:
        inner = statement.child(0) if statement.type == "expression_statement" else statement
        if inner and inner.type in ("return_statement", "return_expression"):
            return statement.end_byte
    return block.end_byte


def unwrapped(node: Node) -> Node:
    while node.type == "parenthesized_expression" and len(inner := operands(node)) == 1:
        node = inner[0]
    return node


def lineages(root: Node, offsets: Iterable[int]) -> Iterator[Lineage]:
    """For each offset, in ascending order, the nodes that contain it from the root down.

    The same list is yielded each time, so copy it to keep it. The tree is walked by hand because
    compiling a tree-sitter query takes longer than parsing a large file.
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
    """An error that gives the line of the first syntax error in `node`, or else of `node`."""
    while faulty := next((child for child in node.children if child.has_error), None):
        node = faulty
    return UnreadableFile(f"a syntax error at line {line_of(node)} may hide or alter a snapshot")


def line_of(node: Node) -> int:
    return node.start_point[0] + 1

"""What each language's module tells about its variables."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple, Protocol

from tree_sitter import Node

Key = bytes | int | None
"""A field's name or an index. None stands for every item, as in a loop."""
Path = tuple[Key, ...]
EACH: Path = (None,)
_MAX_DIGITS = 20


class Source(NamedTuple):
    """A value that is found by taking the keys of `path`, in turn, from an expression."""

    expression: Node
    path: Path = ()


class Parameter(NamedTuple):
    """A parameter of a named function, which takes a value from each call."""

    function: Node
    """The function's name, where it is declared."""
    position: int | None
    path: Path = ()
    default: Node | None = None


class Binding(NamedTuple):
    """A place that declares a variable or assigns to it."""

    name: bytes
    scope: Node | None
    """Where the variable is visible; None for an assignment to one that is declared elsewhere."""
    sources: tuple[Source, ...] = ()
    parameter: Parameter | None = None


class Item(NamedTuple):
    key: Key
    value: Node
    whole: Node
    """The value with its key, if that is written."""


Lookup = Callable[[Node], Node | None]
"""Gives the expression that a name is bound to."""


class VariableSyntax(Protocol):
    """What the module of each language must define."""

    def name(self, node: Node) -> bytes | None:
        """The variable that an expression names, if it is nothing more than that."""

    def binding(self, word: Node) -> Binding | None:
        """What this occurrence of a word binds; None if it is only a use."""

    def member(self, node: Node) -> Source | None:
        """What an expression such as `a.b` or `a[0]` takes, and from where."""

    def items(self, node: Node, lookup: Lookup) -> Iterable[Item]:
        """The contents of a literal list, map or record."""

    def is_literal(self, node: Node) -> bool:
        """Whether an expression spells out its value, and does not get it from other code."""


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def nearest(node: Node, types: Container[str]) -> Node | None:
    return next((outer for outer in ancestors(node) if outer.type in types), None)


def is_field(parent: Node, name: str, child: Node) -> bool:
    return child in parent.children_by_field_name(name)


def sources(expression: Node | None, path: Path = ()) -> tuple[Source, ...]:
    return (Source(expression, path),) if expression else ()


def numbered(nodes: Iterable[Node]) -> list[Item]:
    return [Item(at, node, node) for at, node in enumerate(nodes)]


def key_of(node: Node) -> Key:
    """The key that a number or a string stands for. Other code may stand for any key."""
    written = node.text or b""
    if written.isdigit():
        return int(written[:_MAX_DIGITS])
    return written[1:-1] if "string" in node.type else None

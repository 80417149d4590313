"""Variables, tables and parameters in JavaScript and TypeScript."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from golden_hooks.expectations.inline.javascript import TYPED, is_text
from golden_hooks.expectations.inline.syntax import FUNCTIONS, field, operands, text, unwrapped
from golden_hooks.expectations.inline.variables.bindings import (
    EACH,
    Binding,
    Item,
    Key,
    Lookup,
    Parameter,
    Path,
    Source,
    is_field,
    key_of,
    nearest,
    numbered,
    sources,
)

_BLOCKS = ("program", "statement_block", "for_statement", "switch_body")
_TIDIERS = rb"dedent|outdent|stripIndents?"


def name(node: Node) -> bytes | None:
    return text(node) if node.type in ("identifier", "shorthand_property_identifier") else None


def binding(word: Node) -> Binding | None:
    pattern, path = _pattern_around(word)
    if not (owner := pattern.parent):
        return None
    kind, bound = owner.type, text(word)
    if kind in ("variable_declarator", "function_declaration") and is_field(owner, "name", pattern):
        is_hoisted = owner.parent and owner.parent.type == "variable_declaration"
        scope = nearest(owner, (*FUNCTIONS, "program") if is_hoisted else _BLOCKS)
        value = owner.child_by_field_name("value")
        # A function may call itself, which is no use of an outer variable.
        return Binding(
            bound, scope, () if value and value.type in FUNCTIONS else sources(value, path)
        )
    if kind == "assignment_expression" and is_field(owner, "left", pattern):
        return Binding(bound, None, sources(field(owner, "right"), path))
    if kind == "for_in_statement" and is_field(owner, "left", pattern):
        is_values = text(owner.child_by_field_name("operator")) == b"of"
        return Binding(bound, owner, sources(field(owner, "right"), EACH + path) * is_values)
    if kind == "arrow_function" and is_field(owner, "parameter", pattern):
        return _parameter(bound, owner, 0, path, None)
    if kind.endswith("_parameter") and is_field(owner, "pattern", pattern):
        listed = owner.parent
        if listed and listed.parent:
            default = owner.child_by_field_name("value")
            return _parameter(bound, listed.parent, operands(listed).index(owner), path, default)
    return None


def _pattern_around(node: Node) -> tuple[Node, Path]:
    """The whole destructuring pattern that a name is part of, and the keys that lead to it."""
    path: Path = (text(node),) if node.type == "shorthand_property_identifier_pattern" else ()
    while parent := node.parent:
        if parent.type == "pair_pattern" and is_field(parent, "value", node):
            path = (_key(field(parent, "key")), *path)
        elif parent.type == "array_pattern":
            before = parent.children[: parent.children.index(node)]
            path = (sum(token.type == "," for token in before), *path)
        elif parent.type != "object_pattern" and not (
            parent.type.endswith("assignment_pattern") and is_field(parent, "left", node)
        ):
            break
        node = parent
    return node, path


def _parameter(bound: bytes, function: Node, at: int, path: Path, default: Node | None) -> Binding:
    parent = function.parent
    if parent and parent.type == "arguments" and parent.parent:
        return Binding(bound, function, _rows(field(parent.parent, "function"), at, path))
    named = parent if parent and parent.type == "variable_declarator" else function
    helper = named.child_by_field_name("name")
    return Binding(bound, function, (), helper and Parameter(helper, at, path, default))


def _rows(callee: Node, at: int, path: Path) -> tuple[Source, ...]:
    """What `table.forEach`, `test.each(table)` or `test.for(table)` passes to its callback."""
    if text(callee.child_by_field_name("property")) in (b"forEach", b"map"):
        return sources(field(callee, "object"), EACH + path) if at == 0 else ()
    inner = callee.child_by_field_name("function")
    method = text(inner and inner.child_by_field_name("property"))
    table = next(iter(operands(callee.child_by_field_name("arguments"))), None)
    # `each` spreads a row that is an array, and passes any other whole.
    spread = sources(table, (*EACH, at, *path)) if method == b"each" else ()
    return spread + (sources(table, EACH + path) if method in (b"each", b"for") and at == 0 else ())


def member(node: Node) -> Source | None:
    if node.type in TYPED:
        return Source(operands(node)[0])
    if node.type == "member_expression":
        return Source(field(node, "object"), (text(field(node, "property")),))
    if node.type == "subscript_expression":
        return Source(field(node, "object"), (_key(field(node, "index")),))
    return None


def items(node: Node, lookup: Lookup) -> Iterator[Item]:
    if node.type == "array":
        yield from numbered(operands(node))
    for child in operands(node) if node.type == "object" else ():
        if child.type == "pair":
            yield Item(_key(field(child, "key")), field(child, "value"), child)
        elif child.type == "shorthand_property_identifier":
            yield Item(text(child), child, child)


def _key(node: Node) -> Key:
    return text(node) if node.type == "property_identifier" else key_of(node)


def is_literal(node: Node) -> bool:
    """Only text counts: an object in the place of a snapshot holds matchers or options."""
    pending = [node]
    while pending:
        node = unwrapped(pending.pop())
        if is_text(node):
            continue
        if node.type in ("binary_expression", "ternary_expression"):
            pending += operands(node)[-2:]
        elif node.type == "call_expression" and (parts := _tidied(node)):
            pending += parts
        else:
            return False
    return True


def _tidied(call: Node) -> list[Node]:
    """The text in `dedent(text)`, `text.trim()` or `[text, text].join()`."""
    function = field(call, "function")
    if re.fullmatch(_TIDIERS, text(function)):
        return operands(field(call, "arguments"))
    if function.type != "member_expression":
        return []
    receiver = field(function, "object")
    return operands(receiver) if receiver.type == "array" else [receiver]

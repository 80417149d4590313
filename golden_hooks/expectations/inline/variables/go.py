"""Variables, tables and parameters in Go."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from golden_hooks.expectations.inline.syntax import field, operands, text, unwrapped
from golden_hooks.expectations.inline.variables.bindings import (
    EACH,
    Binding,
    Item,
    Lookup,
    Parameter,
    Source,
    is_field,
    key_of,
    nearest,
    sources,
)

_SCOPES = {
    *("source_file", "block", "for_statement", "if_statement", "expression_switch_statement"),
    *("expression_case", "type_case", "default_case", "communication_case"),
}
_LITERALS = {
    *("interpreted_string_literal", "raw_string_literal", "rune_literal", "true", "false", "nil"),
    *("int_literal", "float_literal", "composite_literal", "literal_value"),
}
_CONVERSIONS = rb"u?int\d*|float\d+|byte|rune|string|strings\.(?:Join|Trim\w*)|\w+\.(?:Dedent|Doc)"
_MAX_NESTING = 20


def name(node: Node) -> bytes | None:
    return text(node) if node.type == "identifier" else None


def binding(word: Node) -> Binding | None:
    if not (owner := word.parent):
        return None
    bound, kind = text(word), owner.type
    if kind == "expression_list" and owner.parent and is_field(owner.parent, "left", owner):
        return _assignment(bound, owner.parent, operands(owner).index(word))
    if not is_field(owner, "name", word):
        return None
    if kind in ("var_spec", "const_spec"):
        names = [one for one in owner.children_by_field_name("name") if one.is_named]
        value = _nth(owner.child_by_field_name("value"), names.index(word))
        return Binding(bound, nearest(owner, _SCOPES), sources(value))
    if kind in ("type_spec", "function_declaration"):
        return Binding(bound, nearest(owner, _SCOPES), sources(owner.child_by_field_name("type")))
    return _parameter(word, owner.parent) if kind == "parameter_declaration" else None


def _nth(expressions: Node | None, at: int) -> Node | None:
    return next(iter(operands(expressions)[at:]), None)


def _assignment(bound: bytes, statement: Node, at: int) -> Binding | None:
    right, scope = field(statement, "right"), nearest(statement, _SCOPES)
    if statement.type == "range_clause":
        return Binding(bound, scope, sources(right, EACH) if at == 1 else ())
    value = _nth(right, at)
    # A function may call itself, which is no use of an outer variable.
    found = () if value and value.type == "func_literal" else sources(value)
    if statement.type == "short_var_declaration":
        return Binding(bound, scope, found)
    is_plain = text(statement.child_by_field_name("operator")) == b"="
    return Binding(bound, None, found) if is_plain else None


def _parameter(word: Node, listed: Node | None) -> Binding | None:
    if not (listed and (function := listed.parent)):
        return None
    helper = function.child_by_field_name("name")
    if function.type == "func_literal" and (
        statement := function.parent and function.parent.parent
    ):
        helper = _nth(statement.child_by_field_name("left"), 0)
    if not (helper and is_field(function, "parameters", listed)):
        return Binding(text(word), function)
    return Binding(text(word), function, (), Parameter(helper, _names(listed).index(word)))


def _names(declarations: Node) -> list[Node]:
    """The parameters of a function or the fields of a struct. An unnamed one is its type."""
    return [
        word
        for one in operands(declarations)
        for word in one.children_by_field_name("name") or [one]
        if word.is_named
    ]


def member(node: Node) -> Source | None:
    if node.type == "selector_expression":
        return Source(field(node, "operand"), (text(field(node, "field")),))
    if node.type == "index_expression":
        return Source(field(node, "operand"), (key_of(field(node, "index")),))
    is_address = node.type == "unary_expression" and text(node.child(0)) == b"&"
    return Source(field(node, "operand")) if is_address else None


def items(node: Node, lookup: Lookup) -> Iterator[Item]:
    body = field(node, "body") if node.type == "composite_literal" else node
    elements = operands(body) if body.type == "literal_value" else []
    kind = (
        _type_of(body, lookup) if any(one.type == "literal_element" for one in elements) else None
    )
    fields = _names(operands(kind)[0]) if kind and kind.type == "struct_type" else []
    for at, element in enumerate(elements):
        if element.type == "keyed_element":
            key, value = (operands(part)[0] for part in operands(element))
            yield Item(name(key) or key_of(key), value, element)
        else:
            yield Item(text(fields[at]) if at < len(fields) else at, operands(element)[0], element)


def _type_of(body: Node, lookup: Lookup, depth: int = 0) -> Node | None:
    """The type of a `{...}`, which is written before it or implied by the literal around it."""
    kind = body.parent and body.parent.child_by_field_name("type")
    if not kind and depth < _MAX_NESTING and (outer := nearest(body, ("literal_value",))):
        around = _type_of(outer, lookup, depth + 1)
        role = "value" if around and around.type == "map_type" else "element"
        kind = around and around.child_by_field_name(role)
    if kind and kind.type == "pointer_type":
        kind = operands(kind)[0]
    return lookup(kind) if kind and kind.type == "type_identifier" else kind


def is_literal(node: Node) -> bool:
    pending = [node]
    while pending:
        node = unwrapped(pending.pop())
        if node.type in ("unary_expression", "binary_expression"):
            pending += operands(node)
        elif node.type == "type_conversion_expression":
            pending.append(field(node, "operand"))
        elif re.fullmatch(_CONVERSIONS, text(node.child_by_field_name("function"))):
            pending += operands(field(node, "arguments"))
        elif node.type not in _LITERALS:
            return False
    return True

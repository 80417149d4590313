"""autogold's `autogold.Expect(...)` and go-snaps's `snaps.Inline(...)`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial

import tree_sitter_go
from tree_sitter import Node

from golden_hooks.common.text import decode
from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.expressions import normalized, rendered, rendered_once
from golden_hooks.expectations.inline.syntax import (
    Dialect,
    Lineage,
    Reference,
    Scope,
    SnapshotSite,
    field,
    operands,
    text,
    unwrapped,
)

SEPARATOR = "/"

_ESCAPES = (
    rb"(?P<byte>x[0-9a-fA-F]{2})|(?P<code>u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})"
    rb"|(?P<octal_byte>[0-7]{3})|."
)
_ALIAS = rb'(?m)^(?:import)?[ \t]*(\w+|\.)[ \t]+"github\.com/[\w./-]*/(autogold|snaps)(?:/v\d+)?"'
# `Want(name, value)` is autogold's first version.
_FUNCTIONS = {(b"autogold", b"Expect"), (b"autogold", b"Want"), (b"snaps", b"Inline")}
_NAMES = ("identifier", "selector_expression", "index_expression")
_BETWEEN = ("argument_list", "selector_expression", "literal_element", "keyed_element")


def facts(path: str, data: bytes) -> tuple[tuple[bytes, bytes], ...]:
    return tuple(re.findall(_ALIAS, data))


def gaps(data: bytes) -> Iterable[re.Match[bytes]]:
    return re.finditer(rb"\n\}\r?\n\r?\n(?=func )", data)


def dialect(aliases: tuple[tuple[bytes, bytes], ...], code: bytes) -> Dialect:
    packages = {b"autogold": b"autogold", b"snaps": b"snaps", **dict(aliases)}
    return Dialect(
        tree_sitter_go.language,
        (rb"\b(?:Expect|Want|Inline)\s*\(",),
        partial(_site, packages),
        _scope,
        frozenset(("function_declaration", "method_declaration", "call_expression")),
        rb"\bfunc\s|\bRun\(",
        _string,
        lambda root: any(
            text(child).rstrip() == b"//go:build ignore"
            for child in root.children
            if child.is_extra
        ),
        variables="go",
    )


def _site(packages: dict[bytes, bytes], lineage: Lineage) -> SnapshotSite | Reference | None:
    name, is_qualified = lineage[-1], lineage[-2].type == "selector_expression"
    at = len(lineage) - 2 - is_qualified
    call = lineage[at]
    if call.type != "call_expression":
        return None
    package = packages.get(text(field(lineage[-2], "operand")) if is_qualified else b".")
    holder = field(call, "arguments")
    if (package, text(name)) not in _FUNCTIONS or not (arguments := operands(holder)):
        return None
    argument = arguments[-1]
    at -= 1
    parent = lineage[at]
    while lineage[at].type in _BETWEEN:
        at -= 1
    is_text = package == b"snaps"
    if is_text:
        is_asserted = text(lineage[at].child(0)).endswith(b"MatchInlineSnapshot")
    else:
        is_asserted = text(parent.child_by_field_name("field")) == b"Equal"
    unused = values.UNUSED if parent.type == "expression_statement" else values.STORED
    read = partial(_literal_site, holder, lineage[at], is_text, [] if is_asserted else [unused])
    if unwrapped(argument).type in _NAMES:
        return Reference(holder, lineage[at], argument, read, read(argument))
    return read(argument)


def _literal_site(
    holder: Node, subject: Node, is_text: bool, notes: list[bytes], argument: Node
) -> SnapshotSite:
    value = _string(unwrapped(argument)) if is_text else rendered_once(argument, _canonical)
    if value is None:
        value, notes = rendered(argument, _canonical), [values.COMPUTED, *notes]
    return SnapshotSite(holder, argument.byte_range, values.noted(value, notes), subject)


def _string(node: Node) -> bytes | None:
    if node.type == "raw_string_literal":
        return text(node)[1:-1].replace(b"\r", b"")
    if node.type == "interpreted_string_literal":
        return values.unescaped(text(node)[1:-1], _ESCAPES, values.C_ESCAPES)
    return None


def _canonical(node: Node, indent: bytes, depth: int) -> bytes | None:
    if node.type == "int_literal" and re.fullmatch(rb"0[0-7]+", text(node)):
        return b"0o" + text(node)[1:]  # As gofumpt writes it.
    if node.type == "literal_element" and (body := _without_implied_type(node)):
        return rendered(body, _canonical, indent, depth + 1)
    content = _string(node)
    return None if content is None else values.quoted(values.escaped(content), indent)


def _without_implied_type(element: Node) -> Node | None:
    """The `{...}` of an element whose type is implied, as in `[]T{T{...}}` or `[]*T{&T{...}}`.

    `gofmt -s` removes such types, which must not change the value.
    """
    (literal, *_), pointer = operands(element) or [element], b""
    if literal.type == "unary_expression" and text(literal.child(0)) == b"&":
        literal, pointer = field(literal, "operand"), b"*"
    if literal.type != "composite_literal" or not (implied := _implied_type(element)):
        return None
    is_implied = text(implied) == pointer + text(field(literal, "type"))
    return field(literal, "body") if is_implied else None


def _implied_type(element: Node) -> Node | None:
    """The type that a slice, an array or a map gives to one of its keys or elements."""
    body, role = element.parent, "value"
    if body and body.type == "keyed_element":
        role = "key" if body.child(0) == element else "value"
        body = body.parent
    if not (owner := body and body.parent):
        return None
    container = owner.child_by_field_name("type") or _implied_type(owner)
    if container is None:
        return None
    return container.child_by_field_name(role if container.type == "map_type" else "element")


def _scope(node: Node) -> Scope | None:
    if node.type != "call_expression":
        title = decode(text(node.child_by_field_name("name")))
        return Scope(title, title.startswith("Test"), _skips(node))
    arguments = operands(node.child_by_field_name("arguments"))
    is_run = text(field(node, "function").child_by_field_name("field")) == b"Run"
    if not is_run or len(arguments) != 2 or arguments[1].type != "func_literal":
        return None
    name = _string(arguments[0])
    title = decode(normalized(arguments[0], _string) if name is None else name)
    return Scope(title, skipped=_skips(arguments[1]), computed=name is None)


def _skips(function: Node) -> bool:
    """Whether one of a function's first two statements is `t.Skip(...)`."""
    body = operands(function.child_by_field_name("body"))
    statements = operands(body[0]) if body and body[0].type == "statement_list" else body
    return any(re.match(rb"\w+\.Skip(?:f|Now)?\(", text(statement)) for statement in statements[:2])

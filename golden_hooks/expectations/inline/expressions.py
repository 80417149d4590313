"""Render an expression in a canonical layout, so that reformatting it changes nothing.

Markers store digests of the result, so changing the layout would invalidate existing markers.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container

from tree_sitter import Node

from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.syntax import MAX_DEPTH, text, tokens, too_deep, unwrapped

_LISTS = {
    *("argument_list", "dictionary", "list", "set", "tuple"),
    *("literal_value", "arguments", "array", "object"),
}
_NUMBERS = {"integer", "float", "number", "int_literal", "float_literal", "imaginary_literal"}
_OPERATIONS = {
    *("binary_operator", "boolean_operator", "comparison_operator", "not_operator", "await"),
    *("unary_operator", "conditional_expression", "lambda"),
    *("binary_expression", "unary_expression", "ternary_expression", "arrow_function"),
}
_JOINERS = {"pair": b": ", "keyed_element": b": ", "keyword_argument": b"="}
# Nodes whose children are rendered with no space between them.
_TIGHT = {
    *("call", "attribute", "keyword_argument", "subscript", "unary_operator", "slice"),
    *("list_splat", "dictionary_splat", "call_expression", "member_expression"),
    *("selector_expression", "composite_literal", "qualified_type", "unary_expression"),
    *("slice_type", "array_type", "map_type", "pointer_type", "interface_type"),
}
# The commonest tokens, which have one spelling in every language.
_VERBATIM = {"identifier", "=", ":", "."}
# Python's `name=1`, `name=other` and `name='text'`, which need at most other quotes.
_PLAIN_TEXT = rb"""[^'"\\\x00-\x1f\x7f]*+"""
_PLAIN_KEYWORD = re.compile(rb"""\w++=(?:\d++|(?!\d)\w++|'%s'|"%s")""" % (_PLAIN_TEXT, _PLAIN_TEXT))
# A call with only such arguments, as the `repr` of a dataclass often is.
_PLAIN_CALL = re.compile(
    rb"(?!\d)\w++\((?:\s*+%s\s*+(?:,|(?=\)))|(?!))++\s*+\)" % _PLAIN_KEYWORD.pattern
)
_SUBJECT_TOKENS = 200
_REMEMBERED = 2000
# Formatters add and remove these.
_OPTIONAL = {"(", ")", "{", "}", ",", ";", "==", "@"}

OwnForm = Callable[[Node, bytes, int], bytes | None]
"""A language's own rendering of a node, given its indentation and depth; None for the default."""


_recent: dict[tuple[OwnForm, bytes | None], bytes] = {}


def rendered_once(node: Node, own: OwnForm) -> bytes:
    """As `rendered`, but cached, because both sides of a change share nearly all their values."""
    key = own, node.text
    if key not in _recent:
        if len(_recent) == _REMEMBERED:
            _recent.clear()
        _recent[key] = rendered(node, own)
    return _recent[key]


def rendered(node: Node, own: OwnForm, indent: bytes = b"", depth: int = 0) -> bytes:
    kind = node.type
    if kind == "parenthesized_expression":
        node = unwrapped(node)
        kind = node.type
    if depth > MAX_DEPTH:
        raise too_deep(node)
    # Fast paths for the commonest nodes, of which a file can have tens of thousands.
    if kind == "call" and depth + 2 <= MAX_DEPTH and _PLAIN_CALL.fullmatch(source := text(node)):
        name, _, arguments = source.replace(b"'", b'"').partition(b"(")
        return values.listed(name + b"(", _PLAIN_KEYWORD.findall(arguments), b")", indent)
    if kind == "keyword_argument" and _PLAIN_KEYWORD.fullmatch(source := node.text or b""):
        return source.replace(b"'", b'"')
    if kind in _VERBATIM:
        return node.text or b""
    if kind == "integer":
        return values.number(node.text or b"")
    if kind in _LISTS:
        return _rendered_list(node, own, indent, depth)
    if kind in _JOINERS and len(parts := node.children) == 3:
        key, _, value = parts
        left = key.text if key.type == "identifier" else rendered(key, own, indent, depth + 1)
        return b"%s%s%s" % (left, _JOINERS[kind], rendered(value, own, indent, depth + 1))
    if kind == "call" and len(parts := node.children) == 2 and parts[0].type == "identifier":
        return (parts[0].text or b"") + rendered(parts[1], own, indent, depth + 1)
    if (literal := own(node, indent, depth)) is not None:
        return literal
    if not node.child_count:
        return values.number(text(node)) if kind in _NUMBERS else text(node)
    return _rendered_parts(node, kind, own, indent, depth)


def _rendered_parts(node: Node, kind: str, own: OwnForm, indent: bytes, depth: int) -> bytes:
    children = tokens(node)
    parts = []
    bare = kind in _JOINERS or kind == "literal_element"
    for at, child in enumerate(children, 1):
        child_kind = child.type
        if child_kind in _VERBATIM:
            parts.append(child.text or b"")
            continue
        if child_kind == ";" or (child_kind == "," and _is_last(children, at)):
            continue
        part = rendered(child, own, indent, depth + 1)
        # The source's parentheses were dropped, so put some around each nested operation.
        parts.append(part if bare or unwrapped(child).type not in _OPERATIONS else b"(%s)" % part)
    if kind in _JOINERS and len(parts) == 3:
        return parts[0] + _JOINERS[kind] + parts[2]
    if kind == "named_expression":
        return b"(%s)" % b" ".join(parts)
    return (b"" if kind in _TIGHT else b" ").join(parts)


def _rendered_list(node: Node, own: OwnForm, indent: bytes, depth: int) -> bytes:
    inner, children = indent + values.INDENT, node.children
    items = [
        rendered(child, own, inner, depth + 1)
        for child in children
        if child.is_named and not child.is_extra
    ]
    if len(items) == 1 and node.type == "tuple" and b"\n" not in items[0]:
        return b"(%s,)" % items[0]
    return values.listed(children[0].text or b"", items, children[-1].text or b"", indent)


def _is_last(children: list[Node], following: int) -> bool:
    return following == len(children) or children[following].type in (")", "}")


def normalized(
    node: Node, string: Callable[[Node], bytes | None], omitted: Container[int] = ()
) -> bytes:
    """The first tokens of some code, joined by spaces, without those that formatters change."""
    words: list[bytes] = []
    pending = [node]
    while pending and len(words) < _SUBJECT_TOKENS:
        node = pending.pop()
        kind = node.type
        if kind in _OPTIONAL or node.is_extra or node.id in omitted:
            continue
        if kind in _VERBATIM:
            words.append(node.text or b"")
        elif (literal := string(node)) is not None:
            words.append(literal)
        elif node.child_count:
            pending += node.children[::-1]
        elif kind in _NUMBERS:
            words.append(values.number(text(node)).removesuffix(b".0"))
        else:
            words.append(text(node))
    return b" ".join(b" ".join(words).split())

"""Variables, tables and parameters in Python. `self.a` counts as a variable of its class."""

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
    Path,
    Source,
    is_field,
    key_of,
    nearest,
    numbered,
    sources,
)

_SCOPES = ("function_definition", "lambda", "class_definition", "module")
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern")
_SEQUENCES = ("list", "tuple", "expression_list")
_LITERALS = {
    *("string", "concatenated_string", "integer", "float", "true", "false", "none"),
    *("list", "tuple", "set", "dictionary"),
}
_ENUM_MEMBER = rb"(?:\w+\.)*[A-Z]\w*[a-z]\w*\.[A-Z]\w*"
# Classes, and the functions that lay out text.
_BUILDERS = (
    rb"(?:\w+\.)*(?:[A-Z]\w*|date|time|datetime|timedelta|defaultdict|dedent|cleandoc)"
    rb"|dict|set|frozenset"
)


def name(node: Node) -> bytes | None:
    if node.type == "attribute" and text(node.child(0)) in (b"self", b"cls"):
        return b"self." + text(field(node, "attribute"))
    return text(node) if node.type == "identifier" else None


def binding(word: Node) -> Binding | None:
    target = word.parent if word.parent and word.parent.type == "attribute" else word
    if not (bound := name(target)):
        return None
    path: Path = ()
    while (owner := target.parent) and owner.type in _PATTERNS:
        path, target = (operands(owner).index(target), *path), owner
    if owner is None:
        return None
    if owner.type == "assignment" and is_field(owner, "left", target):
        found = sources(owner.child_by_field_name("right"), path)
    elif owner.type in ("for_statement", "for_in_clause") and is_field(owner, "left", target):
        found = sources(field(owner, "right"), EACH + path)
    elif owner.type == "as_pattern_target" or (
        owner.type == "function_definition" and is_field(owner, "name", target)
    ):
        found = ()
    elif owner.type.endswith("parameters"):
        return _parameter(bound, target)
    else:
        is_parameter = owner.type.endswith("_parameter") and owner.child(0) == target
        return _parameter(bound, owner) if is_parameter else None
    if owner.type == "for_in_clause":
        return Binding(bound, owner.parent, found)
    scope = nearest(owner, ("class_definition",) if b"." in bound else _SCOPES)
    is_attribute = scope and scope.type == "class_definition" and b"." not in bound
    return Binding(b"self." + bound if is_attribute else bound, scope, found)


def _parameter(bound: bytes, node: Node) -> Binding | None:
    if not (node.parent and (function := node.parent.parent)):
        return None
    if table := tuple(_parametrized(function, bound)):
        return Binding(bound, function, table)
    listed = operands(node.parent)
    before = [text(one) for one in listed[: listed.index(node)]]
    is_keyword = any(one.startswith(b"*") for one in before)
    at = sum(not re.match(rb"/|(?:self|cls)\b", one) for one in before)
    helper, default = function.child_by_field_name("name"), node.child_by_field_name("value")
    parameter = helper and Parameter(helper, None if is_keyword else at, (), default)
    return Binding(bound, function, (), parameter)


def _parametrized(function: Node, bound: bytes) -> Iterator[Source]:
    """The column that a `parametrize` decorator gives to a parameter."""
    is_decorated = function.parent and function.parent.type == "decorated_definition"
    for decorator in operands(function.parent)[:-1] if is_decorated else ():
        call = operands(decorator)[0]
        arguments = operands(call.child_by_field_name("arguments"))
        if text(call.child_by_field_name("function")).endswith(b"parametrize") and arguments[1:]:
            names = re.findall(rb"\w+", text(arguments[0]))
            is_bare = len(names) == 1 and arguments[0].type == "string"
            if bound in names:
                yield Source(arguments[1], EACH if is_bare else (*EACH, names.index(bound)))
                # A single value may also stand in a `pytest.param(...)`.
                rows = operands(arguments[1]) if is_bare else []
                yield from (Source(row, (0,)) for row in rows if _is_param(row))


def _is_param(node: Node) -> bool:
    return text(node.child_by_field_name("function")) in (b"pytest.param", b"param")


def member(node: Node) -> Source | None:
    if node.type == "attribute":
        return Source(field(node, "object"), (text(field(node, "attribute")),))
    if node.type == "subscript":
        return Source(field(node, "value"), (key_of(field(node, "subscript")),))
    return None


def items(node: Node, lookup: Lookup) -> Iterator[Item]:
    if node.type in _SEQUENCES:
        yield from numbered(operands(node))
    elif node.type == "dictionary":
        pairs = (child for child in operands(node) if child.type == "pair")
        yield from (Item(key_of(field(pair, "key")), field(pair, "value"), pair) for pair in pairs)
    elif _is_param(node) or _is_built(node):
        for at, argument in enumerate(operands(field(node, "arguments"))):
            if argument.type == "keyword_argument":
                yield Item(text(argument.child(0)), field(argument, "value"), argument)
            elif _is_param(node):
                yield Item(at, argument, argument)


def _is_built(node: Node) -> bool:
    return bool(re.fullmatch(_BUILDERS, text(node.child_by_field_name("function"))))


def _is_text(node: Node) -> bool:
    function = text(node.child_by_field_name("function"))
    return "string" in unwrapped(node).type or function.endswith((b"dedent", b"cleandoc"))


def is_literal(node: Node) -> bool:
    pending = [node]
    while pending:
        node = unwrapped(pending.pop())
        kind, function = node.type, node.child_by_field_name("function")
        if kind in _LITERALS or _is_built(node):
            continue
        if kind in ("unary_operator", "binary_operator"):
            pending += operands(node)
        elif kind == "conditional_expression":
            pending += operands(node)[::2]
        elif function and function.type == "attribute" and _is_text(field(function, "object")):
            continue  # As in `"...".strip()`.
        elif not (kind == "attribute" and re.fullmatch(_ENUM_MEMBER, text(node))):
            return False
    return True

"""insta's `@"..."` in any macro, expect-test's `expect![...]` and snapbox's `str![...]`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial

import tree_sitter_rust
from tree_sitter import Node

from golden_hooks.common.text import decode
from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.expressions import normalized
from golden_hooks.expectations.inline.syntax import (
    Dialect,
    Lineage,
    Scope,
    SnapshotSite,
    neighbour,
    text,
    tokens,
)
from golden_hooks.expectations.inline.triggers import TRIGGERS
from golden_hooks.expectations.insta import compared

SEPARATOR = "::"

_ESCAPES = rb"(?P<code>x[0-9a-fA-F]{2}|u\{[0-9a-fA-F][0-9a-fA-F_]{0,11}\})|(?P<nothing>\n\s*)|."
_SIMPLE_ESCAPES = values.C_ESCAPES | {b"0": b"\0"}
_INERT = rb"# \[ (?:allow|expect|cfg|doc|ignore|inline|path|should_panic|track_caller|rustfmt) "
_CRATES = {b"expect": b"expect_test", b"STR": b"snapbox"}
_STOPS = rb"# \[ (?:ignore |should_panic |cfg (?:any|false) \])"
_PLACEHOLDER = rb"(?is)[\[<{].*[]>}]\Z|.*redacted"
_BETWEEN = ("field_expression", "arguments", "reference_expression", "field_initializer")


def facts(path: str, data: bytes) -> frozenset[bytes]:
    """The macros whose crate the file mentions. Other crates also have an `expect!` or a `str!`."""
    return frozenset(macro for macro, crate in _CRATES.items() if crate in data)


def gaps(data: bytes) -> Iterable[re.Match[bytes]]:
    return re.finditer(rb"\n\}\r?\n\r?\n(?=#\[)", data)


def dialect(certain: frozenset[bytes], data: bytes) -> Dialect:
    return Dialect(
        tree_sitter_rust.language,
        TRIGGERS["rust"],
        lambda lineage: (
            _insta(lineage, data) if lineage[-1].type == "@" else _macro(lineage, data, certain)
        ),
        partial(_scope, data),
        frozenset(("function_item", "mod_item", "macro_definition")),
        rb"\bfn\s",
        partial(_string, data),
        # The grammar takes `str` for a type even before `!`, so parse it as `STR`. That may alter
        # string literals, so those are always read from the original `data`.
        respelled=re.sub(rb"str(?<!\wstr)(?=\s*+!\s*+[\[({])", b"STR", data),
    )


def _insta(lineage: Lineage, data: bytes) -> SnapshotSite | None:
    arguments, sign = lineage[-2:]
    if arguments.type not in ("token_tree", "token_repetition"):
        return None
    # After a name, `@` binds a pattern, as in `matches!(word, found @ "a")`.
    before, literal = neighbour(arguments, sign, -1), neighbour(arguments, sign, 1)
    if before is None or literal is None or before.type not in ("(", "[", "{", ","):
        return None
    if (content := _string(data, literal)) is None:
        return None
    lines = content.rstrip().split(b"\n")
    margin = min(values.margin_of(line) for line in lines if line) if len(lines) > 1 else 0
    dedented = decode(b"\n".join(line[margin:] for line in lines))
    value = compared(dedented).encode("utf-8", "surrogateescape")
    padding = len(lines) - 1 - value.count(b"\n") if b"\n" in text(literal) else 0
    notes = _redactions(arguments, sign, data)
    return SnapshotSite(literal, literal.byte_range, values.noted(value, notes), arguments, padding)


def _redactions(arguments: Node, sign: Node, data: bytes) -> list[bytes]:
    """A note for each redaction that replaces a field with a real-looking value: `{".id" => 7}`.

    Such a redaction can hide a change. One with a placeholder like "[id]" shows in the value
    itself.
    """
    before, rules = (neighbour(arguments, sign, step) for step in (-3, -2))
    if not (before and rules and before.type in (",", "..")):
        return []
    if not rules.child_count or text(rules.child(0)) != b"{":
        return []
    words = tokens(rules)
    return sorted(
        b"redacts " + selector
        for left, arrow, right in zip(words, words[1:], words[2:], strict=False)
        if arrow.type == "=>"
        and (selector := _string(data, left))
        and not re.match(_PLACEHOLDER, _string(data, right) or b"")
    )


def _macro(lineage: Lineage, data: bytes, certain: frozenset[bytes]) -> SnapshotSite | None:
    name = lineage[-1]
    if name.type != "identifier" or (word := text(name)) not in _CRATES:
        return None
    # Look at siblings, because inside another macro's arguments the call is three loose tokens.
    outer = len(lineage) - (3 if lineage[-2].type == "scoped_identifier" else 2)
    bang, holder = (neighbour(lineage[outer], lineage[outer + 1], step) for step in (1, 2))
    if not (bang and holder and bang.type == "!" and holder.type == "token_tree"):
        return None
    if word not in certain and not re.compile(rb"[({]?\s*+\[").match(data, holder.start_byte):
        return None
    inner = tokens(holder)[1:-1]
    if len(inner) == 1 and inner[0].type == "token_tree":
        inner = tokens(inner[0])[1:-1]
    # Both macros read no argument as the empty string, and leave it so while the output is empty.
    content = _string(data, inner[0]) if len(inner) == 1 else None if inner else b""
    if content is None and not holder.has_error:
        return None
    content = content or b""
    padded = content.startswith(b"\n")
    if word == b"expect":
        value = _without_margin(content[padded:]) if b"\n" in content else content
    else:
        value = content[padded:].removesuffix(b"\n")
    notes = []
    if re.compile(rb"(?:\s*\.\s*\w+\(\))*?\s*\.\s*unordered\b").match(data, holder.end_byte):
        notes.append(b"unordered")
    if lineage[outer].type == "macro_invocation":
        outer -= 1
        if lineage[outer].type == "expression_statement":
            notes.append(values.UNUSED)
        while lineage[outer].type in _BETWEEN:
            outer -= 1
    return SnapshotSite(
        holder, holder.byte_range, values.noted(value, notes), lineage[outer], padded
    )


def _without_margin(content: bytes) -> bytes:
    lines = content.split(b"\n")
    margin = min((values.margin_of(line) for line in lines if line.strip()), default=0)
    return b"\n".join([line[margin:] for line in lines])


def _string(data: bytes, node: Node) -> bytes | None:
    if node.type not in ("string_literal", "raw_string_literal"):
        return None
    source = data[node.start_byte : node.end_byte].replace(b"\r\n", b"\n")
    content = source.partition(b'"')[2].rpartition(b'"')[0]
    is_raw = node.type == "raw_string_literal"
    return content if is_raw else values.unescaped(content, _ESCAPES, _SIMPLE_ESCAPES)


def _scope(data: bytes, node: Node) -> Scope:
    title = decode(text(node.child_by_field_name("name")))
    attributes = []
    parent = node.parent
    before = neighbour(parent, node, -1)
    while before and before.type == "attribute_item":
        attributes.append(before)
        before = neighbour(parent, before, -1)
    if len(attributes) == 1 and attributes[0].text == b"#[test]":  # As most tests have.
        return Scope(title, is_test=node.type == "function_item")
    words = [normalized(attribute, partial(_string, data)) for attribute in attributes]
    # Any other attribute may be a macro that makes tests, under names of its own.
    macros = [attribute for attribute in words if not re.match(_INERT, attribute)]
    return Scope(
        title,
        is_test=node.type == "function_item" and bool(macros),
        skipped=any(re.match(_STOPS, attribute) for attribute in words),
        computed=not all(re.match(rb"# \[ (?:\w+ :: )*test ", attribute) for attribute in macros),
    )

"""The inline snapshots of Jest, Vitest and Deno, and Playwright's aria snapshots."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache, partial

import tree_sitter_typescript as typescript
from tree_sitter import Node

from golden_hooks.common.text import decode
from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.expressions import normalized, rendered
from golden_hooks.expectations.inline.syntax import (
    FUNCTIONS,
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
from golden_hooks.expectations.inline.triggers import TRIGGERS

SEPARATOR = " > "

_MATCHER = re.compile(rb"to\w*InlineSnapshot|toMatchAriaSnapshot")
_ARIA = (b"toMatchAriaSnapshot", b"toMatchAriaInlineSnapshot")
_STANDARD = (b"toMatchInlineSnapshot", b"toThrowErrorMatchingInlineSnapshot", *_ARIA)
_GROUP = rb"[xf]?(?:describe|suite|context)"
# Includes names such as `dbTest`, which projects give to the result of `test.extend(...)`.
_TEST = rb"[xf]?(?:it|test|specify)|\w+(?:Test|It)|(?:test|it)[A-Z_]\w*"
_DECLARER = re.compile(rb"(?P<group>%s)|%s" % (_GROUP, _TEST))
_NOT_TESTS = {b"step", b"extend", b"use", b"beforeEach", b"beforeAll", b"afterEach", b"afterAll"}
_BODIES = {"arrow_function", "function_expression", "identifier"}
_FAILS_AGAIN = rb"\b(?:throw|expect|assert|fail|done|reject)"
_STRINGS = ("string", "template_string")
TYPED = ("non_null_expression", "as_expression", "satisfies_expression")
_NAMES = ("identifier", "member_expression")
_ESCAPES = (
    rb"(?P<code>x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]{1,6}\})|(?P<octal>[0-7]{1,3})"
    rb"|(?P<nothing>\n)|[nrtbfv]|(?P<same>.)"
)
_SURROGATE_PAIR = rb"\xed[\xa0-\xaf][\x80-\xbf]\xed[\xb0-\xbf][\x80-\xbf]"
# A block comment's match stops at another `/*`, so that many unclosed ones take linear time.
_COMMENT = rb"//(?:(?!\xe2\x80[\xa8\xa9])[^\r\n]|(?!))*+|/\*(?:[^*/]|\*(?!/)|/(?!\*)|(?!))*+\*/"


def facts(path: str, data: bytes) -> bool:
    return path.endswith((".ts", ".mts", ".cts"))


def gaps(data: bytes) -> Iterable[re.Match[bytes]]:
    return re.finditer(rb"\n\}\);?\r?\n\r?\n(?=(?:it|test|describe)[.(])", data)


def dialect(is_typescript: bool, code: bytes) -> Dialect:
    # TSX is a superset of JavaScript, and also reads most of the Flow types that Jest projects use.
    return Dialect(
        typescript.language_typescript if is_typescript else typescript.language_tsx,
        TRIGGERS["javascript"],
        _site,
        _scope,
        frozenset(("call_expression", "function_declaration")),
        rb"\b(?:%s)\s*[.(]" % _TEST,
        _string,
        vacancy=_vacancy,
        comment=_COMMENT,
        variables="javascript",
    )


def _calls_matcher(lineage: Lineage) -> bool:
    call, member, name = lineage[-3:]
    if name.type != "property_identifier" or not _MATCHER.fullmatch(text(name)):
        return False
    return call.type == "call_expression" and call.child_by_field_name("function") == member


def _vacancy(lineage: Lineage) -> SnapshotSite | None:
    if not _calls_matcher(lineage):
        return None
    holder, receiver = field(lineage[-3], "arguments"), field(lineage[-2], "object")
    if holder.type != "arguments":
        return None
    arguments = operands(holder)
    if not arguments:
        return SnapshotSite(holder, (holder.start_byte + 1,) * 2, b"", receiver)
    if is_text(arguments[0]):
        return SnapshotSite(holder, arguments[0].byte_range, b"", receiver)
    # Property matchers, which the literal follows.
    is_alone = len(arguments) == 1 and arguments[0].type == "object"
    return SnapshotSite(holder, (arguments[0].end_byte,) * 2, b"", receiver) if is_alone else None


def _deno_site(lineage: Lineage) -> SnapshotSite | Reference | None:
    """`assertInlineSnapshot(actual, expected)`, which compares its text exactly."""
    if not re.fullmatch(rb"assert\w*InlineSnapshot", text(lineage[-1])):
        return None
    at = -2 - (lineage[-2].type == "member_expression")
    call = lineage[at]
    if call.type != "call_expression" or field(call, "function") != lineage[at + 1]:
        return None
    holder = field(call, "arguments")
    if holder.has_error:
        return SnapshotSite(holder, holder.byte_range, b"", None)
    if len(arguments := operands(holder)) < 2:
        return None
    actual, expected = arguments[:2]

    def read(argument: Node) -> SnapshotSite:
        notes: list[bytes] = []
        content = _content(unwrapped(argument), notes)
        value = values.noted(content, notes + _caught(lineage))
        return SnapshotSite(holder, argument.byte_range, value, actual)

    is_variable = unwrapped(expected).type in (*_NAMES, "subscript_expression")
    return Reference(holder, actual, expected, read) if is_variable else read(expected)


def _site(lineage: Lineage) -> SnapshotSite | Reference | None:
    if not _calls_matcher(lineage):
        return _deno_site(lineage)
    call, member, name = lineage[-3:]
    matcher = text(name)
    holder, receiver = field(call, "arguments"), field(member, "object")
    arguments = [holder] if holder.type in _STRINGS else operands(holder)
    notes = [] if matcher in _STANDARD else [matcher]
    if b"not" in _chain(receiver, through_calls=False):
        notes.append(values.NEGATED)
    if len(arguments) > 1 and matcher not in _ARIA and not is_text(arguments[0]):
        notes.append(b"properties " + rendered(arguments.pop(0), _canonical))
    kind = unwrapped(arguments[0]).type if arguments else "undefined"
    if holder.has_error:
        # A syntax error may have swallowed the snapshot. A site makes the file unreadable.
        return SnapshotSite(holder, holder.byte_range, b"", None)
    if kind in ("object", "undefined"):
        return None  # The snapshot is not recorded yet, or is kept in a file.
    read = partial(_literal_site, holder, receiver, matcher in _ARIA, notes, _caught(lineage))
    site = None if kind in _NAMES else read(arguments[0])
    if kind in (*_NAMES, *TYPED, "subscript_expression"):
        return Reference(holder, receiver, arguments[0], read, site)
    return site


def _literal_site(
    holder: Node,
    receiver: Node,
    is_aria: bool,
    matcher_notes: list[bytes],
    last_notes: list[bytes],
    argument: Node,
) -> SnapshotSite | None:
    literal, notes = unwrapped(argument), matcher_notes.copy()
    content = _content(literal, notes)
    if is_aria and not content.strip():
        return None  # This asks Playwright to record one.
    value = values.aria_template(content) if is_aria else _dedented(content)
    padding = int(value != content and bool(re.match(rb"[^`]*`[ \t]*\n", text(literal))))
    value = values.noted(value, notes + last_notes)
    return SnapshotSite(holder, argument.byte_range, value, receiver, padding)


def _caught(lineage: Lineage) -> list[bytes]:
    """The note CAUGHT, if the assertion is in a `try` that ignores errors, or must throw."""
    for at in range(len(lineage) - 3, 0, -1):
        node = lineage[at]
        if (kind := node.type) in FUNCTIONS:
            # Stop here: code outside this function does not tell when it is called.
            return [values.CAUGHT] if at > 1 and _must_throw(lineage[at - 2]) else []
        is_tried = kind == "try_statement" and field(node, "body") == lineage[at + 1]
        if is_tried and _swallows_failure(node):
            return [values.CAUGHT]
    return []


@lru_cache(maxsize=8)
def _swallows_failure(statement: Node) -> bool:
    handler = statement.child_by_field_name("handler")
    return handler is not None and not re.search(_FAILS_AGAIN, text(handler))


def _must_throw(call: Node) -> bool:
    """Whether it is the `expect(...)` of `expect(...).toThrow()`, or of `.rejects.toThrow()`."""
    if text(call.child_by_field_name("function")) != b"expect" or not call.parent:
        return False
    return text(call.parent.child_by_field_name("property")).startswith((b"toThrow", b"rejects"))


def is_text(node: Node) -> bool:
    node = unwrapped(node)
    return node.type in _STRINGS or _template_of(node) is not None


def _template_of(node: Node) -> Node | None:
    """The template of a tagged template."""
    template = node.child_by_field_name("arguments") if node.type == "call_expression" else None
    return template if template and template.type == "template_string" else None


def _content(node: Node, notes: list[bytes]) -> bytes:
    """The text of a snapshot's argument. If that is not a plain literal, add a note to `notes`."""
    if template := _template_of(node):
        notes.append(b"tagged " + rendered(field(node, "function"), _canonical))
        return text(template)[1:-1]
    if (content := _string(node)) is not None:
        return content
    notes.append(values.COMPUTED)
    return _interpolated(node, 0) if node.type == "template_string" else rendered(node, _canonical)


def _dedented(content: bytes) -> bytes:
    """Remove the blank first and last lines and the indentation that Jest adds to long values."""
    lines = content.split(b"\n")
    if len(lines) < 3 or lines[0].strip() or lines[-1].strip():
        return content
    body = lines[1:-1]
    first = next((line for line in body if line.strip()), b"")
    margin = first[: values.margin_of(first)]
    if all(line.startswith(margin) or not line for line in body):
        body = [line[len(margin) :] for line in body]
    return b"\n".join(body)


def _string(node: Node) -> bytes | None:
    if node.type not in _STRINGS or _substitutions(node):
        return None
    return _unescaped(text(node)[1:-1])


def _substitutions(node: Node) -> list[Node]:
    return [child for child in node.children if child.type == "template_substitution"]


def _interpolated(node: Node, depth: int) -> bytes:
    parts = (
        b"${%s}" % b"".join(rendered(code, _canonical, b"", depth + 2) for code in operands(child))
        if child.type == "template_substitution"
        else _unescaped(text(child)).replace(b"$", b"\\$")
        for child in operands(node)
    )
    return b"".join(parts)


def _unescaped(source: bytes) -> bytes:
    def joined(pair: re.Match[bytes]) -> bytes:
        halves = pair[0].decode("utf-8", "surrogatepass")
        return halves.encode("utf-16", "surrogatepass").decode("utf-16").encode()

    content = values.unescaped(source, _ESCAPES, values.C_ESCAPES)
    return re.sub(_SURROGATE_PAIR, joined, content) if b"\xed" in content else content


def _canonical(node: Node, indent: bytes, depth: int) -> bytes | None:
    parameters = operands(node) if node.type == "formal_parameters" else []
    if len(parameters) == 1 and re.fullmatch(rb"[\w$]+", text(parameters[0])):
        return text(parameters[0])  # `(x) => x` is `x => x`.
    if node.type not in _STRINGS:
        return None
    content = _string(node)
    if content is None:
        return b"`%s`" % _interpolated(node, depth)
    # Formatters add and remove the quotes of a key.
    is_key = (
        (after := node.next_sibling) and after.type == ":" and re.fullmatch(rb"[\w$]+", content)
    )
    if is_key and node.parent and node.parent.type == "pair":
        return content
    return values.quoted(values.escaped(content), indent)


def _chain(node: Node, *, through_calls: bool) -> list[bytes]:
    """The names in `a.b(...).c`, from the left. The first is empty if it is not an identifier."""
    names: list[bytes] = []
    while True:
        node = unwrapped(node)
        if node.type == "member_expression":
            names.append(text(node.child_by_field_name("property")))
            node = field(node, "object")
        elif node.type == "subscript_expression":
            names.append(_string(field(node, "index")) or b"[]")
            node = field(node, "object")
        elif node.type in TYPED:
            node = operands(node)[0]
        elif node.type == "call_expression" and through_calls:
            names.append(b"()")
            node = field(node, "function")
        else:
            break
    return [text(node) if node.type == "identifier" else b"", *reversed(names)]


def _skips_itself(call: Node, arguments: list[Node]) -> bool:
    """Whether a test has `skipIf(true)`, or starts with `context.skip()`."""
    if text(field(call, "function")).endswith((b".skipIf(true)", b".runIf(false)")):
        return True
    bodies = (argument.child_by_field_name("body") for argument in arguments[1:])
    first = [body.named_child(0) for body in bodies if body and body.named_child_count]
    return any(re.match(rb"\w+\.(?:skip|fixme)\(\)", text(statement)) for statement in first)


def _scope(node: Node) -> Scope | None:
    if node.type == "function_declaration":
        return Scope(decode(text(node.child_by_field_name("name"))), computed=True)
    arguments = operands(node.child_by_field_name("arguments"))
    if _BODIES.isdisjoint([argument.type for argument in arguments[1:]]):
        return None
    first, *modifiers = _chain(field(node, "function"), through_calls=True)
    if first == b"Deno" and modifiers:
        first, *modifiers = modifiers
    if not (declarer := _DECLARER.fullmatch(first)) or _NOT_TESTS.intersection(modifiers):
        return None
    title = _string(arguments[0])
    options = [
        normalized(argument, _string) for argument in arguments[1:] if argument.type == "object"
    ]
    return Scope(
        decode(normalized(arguments[0], _string) if title is None else title),
        is_test=not declarer["group"] and b"describe" not in modifiers,
        skipped=first in (b"xit", b"xtest", b"xdescribe", b"xcontext", b"xspecify")
        or not {b"skip", b"ignore", b"todo", b"fixme", b"fails", b"failing"}.isdisjoint(modifiers)
        or any(re.search(rb"\b(?:skip|todo) : true\b", option) for option in options)
        or _skips_itself(node, arguments),
        computed=title is None or b"each" in modifiers or b"for" in modifiers,
    )

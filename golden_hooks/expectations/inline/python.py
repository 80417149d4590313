"""inline-snapshot's `snapshot(...)`, expecttest's assertions and Playwright's aria snapshots."""

from __future__ import annotations

import re
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import tree_sitter_python
from tree_sitter import Node

from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.expressions import gist, rendered, rendered_once
from golden_hooks.expectations.inline.python_strings import canonical_string, string_value
from golden_hooks.expectations.inline.syntax import (
    Dialect,
    Lineage,
    Scope,
    Site,
    field,
    neighbour,
    operands,
    syntax_error,
    text,
    unwrapped,
)
from golden_hooks.expectations.inline.table import TRIGGERS
from golden_hooks.text import decode

SEPARATOR = "."
BETWEEN_TESTS = rb"\n\r?\n(?=def |async def |class |@)"

# Where the expected text stands among the arguments, and its keyword.
_TEXT_ARGUMENTS = {
    b"assertExpectedInline": (1, b"expect"),
    b"assert_expected_inline": (1, b"expect"),
    b"assertExpectedRaisesInline": (2, b"expect"),
    b"assert_expected_raises_inline": (2, b"expect"),
    b"Expect": (0, b"expected"),
    b"to_match_aria_snapshot": (0, b"expected"),
    b"not_to_match_aria_snapshot": (0, b"expected"),
}
_TEST_PATH = r"(?:^|/)(?:tests?/|testing/|test_[^/]*$|conftest\.py$)|_tests?\.py$"
_MIRRORED = {b"<=": b">=", b">=": b"<=", b"<": b">", b">": b"<", b"in": b"contains"}
_MIRRORED |= {b"not in": b"does not contain"}
_SKIP = rb"(?:pytest \. )?(?:mark \. (?:skip|xfail)|unittest \. (?:skip|expectedFailure)|skip)\b"


class _Facts(NamedTuple):
    snapshot: frozenset[bytes]
    """`snapshot`, and what it is imported as."""
    is_certain: bool
    """The file names the library."""
    is_likely: bool
    """It is a test file and imports a `snapshot`, as from a wrapper of the project's own."""
    has_expecttest: bool


def facts(path: str, data: bytes) -> _Facts:
    is_certain = b"inline_snapshot" in data
    aliases = re.findall(rb"snapshot(?<!\wsnapshot)\s+as\s+(\w+)", data) if is_certain else ()
    imported = not is_certain and re.search(rb"import\s+(?:\([^()]*?|[\w, ]*?)\bsnapshot\b", data)
    is_likely = bool(imported and re.search(_TEST_PATH, path))
    return _Facts(frozenset((b"snapshot", *aliases)), is_certain, is_likely, b"expecttest" in data)


def dialect(facts: _Facts, code: bytes) -> Dialect:
    triggers = TRIGGERS["python"]
    if aliases := facts.snapshot - {b"snapshot"}:
        triggers += (rb"\b(?:%s)\s*\(" % b"|".join(sorted(aliases)),)
    if facts.has_expecttest:
        triggers += (rb"Expect\s*\(",)
    return Dialect(
        tree_sitter_python.language,
        triggers,
        partial(_site, facts),
        _scope,
        frozenset(("function_definition", "class_definition", "decorated_definition")),
        rb"\bdef\s",
        string_value,
    )


def _site(facts: _Facts, lineage: Lineage) -> Site | None:
    name, parent = lineage[-1], lineage[-2]
    is_method = parent.type == "attribute" and parent.child_by_field_name("attribute") == name
    at = len(lineage) - 2 - is_method
    call = lineage[at]
    if (
        name.type != "identifier"
        or call.type != "call"
        or field(call, "function") != lineage[at + 1]
    ):
        return None
    if call.has_error:
        raise syntax_error(call)
    if (word := text(name)) in _TEXT_ARGUMENTS:
        return _text_site(call, word)
    if word not in facts.snapshot or (is_method and text(parent.child(0)) != b"inline_snapshot"):
        return None
    holder = field(call, "arguments")
    arguments = operands(holder)
    # syrupy's fixture of the same name takes only keywords.
    if len(arguments) != 1 or arguments[0].type in ("keyword_argument", "dictionary_splat"):
        return None
    notes, subject, is_asserted = _usage(lineage[: at + 1])
    is_data = unwrapped(arguments[0]).type not in ("identifier", "attribute", "list_splat")
    if not (facts.is_certain or (is_data and (is_asserted or facts.is_likely))):
        return None
    value = values.noted(rendered_once(arguments[0], canonical_string), notes)
    return Site(call, arguments[0].byte_range, value, subject)


def _usage(lineage: Lineage) -> tuple[list[bytes], Node, bool]:
    """What sets a call apart from `assert x == call`, its subject, and if it is in an `assert`."""
    notes: list[bytes] = []
    subject = None
    steps = list(pairwise(lineage))
    for node, child in reversed(steps):
        kind = node.type
        if kind == "parenthesized_expression":
            continue
        if kind == "comparison_operator" and subject is None:
            subject = node
            notes += _comparison(node, child)
        elif kind == "subscript" and subject is None and node.child(0) == child:
            notes.append(b"by key")
        elif kind == "assert_statement" and subject and operands(node)[0] == child:
            if node.has_error:
                raise syntax_error(node)
            return notes, subject, True
        elif kind in ("expression_statement", "assert_statement"):
            return [*notes, values.UNUSED], subject or node, False
        elif subject is None:
            return [*notes, values.STORED], node, False
        elif kind != "boolean_operator" or text(node.child_by_field_name("operator")) != b"and":
            within = b"or" if kind == "boolean_operator" else kind.replace("_", " ").encode()
            notes.append(values.NEGATED if kind == "not_operator" else b"in " + within)
            if kind.endswith(("statement", "clause")) or kind == "assignment":
                break
    return notes, subject or lineage[-1], False


def _comparison(node: Node, call: Node) -> list[bytes]:
    """The operators on either side of the call, as they read with the call on the right."""
    if node.child_count == 3 and node.children[1].type == "==":
        return []
    left, right = (b" ".join(text(neighbour(node, call, side)).split()) for side in (-1, 1))
    operators = left, _MIRRORED.get(right, right)
    return [b"compared with " + it for it in operators if it not in (b"", b"==")]


def _text_site(call: Node, function: bytes) -> Site | None:
    index, keyword = _TEXT_ARGUMENTS[function]
    arguments = operands(field(call, "arguments"))
    named = {text(it.child(0)): it for it in arguments if it.type == "keyword_argument"}
    if keyword in named:
        argument = field(named[keyword], "value")
    elif index < len(arguments) - len(named):
        argument = arguments[index]
    else:
        return None
    literal = unwrapped(argument)
    if literal.type in ("identifier", "attribute", "list_splat"):
        return None
    notes = [values.NEGATED] if function.startswith(b"not_") else []
    if (value := string_value(literal)) is None:
        value = rendered(literal, canonical_string)
        notes.append(values.COMPUTED)
    elif b"aria" in function:
        value = values.aria_template(value)
    padding = re.match(
        rb"""\w*['"]{3}\\\n""" if b"aria" not in function else rb"\S*\n", text(literal)
    )
    return Site(argument, argument.byte_range, values.noted(value, notes), call, bool(padding))


def _scope(node: Node) -> Scope | None:
    """A definition is the scope of its decorators too, whose parameters can hold snapshots."""
    decorators = []
    if node.type == "decorated_definition":
        decorators = [gist(it, string_value) for it in operands(node) if it.type == "decorator"]
        node = field(node, "definition")
    elif node.parent and node.parent.type == "decorated_definition":
        return None
    title = decode(text(node.child_by_field_name("name")))
    is_function = node.type == "function_definition"
    statements = operands(node.child_by_field_name("body")) if is_function else []
    calls = [text(it)[:20] for it in statements[:2] if it.type == "expression_statement"]
    # `xfail(condition)` is conditional; with no argument, or only keywords, it is not.
    marks = [it for it in decorators if not re.search(rb"xfail (?!(?!condition)\w+ =)", it)]
    return Scope(
        title,
        is_test=is_function and title.startswith("test"),
        skipped=any(re.match(_SKIP, it) for it in marks)
        or any(it.startswith((b"pytest.skip(", b"self.skipTest(")) for it in calls),
    )

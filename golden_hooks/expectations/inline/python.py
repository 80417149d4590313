"""inline-snapshot's `snapshot(...)`, expecttest's assertions and Playwright's aria snapshots."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import tree_sitter_python
from tree_sitter import Node

from golden_hooks.common.text import decode
from golden_hooks.expectations.inline import values
from golden_hooks.expectations.inline.expressions import normalized, rendered, rendered_once
from golden_hooks.expectations.inline.python_strings import canonical_string, string_value
from golden_hooks.expectations.inline.syntax import (
    Dialect,
    Lineage,
    Reference,
    Scope,
    SnapshotSite,
    field,
    neighbour,
    operands,
    syntax_error,
    text,
    unwrapped,
)
from golden_hooks.expectations.inline.triggers import TRIGGERS
from golden_hooks.expectations.model import ByteRange

SEPARATOR = "."

# For each function that takes expected text, the position and the keyword of that argument.
_TEXT_ARGUMENTS = {
    b"assertExpectedInline": (1, b"expect"),
    b"assert_expected_inline": (1, b"expect"),
    b"assertExpectedRaisesInline": (2, b"expect"),
    b"assertExpectedInlineMunged": (2, b"expect"),
    b"assert_expected_raises_inline": (2, b"expect"),
    b"Expect": (0, b"expected"),
    b"to_match_aria_snapshot": (0, b"expected"),
    b"not_to_match_aria_snapshot": (0, b"expected"),
}
# The same for the helpers of `inline_snapshot.extra`. All the arguments of `prints` are one value.
_EXTRA_ARGUMENTS = {
    b"raises": (0, b"exception"),
    b"warns": (0, b"expected_warnings"),
    b"Transformed": (1, b"value"),
}
_EXTRAS = (*_EXTRA_ARGUMENTS, b"prints")
_NAMES = ("identifier", "attribute")
_CLASS_NAME = rb"[A-Z]\w*[a-z]"
_TEST_PATH = r"(?:^|/)(?:tests?/|testing/|test_[^/]*$|conftest\.py$)|_tests?\.py$"
_MIRRORED = {b"<=": b">=", b">=": b"<=", b"<": b">", b">": b"<", b"in": b"contains"}
_MIRRORED |= {b"not in": b"does not contain"}
_CATCHERS = (b"raises", b"assertRaises", b"assertRaisesRegex", b"suppress")
_FAILURES = {b"AssertionError", b"Exception", b"BaseException"}
_SKIP = rb"(?:pytest \. )?(?:mark \. (?:skip|xfail)|unittest \. (?:skip|expectedFailure)|skip)\b"


class _Facts(NamedTuple):
    snapshot: frozenset[bytes]
    """`snapshot`, and what it is imported as."""
    library: frozenset[bytes]
    """`inline_snapshot`, and what it is imported as."""
    is_certain: bool
    """The file mentions `inline_snapshot`."""
    is_likely: bool
    """It is a test file that imports some `snapshot`, perhaps from the project's own wrapper."""
    has_expecttest: bool
    extras: tuple[tuple[bytes, bytes], ...]
    """How the file spells each helper of `inline_snapshot.extra`, and that helper's own name."""


def facts(path: str, data: bytes) -> _Facts:
    is_certain = b"inline_snapshot" in data
    aliases = re.findall(rb"snapshot(?<!\wsnapshot)\s+as\s+(\w+)", data) if is_certain else ()
    is_likely = not is_certain and bool(re.search(_TEST_PATH, path)) and _imports_wrapper(data)
    return _Facts(
        frozenset((b"snapshot", *aliases)),
        frozenset((b"inline_snapshot", *re.findall(rb"inline_snapshot\s+as\s+(\w+)", data))),
        is_certain,
        is_likely,
        b"expecttest" in data,
        tuple(_extras(data)) if is_certain and b"extra" in data else (),
    )


def _imports_wrapper(data: bytes) -> bool:
    """Whether the file imports a `snapshot` that is a test helper, or that it compares with."""
    if not (imported := re.search(rb"import\s+(?:\([^()]*?|[\w, ]*?)\bsnapshot\b", data)):
        return False
    module = data[data.rfind(b"\n", 0, imported.start()) + 1 : imported.start()]
    if re.search(rb"from \.|test|helper|snapshot", module):
        return True
    compared = {*re.findall(rb"(?:[=<>]=|\bin)\s*+\(?\s*+(\w++)(?!\.)", data)}
    compared |= {*re.findall(rb"\b(\w++)(?:\(.{0,200}\))?\s*+[=<>]=", data)}
    stored = re.findall(rb"\b(\w++)\s*+=\s*+snapshot\(", data)
    is_passed_on = re.search(rb"(?:[(\[,:]|return)\s*+snapshot\(", data)
    return bool(is_passed_on) or not compared.isdisjoint([b"snapshot", *stored])


def _extras(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    modules = {b"inline_snapshot.extra", *re.findall(rb"inline_snapshot\.extra as (\w+)", data)}
    imports = rb"from inline_snapshot(\.extra)? import (\([^()]*+|.*+)"
    for is_extra, names in re.findall(imports, data):
        for name, alias in re.findall(rb"(\w+|\*)(?:\s+as\s+(\w+))?", names):
            if is_extra:
                yield from ((alias or own, own) for own in _EXTRAS if name in (own, b"*"))
            elif name == b"extra":
                modules.add(alias or name)
    yield from ((b"%s.%s" % (module, own), own) for module in sorted(modules) for own in _EXTRAS)


def gaps(data: bytes) -> Iterable[re.Match[bytes]]:
    # If a name is defined twice, do not cut: shadowing is only detected within one piece.
    names = re.findall(
        rb"\n(?:(?:async )?def (?=test)|class )(\w+)", b"\n" + data.removeprefix(BOM_UTF8)
    )
    if len(set(names)) < len(names):
        return ()
    found = list(re.finditer(rb"\n\r?\n(?=def |async def |class |@)", data))
    if b"class " in data:
        found += _gaps_in_classes(data)
    return sorted(found, key=lambda gap: gap.end())


def _gaps_in_classes(data: bytes) -> Iterator[re.Match[bytes]]:
    """The gaps between methods, unless one part of a class could skip or shadow another's tests."""
    names = re.findall(rb"\n    (?:(?:async )?def (?=test)|class )(\w+)", data)
    if len(set(names)) < len(names) or b"pytestmark" in data or b"\n    pytest.skip" in data:
        return
    gap = re.compile(rb"\n(?<!:\n)(?<!:\r\n)\r?\n(?=    (?:def |async def |@))")
    for definition in re.finditer(rb"(?m)^class .*+(?:\n(?![\w@]).*+|(?!))*+", data):
        yield from gap.finditer(data, *definition.span())


def _open_class(root: Node) -> ByteRange | None:
    """If the code ends with a class, the byte range of its decorators and header."""
    last = (operands(root) or [root])[-1]
    definition = last.child_by_field_name("definition") or last
    if definition.type != "class_definition":
        return None
    first = operands(field(definition, "body"))[:1]
    if not first or first[0].start_point[1] != len(values.INDENT):
        return None
    return last.start_byte, first[0].start_byte - len(values.INDENT)


def dialect(facts: _Facts, code: bytes) -> Dialect:
    triggers = TRIGGERS["python"]
    if aliases := facts.snapshot - {b"snapshot"}:
        triggers += (rb"\b(?:%s)\s*\(" % b"|".join(sorted(aliases)),)
    if facts.has_expecttest:
        triggers += (rb"Expect\s*\(",)
    if facts.extras:
        words = sorted({spelling.rpartition(b".")[2] for spelling, _ in facts.extras})
        triggers += (rb"\b(?:%s)\s*\(" % b"|".join(words),)
    return Dialect(
        tree_sitter_python.language,
        triggers,
        partial(_site, facts),
        _scope,
        frozenset(("function_definition", "class_definition", "decorated_definition")),
        rb"\bdef\s",
        string_value,
        _skips_all,
        vacancy=partial(_vacancy, facts),
        open_group=_open_class,
        comment=rb"#[^\r\n]*+",
        variables="python",
    )


def _call(facts: _Facts, lineage: Lineage) -> Lineage | None:
    """If the last node names a snapshot function that is being called, the lineage of that call."""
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
    word = text(name)
    is_snapshot = (word in facts.snapshot or word == b"snapshot_arg") and (
        not is_method or text(parent.child(0)) in facts.library
    )
    is_known = is_snapshot or word in _TEXT_ARGUMENTS or _extra(facts, call)
    return lineage[: at + 1] if is_known else None


def _extra(facts: _Facts, call: Node) -> bytes | None:
    """The helper of `inline_snapshot.extra` that is being called, if any."""
    return dict(facts.extras).get(text(field(call, "function"))) if facts.extras else None


def _extra_site(call: Node, helper: bytes) -> SnapshotSite | Reference | None:
    arguments = field(call, "arguments")
    argument = _argument(call, *_EXTRA_ARGUMENTS[helper]) if helper != b"prints" else arguments
    # In `raises(snapshot("..."))`, the inner call is the snapshot.
    if not (argument and operands(arguments)) or re.search(rb"[(=,]\s*snapshot\(", text(arguments)):
        return None
    if argument.type == "ellipsis":
        return None
    read = partial(_data_site, call, None, [])
    return Reference(call, None, argument, read) if _is_variable(argument) else read(argument)


def _site(facts: _Facts, lineage: Lineage) -> SnapshotSite | Reference | None:
    if not (to_call := _call(facts, lineage)):
        return None
    call = to_call[-1]
    if (word := text(lineage[-1])) in _TEXT_ARGUMENTS:
        return _text_site(call, word, _caught(to_call))
    if helper := _extra(facts, call):
        return _extra_site(call, helper)
    arguments = operands(field(call, "arguments"))
    if len(arguments) != 1:
        return None
    (argument,) = arguments
    if argument.type == "keyword_argument" and text(argument.child(0)) == b"obj":
        argument = field(argument, "value")
    # syrupy's fixture of the same name takes only other keywords.
    if argument.type in ("keyword_argument", "dictionary_splat"):
        return None
    notes, subject, is_asserted = _usage(to_call)
    kind = unwrapped(argument).type
    is_data = kind not in (*_NAMES, "list_splat") or _names_class(argument)
    if not (facts.is_certain or facts.is_likely or (is_data and is_asserted)):
        return None
    notes += _caught(to_call) if values.STORED not in notes else []
    read = partial(_data_site, call, subject, notes)
    # The argument of `snapshot_arg` names a parameter, and the tool writes to the callers.
    counts = (facts.is_certain or is_data) and word != b"snapshot_arg"
    site = read(argument) if counts else None
    return Reference(call, subject, argument, read, site) if _is_variable(argument) else site


def _data_site(
    call: Node, subject: Node | None, notes: list[bytes], argument: Node
) -> SnapshotSite:
    value = values.noted(rendered_once(argument, canonical_string), notes)
    return SnapshotSite(call, argument.byte_range, value, subject)


def _is_variable(argument: Node) -> bool:
    """Whether it names a variable or a part of one. The tool itself writes `Color.RED`."""
    node = unwrapped(argument)
    return node.type in (*_NAMES, "subscript") and not re.match(_CLASS_NAME, text(node))


def _names_class(argument: Node) -> bool:
    """Whether it is a class or its member, such as `Status.OK` or `models.Status.OK`."""
    return bool(re.match(rb"(?:\w+\.)*?" + _CLASS_NAME, text(unwrapped(argument))))


def _vacancy(facts: _Facts, lineage: Lineage) -> SnapshotSite | None:
    if text(lineage[-1]) not in facts.snapshot or not (to_call := _call(facts, lineage)):
        return None
    if operands(holder := field(to_call[-1], "arguments")):
        return None
    return SnapshotSite(to_call[-1], (holder.start_byte + 1,) * 2, b"", _usage(to_call)[1])


def _caught(lineage: Lineage) -> list[bytes]:
    """The note CAUGHT, if a `with` or `try` in the same function swallows a failure."""
    for at in range(len(lineage) - 2, 0, -1):
        node = lineage[at]
        if (kind := node.type) == "function_definition":
            break
        if kind in ("with_statement", "try_statement") and lineage[at + 1].type == "block":
            is_with = kind == "with_statement"
            if _expects_failure(node) if is_with else _swallows_failure(node):
                return [values.CAUGHT]
    return []


@lru_cache(maxsize=8)
def _expects_failure(statement: Node) -> bool:
    items = (
        expression for item in operands(operands(statement)[0]) for expression in operands(item)[:1]
    )
    for item in map(unwrapped, items):
        call = unwrapped(operands(item)[0]) if item.type == "as_pattern" else item
        function = text(call.child_by_field_name("function")).rpartition(b".")[2]
        if function in _CATCHERS and any(map(_names_failure, operands(field(call, "arguments")))):
            return True
    return False


@lru_cache(maxsize=8)
def _swallows_failure(statement: Node) -> bool:
    for clause in operands(statement):
        if clause.type == "except_clause":
            *kinds, handler = operands(clause)
            if not kinds or any(map(_names_failure, kinds)):
                return not re.search(rb"\b(?:raise|assert|fail)", text(handler))
    return False


def _names_failure(node: Node) -> bool:
    """Whether these exception classes include that of a failed assertion."""
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in ("tuple", "parenthesized_expression", "as_pattern", "keyword_argument"):
            pending += operands(node)
        elif text(node) in _FAILURES:
            return True
    return False


def _usage(lineage: Lineage) -> tuple[list[bytes], Node, bool]:
    """Work out how a `snapshot(...)` call is used.

    Returns notes on how that differs from `assert x == snapshot(...)`, the code that it is compared
    in, and whether it is asserted at all.
    """
    notes: list[bytes] = []
    subject = None
    steps = list(pairwise(lineage))
    for node, child in reversed(steps):
        kind = node.type
        if kind == "parenthesized_expression":
            continue
        if kind == "argument_list" and (assertion := _assertion(node)):
            # `assertEqual(x, call)` and `assertTrue(x == call)` count as a plain `assert`.
            plain, count = (b"assertTrue", 1) if subject else (b"assertEqual", 2)
            is_plain = assertion == plain and child in operands(node)[:count]
            notes += [] if is_plain else [b"passed to " + assertion]
            return notes, subject or node, is_plain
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


def _assertion(arguments: Node) -> bytes | None:
    """The name of the `unittest` assertion that has these arguments, if they belong to one."""
    function = arguments.parent and arguments.parent.child_by_field_name("function")
    name = text(function and function.child_by_field_name("attribute"))
    return name if re.match(rb"assert[A-Z]", name) else None


def _comparison(node: Node, call: Node) -> list[bytes]:
    """Notes for operators other than `==`, read as if the call were on their right."""
    if node.child_count == 3 and node.children[1].type == "==":
        return []
    left, right = (b" ".join(text(neighbour(node, call, side)).split()) for side in (-1, 1))
    operators = left, _MIRRORED.get(right, right)
    return [b"compared with " + operator for operator in operators if operator not in (b"", b"==")]


def _argument(call: Node, index: int, keyword: bytes) -> Node | None:
    """The argument that a call passes under this keyword, or else at this position."""
    arguments = operands(field(call, "arguments"))
    named = {
        text(argument.child(0)): argument
        for argument in arguments
        if argument.type == "keyword_argument"
    }
    if keyword in named:
        return field(named[keyword], "value")
    return arguments[index] if index < len(arguments) - len(named) else None


def _text_site(call: Node, function: bytes, notes: list[bytes]) -> SnapshotSite | Reference | None:
    if not (argument := _argument(call, *_TEXT_ARGUMENTS[function])):
        return None
    notes += [values.NEGATED] if function.startswith(b"not_") else []
    read = partial(_literal_text_site, call, function, notes)
    site = None if unwrapped(argument).type in (*_NAMES, "list_splat") else read(argument)
    return Reference(argument, call, argument, read, site) if _is_variable(argument) else site


def _literal_text_site(
    call: Node, function: bytes, notes: list[bytes], argument: Node
) -> SnapshotSite:
    literal = unwrapped(argument)
    if (value := string_value(literal)) is None:
        value = rendered(literal, canonical_string)
        notes = [*notes, values.COMPUTED]
    elif b"aria" in function:
        value = values.aria_template(value)
    padding = re.match(
        rb"""\w*['"]{3}\\\n""" if b"aria" not in function else rb"\S*\n", text(literal)
    )
    return SnapshotSite(
        argument, argument.byte_range, values.noted(value, notes), call, bool(padding)
    )


def _scope(node: Node) -> Scope | None:
    """The scope of a function or class. It includes the decorators, which can hold snapshots."""
    decorators = []
    statement, parent = node, node.parent
    if node.type == "decorated_definition":
        decorators = [
            normalized(child, string_value) for child in operands(node) if child.type == "decorator"
        ]
        node = field(node, "definition")
    elif parent and parent.type == "decorated_definition":
        return None
    title = decode(text(node.child_by_field_name("name")))
    is_function = node.type == "function_definition"
    is_test = is_function and title.startswith("test")
    shadowed = (is_test or not is_function) and statement.id in _shadowed(parent)
    body = node.child_by_field_name("body")
    statements = operands(body) if is_function else []
    calls = [
        text(statement)[:20]
        for statement in statements[:2]
        if statement.type == "expression_statement"
    ]
    return Scope(
        title,
        is_test=is_test,
        shadowed=shadowed,
        skipped=shadowed
        or any(map(_is_skip, decorators))
        or (not is_function and _skips_all(body))
        or any(call.startswith((b"pytest.skip(", b"self.skipTest(")) for call in calls),
    )


@lru_cache(maxsize=8)
def _shadowed(body: Node | None) -> set[int]:
    """The node ids of the definitions that a later one with the same name replaces."""
    names = {}
    for statement in operands(body):
        if statement.type.endswith("_definition"):
            definition = statement.child_by_field_name("definition") or statement
            names[statement.id] = text(definition.child_by_field_name("name"))
    last = {name: statement for statement, name in names.items()}
    return names.keys() - last.values()


def _is_skip(mark: bytes) -> bool:
    # `xfail(condition)` is conditional; with no argument, or only keywords, it is not.
    return bool(re.match(_SKIP, mark)) and not re.search(rb"xfail (?!(?!condition)\w+ =)", mark)


def _skips_all(body: Node | None) -> bool:
    """Whether a module or a class calls `pytest.skip`, or has a skip in its `pytestmark`."""
    for statement in operands(body):
        if statement.type != "expression_statement":
            continue
        expression = operands(statement)[0]
        if text(expression.child_by_field_name("function")) == b"pytest.skip":
            return True
        is_marks = text(expression.child_by_field_name("left")) == b"pytestmark"
        if is_marks and (value := expression.child_by_field_name("right")):
            marks = operands(value) if value.type in ("list", "tuple") else [value]
            if any(_is_skip(normalized(mark, string_value)) for mark in marks):
                return True
    return False

"""Trace an expression through variables, tables and the parameters of helpers, in any language."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple, cast

from tree_sitter import Node

from golden_hooks.expectations.inline.syntax import (
    BLOCKS,
    FUNCTIONS,
    line_of,
    operands,
    text,
    unwrapped,
)
from golden_hooks.expectations.inline.variables.bindings import (
    Binding,
    Parameter,
    Source,
    VariableSyntax,
    ancestors,
    is_field,
    nearest,
)
from golden_hooks.expectations.model import UnreadableFile

_MAX_STEPS = 200_000
_MAX_CHAIN = 50
_SPREADS = ("list_splat", "spread_element", "variadic_argument")


class Origin(NamedTuple):
    """A literal that an expression can stand for, and the way to it."""

    literal: Node
    rows: tuple[Node, ...] = ()
    """The rows of tables that it was taken from."""
    call: Node | None = None
    """The outermost call of a helper that passes it in."""


class _Write(NamedTuple):
    word: Node
    binding: Binding


class _Variable(NamedTuple):
    """The places that bind one variable, and those that call it, in file order."""

    writes: list[_Write]
    calls: list[Node]


class Tracer:
    """Finds origins in one syntax tree."""

    def __init__(self, language: str, root: Node, data: bytes) -> None:
        self._syntax = cast("VariableSyntax", import_module(f"{__package__}.{language}"))
        self._root = root
        self._words: defaultdict[bytes, list[int]] = defaultdict(list)
        for word in re.finditer(rb"(?:\xef\xbb\xbf)?([\w$\x80-\xff]+)", data):
            self._words[word[1]].append(word.start(1))
        self._variables: dict[bytes, dict[Node, _Variable]] = {}
        self._steps = 0
        self.left_functions = False
        """A name was sought outside all functions, so the rest of the file matters."""

    def origins(self, expression: Node) -> list[Origin]:
        return list(self._trace(Source(expression), Origin(expression), ()))

    def _trace(self, source: Source, way: Origin, chain: tuple[Source, ...]) -> Iterator[Origin]:
        node, path = unwrapped(source.expression), source.path
        self._count_step(node)
        if source in chain or len(chain) > _MAX_CHAIN:
            return
        chain += (source,)
        if not path and self._syntax.is_literal(node):
            yield way._replace(literal=node)
        elif name := self._syntax.name(node):
            for write in self._reaching(name, node):
                for (expression, keys), call in self._sources(write):
                    onward = way._replace(call=call) if call else way
                    yield from self._trace(Source(expression, keys + path), onward, chain)
        elif member := self._syntax.member(node):
            yield from self._trace(Source(member.expression, member.path + path), way, chain)
        elif path:
            for key, value, whole in self._syntax.items(node, self._lookup):
                self._count_step(node)
                if path[0] in (None, key):
                    onward = way._replace(rows=(*way.rows, whole)) if path[0] is None else way
                    yield from self._trace(Source(value, path[1:]), onward, chain)

    def _count_step(self, node: Node) -> None:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise UnreadableFile(
                f"the snapshot that line {line_of(node)} leads to has too many possible values; "
                "split or exclude the file"
            )

    def _sources(self, write: _Write) -> Iterator[tuple[Source, Node | None]]:
        """Where a binding gets its values, each with the call that passes it, if one does."""
        yield from ((source, None) for source in write.binding.sources)
        parameter = write.binding.parameter
        if parameter and (declared := self._syntax.binding(parameter.function)):
            helper = self._variable(declared.name, parameter.function)
            for call in helper.calls if helper else ():
                if argument := _argument(call, parameter, write.binding.name):
                    yield Source(argument, parameter.path), call

    def _lookup(self, use: Node) -> Node | None:
        writes = self._reaching(text(use), use)
        return next((source.expression for one in writes for source in one.binding.sources), None)

    def _reaching(self, name: bytes, use: Node) -> list[_Write]:
        """The bindings whose value a variable may have at this use."""
        if not (variable := self._variable(name, use)):
            return []
        writes, function, around = variable.writes, nearest(use, FUNCTIONS), set(ancestors(use))
        end = bisect_left(writes, use.start_byte, key=lambda write: write.word.start_byte)
        earlier = []
        for at in reversed(range(end)):
            self._count_step(use)
            if _is_inside(use, write := writes[at]):
                continue
            earlier.append(write)
            # One that always runs on the way to the use hides those before it.
            is_local = nearest(write.word, FUNCTIONS) == function
            if is_local and nearest(write.word, BLOCKS) in around:
                return earlier[::-1]
        return [write for write in writes if not _is_inside(use, write)]

    def _variable(self, name: bytes, use: Node) -> _Variable | None:
        if name not in self._variables:
            self._variables[name] = self._index(name)
        found = _visible(self._variables[name], use)
        if not found or (found[0].type not in FUNCTIONS and not nearest(found[0], FUNCTIONS)):
            self.left_functions = True
        return found[1] if found else None

    def _index(self, name: bytes) -> dict[Node, _Variable]:
        """The variables of this name, by their scope."""
        last = name.rpartition(b".")[2]
        found = (
            self._root.descendant_for_byte_range(start, start + len(last))
            for start in self._words.get(last, ())
        )
        words = [word for word in found if word and "identifier" in word.type]
        writes = [
            _Write(word, binding)
            for word in words
            if (binding := self._syntax.binding(word)) and binding.name == name
        ]
        variables: dict[Node, _Variable] = {}
        for write in writes:
            if scope := write.binding.scope:
                variables.setdefault(scope, _Variable([], [])).writes.append(write)
        # Find the variable of every assignment before adding any, so that only declarations count.
        assigned = [(one, _visible(variables, one.word)) for one in writes if not one.binding.scope]
        for write, visible in assigned:
            if visible:
                visible[1].writes.append(write)
        for variable in variables.values():
            variable.writes.sort(key=lambda write: write.word.start_byte)
        for word in words:
            if (call := self._call_of(name, word)) and (visible := _visible(variables, word)):
                visible[1].calls.append(call)
        return variables

    def _call_of(self, name: bytes, word: Node) -> Node | None:
        callee = word.parent if b"." in name else word
        call = callee and callee.parent
        if callee and call and self._syntax.name(callee) == name:
            return call if is_field(call, "function", callee) else None
        return None


def _visible(variables: dict[Node, _Variable], use: Node) -> tuple[Node, _Variable] | None:
    """The innermost variable and its scope. In Go's `tc := tc`, the second is an outer one."""
    for scope in ancestors(use):
        if (variable := variables.get(scope)) and not _is_inside(use, variable.writes[0]):
            return scope, variable
    return None


def _is_inside(use: Node, write: _Write) -> bool:
    """Whether a use is part of the expression that this binding takes its value from."""
    return any(
        source.start_byte <= use.start_byte < source.end_byte for source, _ in write.binding.sources
    )


def _argument(call: Node, parameter: Parameter, keyword: bytes) -> Node | None:
    """What a call passes for a parameter; None if a spread argument leaves that open."""
    is_open = False
    for at, argument in enumerate(operands(call.child_by_field_name("arguments"))):
        if argument.type == "keyword_argument":
            if text(argument.child(0)) == keyword:
                return argument.child_by_field_name("value")
        elif argument.type in (*_SPREADS, "dictionary_splat"):
            is_open = True
        elif at == parameter.position and not is_open:
            return argument
    return None if is_open else parameter.default

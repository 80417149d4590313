"""Find the inline snapshots whose tests an edit stops from running.

A test that is skipped only under a condition still counts as running.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

from golden_hooks.common.text import decode
from golden_hooks.diff.words import shared_ends
from golden_hooks.expectations.inline.table import check_readable, has_trigger, source_language
from golden_hooks.expectations.model import Expectation, UnreadableFile, reading

if TYPE_CHECKING:
    from golden_hooks.expectations.inline.syntax import Scope

Stop = Literal["skipped", "shadowed", "demoted"]

_DECLARERS = (b"describe", b"suite", b"context", b"specify", b"it", b"It", b"test", b"Test")
# Each alternative starts with a literal, which lets `re` pass over most of a file.
_DECLARATION = {
    "javascript": b"".join(rb"%s\w{0,40}+\s*+[.(]\s*+.*|" % word for word in _DECLARERS)
    + rb"x(?<!\wx)\w|skip.*|fixme.*|todo.*|/\*|\*/|//",
    "rust": rb"#\[.*|fn .*|mod .*",
    "python": rb"def .*|class .*|skip.*|xfail.*|expectedFailure",
    "go": rb"func .*|Run\(.*|Skip.*|go:build.*",
}
"""The lines that declare or skip a test."""
_BREAK = rb"\n\n(?<=[^\w\s.(]\n\n)"
"""A blank line that no match of those can span."""


def may_stop_tests(path: str, old: bytes, new: bytes) -> bool:
    """False if the edit certainly stops no test, which spares parsing the file."""
    if not (pattern := _DECLARATION.get(source_language(path) or "")):
        return not new or _declared_by_pattern(path, old) != _declared_by_pattern(path, new)
    # Only the paragraphs between the unchanged start and end are searched.
    sides = re.split(_BREAK, old), re.split(_BREAK, new)
    head, tail = shared_ends(*sides)
    middles = (b"\n\n".join(side[head : len(side) - tail]) for side in sides)
    before, after = ([line.rstrip() for line in re.findall(pattern, text)] for text in middles)
    return before != after


def _declared_by_pattern(path: str, data: bytes) -> list[object] | None:
    """The tests of a file in a language that has no parser here, and so is cheap to read."""
    from golden_hooks.expectations.declared_tests import SourceFile

    with suppress(UnreadableFile):
        return [(test.titles, test.state, test.assertions) for test in SourceFile(path, data).tests]
    return None


def stopped_inline_tests(path: str, old: bytes, new: bytes) -> list[tuple[Stop, Expectation]]:
    """The inline snapshots of `new` that were checked before, and whose tests no longer run."""
    language = source_language(path)
    if language and has_trigger(path, old) and has_trigger(path, new):
        # The judge reports an unreadable file.
        with suppress(UnreadableFile), reading():
            for side in (old, new):
                check_readable(side)
            return (
                list(_stopped(language, path, old, new)) if may_stop_tests(path, old, new) else []
            )
    return []


def _stopped(
    language: str, path: str, old_data: bytes, new_data: bytes
) -> Iterator[tuple[Stop, Expectation]]:
    # Imported late, because it loads tree-sitter.
    from golden_hooks.expectations.inline.source import read_source

    old, new = (read_source(language, path, side) for side in (old_data, new_data))
    before = ((snapshot.value, old.scopes[snapshot.test or ""]) for snapshot in old.expectations)
    ran = {value: scopes for value, scopes in before if _runs(scopes)}
    idle = {test for test, scopes in old.scopes.items() if not _runs(scopes)}
    uses: Counter[str] = Counter()
    for snapshot in new.expectations:
        scopes = new.scopes[test := snapshot.test or ""]
        earlier = old.scopes.get(test) or ran.get(snapshot.value)
        if _runs(scopes) or test in idle or not (earlier and scopes):
            continue
        if any(scope.skipped for scope in scopes):
            yield "shadowed" if any(scope.shadowed for scope in scopes) else "skipped", snapshot
        elif re.sub(r"^[Tt]est_?", "", earlier[-1].title) in scopes[-1].title:
            # It lost its prefix or its attribute. That stops it, unless something else calls it.
            uses = uses or Counter(re.findall(r"\w+", decode(new_data)))
            if uses[scopes[-1].title] == 1:
                yield "demoted", snapshot


def _runs(scopes: tuple[Scope, ...]) -> bool:
    return any(scope.is_test for scope in scopes) and not any(scope.skipped for scope in scopes)

"""Find the tests that an edit stops from running, and the snapshots that they leave unchecked.

Nothing is reported if a test's name is computed, a skip is conditional, or the file has a syntax
error.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from golden_hooks.common.text import decode
from golden_hooks.expectations import table
from golden_hooks.expectations.inline.source import declared_tests, read_source
from golden_hooks.expectations.inline.syntax import Scope
from golden_hooks.expectations.inline.table import check_readable, has_trigger, source_language
from golden_hooks.expectations.model import Expectation, UnreadableFile, reading

RunState = Literal["runs", "skipped", "shadowed", "gone", "demoted"]

_DECLARERS = (b"describe", b"suite", b"context", b"specify", b"it", b"It", b"test", b"Test")
# The lines that declare or skip a test. If none of them changed, there is no need to parse.
# Each alternative starts with a literal, which lets `re` pass over most of a file.
_DECLARATION = {
    "javascript": b"".join(rb"%s\w{0,40}+\s*+[.(]\s*+.*|" % word for word in _DECLARERS)
    + rb"x(?<!\wx)\w|skip.*|todo.*|/\*|\*/|//",
    "rust": rb"#\[.*|fn .*|mod .*",
    "python": rb"def .*|class .*|skip.*|xfail.*|expectedFailure",
    "go": rb"func .*|Skip.*|go:build.*",
}

# Where else a test's name may appear while its snapshots are still checked: as the title passed to
# a project's own wrapper function, or as the explicit name of an insta snapshot.
_NAMED_OTHERWISE = {
    "javascript": rb"(?m)^[ \t]*+(?![xf]?(?:it|test|describe)\b)[\w.]++\(\s*+['\"`](.*?)['\"`],",
    "rust": rb'"(\w++)"\s*+,',
}

Titles = tuple[str, ...]


class Unchecked(NamedTuple):
    """A test that no longer runs, why, and how many snapshots it has."""

    test: str
    state: RunState
    snapshots: int
    line: int
    """The line of the first snapshot."""


class StoppedTests:
    """Compares which tests run in the old and the new version of one source file."""

    def __init__(self, path: str, old: bytes, new: bytes) -> None:
        self._path, self._old, self._new = path, old, new
        self._language = source_language(path) or ""
        pattern = re.compile(_DECLARATION[self._language])
        before, after = ([line.rstrip() for line in pattern.findall(side)] for side in (old, new))
        self.any = before != after
        """False if the edit certainly stops no test."""

    def inline(self) -> Iterator[Unchecked]:
        """The inline snapshots that were checked before, and whose test no longer runs."""
        if not has_trigger(self._path, self._old):
            return
        with reading():
            old, new = (
                read_source(self._language, self._path, side) for side in (self._old, self._new)
            )
        before = (
            (snapshot.value, old.scopes[snapshot.test or ""]) for snapshot in old.expectations
        )
        ran = {value: scopes for value, scopes in before if _runs(scopes)}
        idle = {test for test, scopes in old.scopes.items() if not _runs(scopes)}
        found: list[tuple[tuple[str, RunState], Expectation]] = []
        for snapshot in new.expectations:
            scopes = new.scopes[test := snapshot.test or ""]
            earlier = old.scopes.get(test) or ran.get(snapshot.value)
            if _runs(scopes) or test in idle or not (earlier and scopes):
                continue
            if any(scope.skipped for scope in scopes):
                found.append(((test, _why_skipped(scopes)), snapshot))
            elif self._is_demoted(earlier[-1].title, scopes[-1].title):
                found.append(((test, "demoted"), snapshot))
        yield from _grouped(found)

    def stored(self, path: str, data: bytes) -> Iterator[Unchecked]:
        """The entries of a snapshot file whose test ran before, and no longer does."""
        sources = table.test_sources(path, data)
        if not f"/{self._path}".endswith(tuple(f"/{source}" for source in sources)):
            return
        try:
            entries = table.stored_expectations(path, data) or []
        except UnreadableFile:
            return  # The other snapshot files of this source can still be read.
        found = []
        for entry in entries:
            names = (self._stored_names.get(name) for name in self._owners(entry))
            if (owner := next(filter(None, names), None)) and owner[1] != "runs":
                found.append((owner, entry))
        yield from _grouped(found)

    @property
    def affects_files(self) -> bool:
        """Whether `stored` can find anything. If not, no snapshot file needs to be read."""
        return bool(self._stored_names)

    def _is_demoted(self, old_name: str, name: str) -> bool:
        """Whether a test lost its prefix or attribute, and nothing else calls it."""
        return re.sub(r"^[Tt]est_?", "", old_name) in name and self._words[name] == 1

    @cached_property
    def _words(self) -> Counter[str]:
        return Counter(re.findall(r"\w+", decode(self._new)))

    @cached_property
    def _stored_names(self) -> dict[str, tuple[str, RunState]]:
        """Maps each test's name in a snapshot file to its display name and its state.

        It is empty if every test still runs.
        """
        sides = self._old, self._new
        for side in sides:
            check_readable(side)
        with reading():
            old, new = (declared_tests(self._language, self._path, side) for side in sides)
        if old is None or new is None:
            return {}
        running = {_titles(test) for test in new if _runs(test)}
        skipped = {_titles(test): _why_skipped(test) for test in new if not _runs(test)}
        known = set(map(_titles, old))
        # A test that seems gone may still run, under a computed name or in another class.
        vague = any(_is_computed(test) and _titles(test) not in known for test in new)
        moved = {titles[-1] for titles in running} if self._language == "python" else set()
        taken = set(
            map(decode, re.findall(_NAMED_OTHERWISE.get(self._language, rb"\Z."), self._new))
        )
        names: dict[str, tuple[str, RunState]] = {}
        for scopes in old:
            titles = _titles(scopes)
            spellings = tuple(self._spellings(titles))
            absent: RunState = "runs" if vague or titles[-1] in moved else "gone"
            state = skipped.get(titles, absent)
            if (
                _runs(scopes)
                and not _is_computed(scopes)
                and taken.isdisjoint((*titles, *spellings))
            ):
                shown = (" > " if self._language == "javascript" else ".").join(titles)
                names |= dict.fromkeys(spellings, (shown, state))
        for titles in running:
            names |= dict.fromkeys(self._spellings(titles), ("", "runs"))
        return names if any(state != "runs" for _, state in names.values()) else {}

    def _spellings(self, titles: Titles) -> Iterable[str]:
        if self._language == "rust":
            return (titles[-1].removeprefix("test_"),)
        separators = (" > ", " ") if self._language == "javascript" else (".",)
        return (separator.join(titles) for separator in separators)

    def _owners(self, entry: Expectation) -> Iterator[str]:
        """The names that the test of a snapshot entry may have, longest first."""
        name = entry.test or entry.name
        if self._language == "rust":
            yield name.rpartition("__")[2].partition("@")[0]
        elif self._language == "javascript":
            # Jest appends a snapshot's hint after `: `. Vitest's hints look like nested tests.
            yield from (name, name.rpartition(": ")[0])
        else:
            yield re.split(r"[\[/]", name, maxsplit=1)[0]


def _runs(scopes: tuple[Scope, ...]) -> bool:
    return any(scope.is_test for scope in scopes) and not any(scope.skipped for scope in scopes)


def _why_skipped(scopes: tuple[Scope, ...]) -> RunState:
    return "shadowed" if any(scope.shadowed for scope in scopes) else "skipped"


def _is_computed(scopes: tuple[Scope, ...]) -> bool:
    return any(scope.computed for scope in scopes)


def _titles(scopes: tuple[Scope, ...]) -> Titles:
    return tuple(scope.title for scope in scopes)


def _grouped(found: Iterable[tuple[tuple[str, RunState], Expectation]]) -> Iterator[Unchecked]:
    lines: dict[tuple[str, RunState], list[int]] = {}
    for owner, expectation in found:
        lines.setdefault(owner, []).append(expectation.line)
    return (Unchecked(*owner, len(at), at[0]) for owner, at in lines.items())

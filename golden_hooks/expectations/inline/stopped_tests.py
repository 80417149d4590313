"""Which tests an edit of a source file stops running, and which snapshots are theirs.

It says nothing where a name is computed, a skip is conditional or the file has a syntax error.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from golden_hooks.expectations import table
from golden_hooks.expectations.inline.source import declared_tests, read_source
from golden_hooks.expectations.inline.syntax import Scope
from golden_hooks.expectations.inline.table import has_trigger, source_language
from golden_hooks.expectations.model import Expectation

SKIPPED, GONE, DEMOTED = "skipped", "deleted or renamed", "no longer a test"

# The lines that declare or skip a test. If none of them changed, there is no need to parse.
_DECLARATION = {
    "javascript": rb"\b[xf]?(?:describe|suite|context|specify|it|\w*[tT]est)\w*+\s*+[.(]\s*+.*"
    rb"|skip.*|todo.*|/\*|\*/|//",
    "rust": rb"#\[.*|fn .*|mod .*",
    "python": rb"def .*|class .*|skip.*|xfail.*|expectedFailure",
    "go": rb"func .*|Skip.*",
}

Titles = tuple[str, ...]


class Unchecked(NamedTuple):
    test: str
    fate: str
    snapshots: int
    line: int
    """Of the first."""


class StoppedTests:
    def __init__(self, path: str, old: bytes, new: bytes) -> None:
        self._path, self._old, self._new = path, old, new
        self._language = source_language(path) or ""
        pattern = re.compile(_DECLARATION[self._language])
        before, after = ([it.rstrip() for it in pattern.findall(side)] for side in (old, new))
        self.any = before != after
        """False if the edit certainly stops none."""
        self._stored_names: dict[str, tuple[str, str]] | None = None

    def inline(self) -> Iterator[Unchecked]:
        """Inline snapshots that ran before, and now stand in a test that does not."""
        if not has_trigger(self._path, self._old):
            return
        old, new = (read_source(self._path, side) for side in (self._old, self._new))
        ran = {it.value for it in old.expectations if _runs(old.scopes[it.test or ""])}
        idle = {test for test, scopes in old.scopes.items() if not _runs(scopes)}
        found = []
        for it in new.expectations:
            scopes = new.scopes[test := it.test or ""]
            if _runs(scopes) or test in idle or (it.value not in ran and test not in old.scopes):
                continue
            if any(scope.skipped for scope in scopes):
                found.append(((test, SKIPPED), it))
            elif self._is_never_called(scopes):
                found.append(((test, DEMOTED), it))
        yield from _grouped(found)

    def stored(self, path: str, data: bytes) -> Iterator[Unchecked]:
        """The entries of a snapshot file whose test ran before, and no longer does."""
        if self._stored_names is None:
            self._stored_names = self._names_in_files()
        sources = table.test_sources(path, data) if self._stored_names else ()
        if not f"/{self._path}".endswith(tuple(f"/{source}" for source in sources)):
            return
        found = []
        for it in table.stored_expectations(path, data) or ():
            names = (self._stored_names.get(name) for name in self._owners(it))
            if (owner := next(filter(None, names), None)) and owner[1]:
                found.append((owner, it))
        yield from _grouped(found)

    def _is_never_called(self, scopes: tuple[Scope, ...]) -> bool:
        """A function that the file names only once is no helper that a test was split into."""
        name = re.escape(scopes[-1].title.encode("utf-8", "surrogateescape")) if scopes else b""
        return bool(name) and len(re.findall(rb"\b%s\b" % name, self._new)) == 1

    def _names_in_files(self) -> dict[str, tuple[str, str]]:
        """By its name in a snapshot file, each test and its fate, which is empty if it runs."""
        old, new = (declared_tests(self._path, side) for side in (self._old, self._new))
        if old is None or new is None:
            return {}
        running = {_titles(it) for it in new if _runs(it)}
        skipped = {_titles(it) for it in new if not _runs(it)}
        known = set(map(_titles, old))
        # A new test with a computed name may be the old one, and so may a method that moved.
        vague = any(_is_computed(it) and _titles(it) not in known for it in new)
        moved = {titles[-1] for titles in running} if self._language == "python" else set()
        names: dict[str, tuple[str, str]] = {}
        for scopes in old:
            titles = _titles(scopes)
            fate = SKIPPED if titles in skipped else "" if vague or titles[-1] in moved else GONE
            if _runs(scopes) and not _is_computed(scopes) and not self._is_named(titles):
                shown = (" > " if self._language == "javascript" else ".").join(titles)
                names |= dict.fromkeys(self._spellings(titles), (shown, fate))
        for titles in running:
            names |= dict.fromkeys(self._spellings(titles), ("", ""))
        return names if any(fate for _, fate in names.values()) else {}

    def _spellings(self, titles: Titles) -> Iterable[str]:
        if self._language == "rust":
            return (titles[-1].removeprefix("test_"),)
        separators = (" > ", " ") if self._language == "javascript" else (".",)
        return (separator.join(titles) for separator in separators)

    def _is_named(self, titles: Titles) -> bool:
        """Whether insta may be given this test's name as the explicit name of a snapshot."""
        name = titles[-1].removeprefix("test_").encode("utf-8", "surrogateescape")
        return self._language == "rust" and b'"%s"' % name in self._new

    def _owners(self, entry: Expectation) -> Iterator[str]:
        """What the test of an entry may be called, the longest name first."""
        name = entry.test or entry.name
        if self._language == "rust":
            yield name.rpartition("__")[2].partition("@")[0]
        elif self._language == "javascript":
            # After `: `, Jest writes a hint. Vitest's cannot be told from a nested test.
            yield from (name, name.rpartition(": ")[0])
        else:
            yield re.split(r"[\[/]", name, maxsplit=1)[0]


def _runs(scopes: tuple[Scope, ...]) -> bool:
    return any(it.is_test for it in scopes) and not any(it.skipped for it in scopes)


def _is_computed(scopes: tuple[Scope, ...]) -> bool:
    return any(it.computed for it in scopes)


def _titles(scopes: tuple[Scope, ...]) -> Titles:
    return tuple(it.title for it in scopes)


def _grouped(found: Iterable[tuple[tuple[str, str], Expectation]]) -> Iterator[Unchecked]:
    lines: dict[tuple[str, str], list[int]] = {}
    for owner, expectation in found:
        lines.setdefault(owner, []).append(expectation.line)
    return (Unchecked(*owner, len(at), at[0]) for owner, at in lines.items())
